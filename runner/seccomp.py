"""The calls that a sandboxed process may not make, as a classic BPF program for bubblewrap.

They either act where strace cannot see, or reach parts of the kernel that no namespace divides.
"""

import errno
import platform
import struct

from ..core.errors import EnvironmentFault
from ..core.syscall_numbers import syscall_numbers

# machine: (its table of syscalls, its AUDIT_ARCH value)
MACHINES = {"x86_64": ("x86_64", 0xC000003E), "aarch64": ("arm64", 0xC00000B7)}

# ENOSYS makes programs fall back to older calls, which are recorded. A filter cannot read the
# flags of clone3, and strace before 6.6 does not know fchmodat2.
ABSENT = (
    *("io_uring_setup", "io_uring_enter", "io_uring_register", "clone3", "fchmodat2"),
    *("open_by_handle_at", "pidfd_getfd", "add_key", "keyctl", "request_key"),
    *("bpf", "perf_event_open", "userfaultfd", "syslog"),
)
PRETENDED = (
    *("chown", "fchown", "lchown", "fchownat", "setgroups"),
    *("setuid", "setreuid", "setresuid", "setfsuid", "setgid", "setregid", "setresgid", "setfsgid"),
)

LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
ALLOW, FAIL_WITH = 0x7FFF0000, 0x00050000
NUMBER_AT, ARCH_AT, ARGUMENTS_AT = 0, 4, 16
X32_CALLS = 0x40000000
CLONE_UNTRACED, NEW_LISTENER, AF_VSOCK = 0x00800000, 8, 40

# call: (argument, test, value)
REFUSED_WHEN = {
    "clone": (0, IF_ANY_BIT, CLONE_UNTRACED),
    # A filter with a listener outranks strace's, and may let the call go on unseen.
    "seccomp": (1, IF_ANY_BIT, NEW_LISTENER),
    "socket": (0, IF_EQUAL, AF_VSOCK),
}


def program(*, pretend_root: bool) -> bytes:
    """With `pretend_root`, changes of owner and user succeed and do nothing: there is one user."""
    if platform.machine() not in MACHINES:
        raise EnvironmentFault(f"the sandbox runs on {' and '.join(MACHINES)} only")
    table, arch = MACHINES[platform.machine()]
    numbers = syscall_numbers(table)
    absent = _op(RETURN, FAIL_WITH | errno.ENOSYS)
    code = [_op(LOAD, ARCH_AT), _op(IF_EQUAL, arch, skip_if_so=1), absent]
    code += [_op(LOAD, NUMBER_AT), _op(IF_AT_LEAST, X32_CALLS, skip_if_not=1), absent]
    answers = dict.fromkeys(ABSENT, errno.ENOSYS)
    answers |= dict.fromkeys(PRETENDED if pretend_root else (), 0)
    bodies = {call: [_op(RETURN, FAIL_WITH | answer)] for call, answer in answers.items()}
    bodies |= {call: _refuse_when(*test) for call, test in REFUSED_WHEN.items()}
    for call in sorted(bodies.keys() & numbers.keys()):
        code += _on_call(numbers[call], bodies[call])
    return b"".join([*code, _op(RETURN, ALLOW)])


def _on_call(number: int, body: list[bytes]) -> list[bytes]:
    return [_op(IF_EQUAL, number, skip_if_not=len(body)), *body]


def _refuse_when(argument: int, test: int, value: int) -> list[bytes]:
    return [
        _op(LOAD, ARGUMENTS_AT + 8 * argument),
        _op(test, value, skip_if_not=1),
        _op(RETURN, FAIL_WITH | errno.EPERM),
        _op(RETURN, ALLOW),
    ]


def _op(code: int, value: int, *, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip_if_so, skip_if_not, value)
