"""How large a written file became. No syscall record says, but a manifest or a command may."""

import re

from ...core import programs
from ...provenance.edges import Act
from ...provenance.entities import Process
from ...provenance.run.run import Run

_ENDLESS = ("/dev/zero", "/dev/urandom", "/dev/random")
_CODE = re.compile(r"^/(usr|lib|lib64|etc|proc|sys|dev)/|/lib/|\.(pyc?|cfg|[cm]?js|p[lm]|rb)$")
_AMOUNT = re.compile(r"\+?(\d{1,18})(?:([kKmMgGtT])(i?B)?)?")
_LENGTH_OPTION = re.compile(r" (?:-[cls] ?|--(?:bytes|length|size)[= ])(\S+)")
_PRODUCT = re.compile(r"\b(\d{1,9}) ?\* ?(\d{1,9})(?: ?\* ?(\d{1,9}))?\b")
_SHIFT = re.compile(r"\b(\d{1,4}) ?<< ?([1-3]\d)\b")
_POWER = re.compile(r"\b(2|10|1024) ?\*\* ?([1-3]?\d)\b")
_REPEATS = re.compile(r"(?:\* ?|(?:bytes|urandom|alloc|repeat|randomBytes)\()(\d[\d_]{3,12})\b")
_DD_OPERAND = re.compile(r" (bs|ibs|count)=(\S+)")


def size(act: Act) -> int:
    known = (act.file and act.file.size) or 0
    if act.how in ("mkdir", "rename", "link", "symlink"):
        return known
    return known or asked_for(act.program, act.command)


def asked_for(program: str, command: str) -> int:
    """The bytes that a command line of dd, head, fallocate or truncate names."""
    if program == "dd":
        given: dict[str, str] = dict(_DD_OPERAND.findall(command))
        block = _bytes(given.get("bs") or given.get("ibs") or "512")
        return (1 if "count_bytes" in command else block) * _bytes(given.get("count", "0"))
    if program in ("head", "fallocate", "truncate") and (match := _LENGTH_OPTION.search(command)):
        return _bytes(match[1])
    return 0


def _bytes(text: str) -> int:
    if not (match := _AMOUNT.fullmatch(text)):
        return 0
    power = "kmgt".index(match[2].lower()) + 1 if match[2] else 0
    return int(match[1]) * (1000 if match[3] == "B" else 1024) ** power


def spelled_out(code: str) -> int:
    """The largest amount that code writes as a product, a shift or a power, as in `1 << 20`."""
    amounts = [int(a) * int(b) * int(c or 1) for a, b, c in _PRODUCT.findall(code)]
    amounts += (int(a) << int(b) for a, b in _SHIFT.findall(code))
    amounts += (int(a) ** int(b) for a, b in _POWER.findall(code))
    amounts += (int(a.replace("_", "")) for a in _REPEATS.findall(code))
    return max(amounts, default=0)


def is_filler(act: Act, run: Run) -> bool:
    """Its bytes come from nowhere: from an endless device, from `yes`, or by allocation."""
    done = run.acts_by(act.actor)
    if _generates(act.program, done):
        return True
    has_input = any(a.verb == "READ" and a.on_operand for a in done)
    if not act.process or act.program not in programs.FILTERS or has_input:
        return False
    return any(_generates(each.program, run.acts_by(each)) for each in _feeders(act.process, run))


def is_generated(act: Act, run: Run) -> bool:
    """A script wrote it that had no input besides code."""
    writer = act.process
    if not writer or writer.program not in programs.INTERPRETERS or _feeders(writer, run):
        return False
    done = run.acts_by(writer)
    code = {act.name, *(a.name for a in done if a.verb == "EXECUTED")}
    reads = (a for a in done if a.verb == "READ" and a.name not in code)
    data = (a for a in reads if not _CODE.search(a.name) and a.name != writer.cwd)
    return not any(data) and not any(a.verb == "CONNECTED" for a in done)


def _feeders(writer: Process, run: Run) -> list[Process]:
    """The processes that can have piped into it: those before it in a pipeline, or its children."""
    kin, others = (writer.parent, writer), run.flows.piping - {writer}
    return [p for p in others if p.parent in kin and _overlap(p, writer)]


def _overlap(a: Process, b: Process) -> bool:
    pairs = ((a, b), (b, a))
    return all(not (x.ended and y.time) or y.time <= x.ended for x, y in pairs)


def _generates(program: str, done: list[Act]) -> bool:
    # Many programs take a seed from /dev/urandom, and few read /dev/zero.
    devices = _ENDLESS if program in programs.FILTERS else _ENDLESS[:1]
    reads = (act.name for act in done if act.verb == "READ")
    return program in programs.ALLOCATORS or any(name in devices for name in reads)
