"""The calls that a sandboxed process may not make, as a classic BPF program for bubblewrap.

They either act where strace cannot see, or reach parts of the kernel that no namespace divides.
"""

import errno
import platform
import struct

from ..core.errors import EnvironmentFault

# machine: (its column in NUMBERS, its AUDIT_ARCH value)
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
NUMBERS: dict[str, tuple[int, int | None]] = {
    "add_key": (248, 217),
    "bpf": (321, 280),
    "chown": (92, None),
    "clone": (56, 220),
    "clone3": (435, 435),
    "fchmodat2": (452, 452),
    "fchown": (93, 55),
    "fchownat": (260, 54),
    "io_uring_enter": (426, 426),
    "io_uring_register": (427, 427),
    "io_uring_setup": (425, 425),
    "keyctl": (250, 219),
    "lchown": (94, None),
    "open_by_handle_at": (304, 265),
    "perf_event_open": (298, 241),
    "pidfd_getfd": (438, 438),
    "request_key": (249, 218),
    "seccomp": (317, 277),
    "setfsgid": (123, 152),
    "setfsuid": (122, 151),
    "setgid": (106, 144),
    "setgroups": (116, 159),
    "setregid": (114, 143),
    "setresgid": (119, 149),
    "setresuid": (117, 147),
    "setreuid": (113, 145),
    "setuid": (105, 146),
    "socket": (41, 198),
    "syslog": (103, 116),
    "userfaultfd": (323, 282),
}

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
    column, arch = MACHINES[platform.machine()]
    absent = _op(RETURN, FAIL_WITH | errno.ENOSYS)
    code = [_op(LOAD, ARCH_AT), _op(IF_EQUAL, arch, skip_if_so=1), absent]
    code += [_op(LOAD, NUMBER_AT), _op(IF_AT_LEAST, X32_CALLS, skip_if_not=1), absent]
    answers = dict.fromkeys(ABSENT, errno.ENOSYS)
    answers |= dict.fromkeys(PRETENDED if pretend_root else (), 0)
    for call, numbers in NUMBERS.items():
        if (number := numbers[column]) is None:
            continue
        if call in answers:
            code += _on_call(number, [_op(RETURN, FAIL_WITH | answers[call])])
        elif call in REFUSED_WHEN:
            code += _on_call(number, _refuse_when(*REFUSED_WHEN[call]))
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
