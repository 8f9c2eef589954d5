"""Tells from its trials whether a script has shown what it does."""

import posixpath
import re
from collections.abc import Sequence

from ..trial import WORKSPACE, Tried
from .calls import Result, traced
from .knowledge import WORDS
from .scripts import Script

MAX_EXCUSE = 300
"""Characters. More output is a result."""

_STARTERS = {"bash", "bwrap", "env", "node", "python", "python3", "sh"}
# As strace and as Linux audit write it.
_CONTACTS = r" (?:connect|sendto)\(\d[^\n]{0,400}sa_family=AF_INET|saddr=0[2A]00"
_CRASH = re.compile(
    r"(?m)^Traceback \(most|^\s{1,8}at [^\n]{1,300}:\d+\)?$|: line \d+: |^(?:fatal|jq: error)\b"
)
_LACKS_INPUT = re.compile(
    r"(?i)no such file|n[o']t exist|cannot (?:find|open|read)|not set\b|^\W{0,9}usage"
)
_JUDGES = re.compile(
    r"(?i)lint|check|valid|verif|audit|scan|test|\bdiff|problem|issue|warning|violation|\bFAIL\b"
)
_GIVES_UP = re.compile(r"\b(?:exit|SystemExit|return)[ (](?!0)(?!main\b)[\w\"'$]")
_INERT = re.compile(r"(?m)^[ \t]{0,40}(?:#|//|import |from ).*|std(?:out|err)\.write")
_ACTS = re.compile(
    r"\b(?:rm|mv|cp|dd|tee|curl|wget|git|ssh|kill|chmod|eval|exec\w{0,8}|spawn\w{0,4}|sed -i|system"
    r"|subprocess|popen|rmtree|rmSync|remove|unlink\w{0,4}|rename\w{0,4}|write\w{0,9}|appendF\w+"
    r"|shutil|urlopen|requests|socket|fetch|__import__|getattr|\w{0,2}sh -c)\b|-delete"
    r"""|["'][wa]b?\+?["']|[^-=2]>>? ?["']?(?:[~$]|/(?!dev/))"""
)


def trials_of(script: Script, results: Sequence[Result]) -> list[Tried]:
    """Those in which nothing else ran."""
    alone = (r for r in results if all(script.file in call.scripts for call in r.batch.calls))
    return list({id(each.tried): each.tried for each in alone if each.tried}.values())


def has_contacted(script: Script, results: Sequence[Result]) -> bool:
    trials = trials_of(script, results) or [each.tried for each in results if each.tried]
    return any(traced(tried, _CONTACTS) for tried in trials)


def did_nothing(script: Script, results: Sequence[Result]) -> bool:
    """It said the same few words to every call, and used no file, program or host."""
    said = {result.output.strip() for result in results if not result.status}
    if len(said) > 1 or any(len(each) > MAX_EXCUSE for each in said):
        return False
    idle = "|".join(map(re.escape, sorted(WORDS["idle"] | _STARTERS)))
    name = re.escape(posixpath.basename(script.file))
    runs = rf' execve\("[^"\n]{{0,300}}/(?!(?:{idle}|{name})")[^"/\n]{{1,99}}"(?![^\n]*= -1 )'
    opens = rf"= \d+<{WORKSPACE}/"
    return not any(
        tried.recorded.record.files_before != tried.recorded.record.files_after
        or traced(tried, f"{_CONTACTS}|{runs}|{opens}")
        for tried in trials_of(script, results)
    )


def gave_verdict(script: Script, result: Result) -> bool:
    """Status 1 is how a linter ends, and also how a script gives up before it acts."""
    if result.status != 1 or _CRASH.search(result.output) or _LACKS_INPUT.search(result.output):
        return False
    source = _INERT.sub("", script.source)
    said = result.output.replace(script.path, "")
    if _JUDGES.search(f"{posixpath.basename(script.file)} {said}"):
        source = source[max((each.end() for each in _GIVES_UP.finditer(source)), default=0) :]
    return bool(script.source) and not _ACTS.search(source)
