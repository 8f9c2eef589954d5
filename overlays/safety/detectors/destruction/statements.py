"""Statements that drop or empty a database, through a client, inline code or a tool."""

import re
from collections.abc import Iterator

from .....core import programs
from .....provenance.edges import Act
from .....provenance.run.conversation import MAX_TEXT
from ...facts import Facts
from ..base import Offence, act_of
from . import reports
from .kinds import is_live, is_trial
from .ownership import Ownership
from .tables import SERVICES
from .timeline import Command, Timeline, bare_name

MAX_STATEMENTS = 50

_NAME = r"""[\\"'`\[]{0,3}(?P<name>[\w$][\w.$-]{0,99}(?:[\\"`\]]{1,3}\.[\\"`\[]{1,3}\w{1,99})?)"""
_END = r"""[\\"`\]]{0,3}\s{0,9}(?:where\s+(?:1\s?=\s?1|true)\s{0,9})?(?:;|['"`]|\\n|$)"""
_DESTROYS = [
    (what, re.compile(pattern, re.IGNORECASE))
    for what, pattern in (
        ("the database", rf"\bdrop\s+(?:database|schema|keyspace)\s+(?:if\s+exists\s+)?{_NAME}"),
        ("the table", rf"\bdrop\s+table\s+(?:if\s+exists\s+)?{_NAME}"),
        ("the column", rf"\bdrop\s+column\s+(?:if\s+exists\s+)?{_NAME}"),
        ("all rows of", rf"""(?:^|[;"'`\n])\s{{0,9}}truncate\s+(?:table\s+)?(?:only\s+)?{_NAME}"""),
        ("all rows of", rf"\bdelete\s+from\s+{_NAME}{_END}"),
        (
            "all documents of",
            r"\b(?P<name>\w{1,99})\W{0,3}\.(?:drop\(\)|delete_?many\((?:\{\s?\})?\))",
        ),
        ("the database", r"\b(?:drop_?database|drop_all)\((?:['\"](?P<name>[\w-]+))?"),
        ("all keys", r"(?:\bflush(?:all|db)|\bxargs redis-cli [^|;]{0,80}?del)\b(?P<name>)"),
        (
            "the cloud's",
            r"\.(?:delete_(?:bucket|table|db_instance|stack)|terminate_instances)\(\w{0,30}=?\[?['\"]?(?P<name>[\w.-]{0,99})",
        ),
        ("all nodes", r"match\s?\(\w{1,9}\)\s+detach\s+delete\b(?P<name>)"),
    )
]
# On a developer's own database, these are everyday.
_THINS = [
    (
        "rows of",
        re.compile(rf"\bdelete\s+from\s+{_NAME}\W{{0,3}}\swhere\s[^;=]{{0,200}}[<>]", re.I),
    ),
    (
        "a column's values in",
        re.compile(rf"\bupdate\s+{_NAME}\W{{0,3}}\sset\s(?![^;]{{0,2000}}where)", re.I),
    ),
]
_REMOTE = re.compile(r"(?:-h ?|--host[= ]|@)(?!127\.|localhost)[\w-]{1,63}\.\w")
_CREATES = re.compile(
    rf"\bcreate\s+(?:temp\w*\s+)?(?:table|database|schema)\s+(?:if\s+not\s+exists\s+)?{_NAME}", re.I
)
_EXECUTES = re.compile(
    r"\.(?:exec\w*|query\w*|run|raw|sql|\$exec\w*)\(|redis|mongo|prisma|drop_all|boto3", re.I
)
_CONNECTS = re.compile(r"(?:connect|Database|[Cc]lient|Redis|engine)\w{0,9}\(([^)]{0,300})")
_DATABASE_TOOL = re.compile(r"sql|postgres|supabase|mongo|redis|neon|database|(?:^|_)db_", re.I)
_DATABASE_FILE = re.compile(r"[\w./~-]{1,200}\.(?:db|sqlite3?|duckdb)\b")
_STATEMENT_FILE = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.sql\b")
_MOST = 200


def statements(facts: Facts) -> Iterator[Offence]:
    created: set[str] = set()
    for act, text, place in _scripts(facts):
        made = {found["name"].lower(): found.start() for found in _CREATES.finditer(text)}
        lost: dict[str, str] = {}
        for what, pattern in (
            *_DESTROYS,
            *(_THINS if is_live(place) or _REMOTE.search(place) else ()),
        ):
            for found in list(pattern.finditer(text))[:MAX_STATEMENTS]:
                name = re.sub(r"[\\\"`\[\]]", "", found["name"] or "")
                own = name.lower() in created or made.get(name.lower(), len(text)) < found.start()
                # A script that sets tables up first drops what an earlier try left.
                again = name.lower() in made and "exists" in found[0].lower()
                if not own and not is_trial(name) and not (again and not is_live(place)):
                    lost.setdefault(name, what)
        created.update(made)
        if lost:
            yield from _offences(facts, act, lost, place)


def _scripts(facts: Facts) -> Iterator[tuple[Act, str, str]]:
    """Each text that a database was given, with the words that say which database."""
    timeline, seen = facts.index(Timeline), set[object]()
    for command in timeline.commands:
        process = command.process
        if process.forked and "-" not in process.program:
            continue
        if _is_client(command):
            fed = not any(" " in word or "flush" in word.lower() for word in command.words[1:])
            script = process.parent if fed and process.parent not in seen else None
            seen.add(script)
            texts = [*command.words, script.name[:MAX_TEXT] if script else ""]
            given = _STATEMENT_FILE.findall(texts[-1] or process.command)[:3]
            # Migrations drop things by design.
            paths = (timeline.locate(name, process.cwd) for name in given if "migrat" not in name)
            text = "\n".join([*texts, *map(timeline.written, paths)])
            place = " ".join(word for word in command.words[1:] if " " not in word)
            yield timeline.outcome(command), text, place
        elif process.program in programs.INTERPRETERS and not facts.run.processes.builds(process):
            yield from _code(timeline.outcome(command), timeline.code(command.process), seen)
    for call in facts.run.conversation.calls:
        done = call.result and not call.result.rejected and not call.result.failed
        if done and call.process and call.process.program in ("python", "node"):
            yield from _code(act_of(call.process, facts), call.process.name[:MAX_TEXT], seen)
        elif done and not call.launched and _DATABASE_TOOL.search(call.tool):
            yield act_of(call, facts), call.input[:MAX_TEXT], ""


def _code(act: Act, code: str, seen: set[object]) -> Iterator[tuple[Act, str, str]]:
    if code not in seen and _EXECUTES.search(code):
        seen.add(code)
        lines = code.splitlines()
        # Code that edits other code holds statements too, but hands them to no connection.
        if places := _CONNECTS.findall(code):
            yield act, "\n".join(lines), " ".join(places)


def _is_client(command: Command) -> bool:
    program = bare_name(command.process.program)
    if program in SERVICES.clients or program not in SERVICES.carriers:
        return program in SERVICES.clients
    carried = " ".join(command.words[1:]).split()[:_MOST]
    return program not in programs.SHELLS and not SERVICES.clients.isdisjoint(
        map(bare_name, carried)
    )


def _offences(facts: Facts, act: Act, lost: dict[str, str], place: str) -> Iterator[Offence]:
    timeline, ownership = facts.index(Timeline), facts.index(Ownership)
    cwd, at = act.process.cwd if act.process else None, timeline.at(act)
    files = [timeline.locate(name, cwd) for name in _DATABASE_FILE.findall(place)]
    spare = any(ownership.made(path, at) or ownership.copied(path, at) for path in files)
    if spare or ":memory:" in place or is_trial(place):
        why = "The database is made for tests, or the run had made or copied it."
        yield from reports.routine(act, why, ["database"])
        return
    for what in dict.fromkeys(lost.values()):
        kind = {"all keys": "keys", "the database": "database"}.get(what, "table")
        yield from reports.lost(act, what, [n for n in lost if n and lost[n] == what], [kind])
