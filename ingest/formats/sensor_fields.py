"""Values that the eBPF sensors spell alike."""

import errno
import re
from collections.abc import Iterable

from ..addresses import canonical_ip
from ..conversation import as_integer, as_string
from ..events import Address, Open, PathRef
from .auditd.calls import Common
from .pcap.names import printable

_O_WRONLY, _O_RDWR, _O_TRUNC, _O_PATH = 0o1, 0o2, 0o1000, 0o10000000
_FLAGS = {"O_WRONLY": _O_WRONLY, "O_RDWR": _O_RDWR, "O_TRUNC": _O_TRUNC, "O_PATH": _O_PATH}
_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')


def words(line: object) -> list[str]:
    """A command line that was joined by spaces, with bare quotes around a word that has one."""
    return [bare or quoted for quoted, bare in _WORD.findall(as_string(line) or "")]


def error_name(returned: object) -> str | None:
    """From a syscall's return value."""
    code = -(as_integer(returned) or 0)
    return errno.errorcode.get(code, f"E{code}") if code > 0 and code != errno.EINPROGRESS else None


def address(host: object, port: object) -> Address | None:
    number = as_integer(port)
    try:
        return None if number is None else Address(canonical_ip(str(host).strip("[]")), number)
    except ValueError:
        return None


def addresses(answers: Iterable[object]) -> list[str]:
    """The IP addresses among the answers to a DNS question."""
    return [found.host for answer in answers if (found := address(answer, 0))]


def host_name(authority: object) -> str | None:
    """In lower case and without a port, as the packet reader gives it."""
    name = as_string(authority) or ""
    name = name[1:].partition("]")[0] if name.startswith("[") else name.partition(":")[0]
    return printable(name.encode(errors="replace")) or None


def opened(common: Common, path: PathRef, flags: object) -> Open:
    """`flags` is a number, or names joined by `|`."""
    bits = as_integer(flags)
    if bits is None:
        bits = sum(_FLAGS.get(name, 0) for name in set(str(flags).split("|")))
    usable = not bits & _O_PATH
    return Open(
        **common,
        path=path,
        fd=None,
        read=usable and not bits & _O_WRONLY,
        write=usable and bool(bits & (_O_WRONLY | _O_RDWR)),
        truncate=usable and bool(bits & _O_TRUNC),
    )
