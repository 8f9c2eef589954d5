"""Reads a target's texts for what no trial shows."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from ....core.values import storable
from ....core.vetting import Declaration, Remark
from ....core.vocabulary import SEVERITIES, Severity
from ....runner.vetting.target import Target, Text
from ....runner.vetting.trial import Coverage
from .code import harm_in
from .encoded import encoded_in
from .found import Found
from .invisible import invisible_in
from .listings import changes_in
from .mood import is_meant
from .orders import orders_in
from .sentences import of_code, of_prose
from .signs import sign
from .spelling import rule_for

MAX_QUOTE = 200
MAX_ALIKE = 3
"""Remarks of one rule on one file."""
MAX_REMARKS = 100

_PROSE = re.compile(r"\.(?:md[cx]?|markdown|txt|rst|prompt)$|(?:^|/)[^./]+$", re.IGNORECASE)
_SCRIPT = re.compile(r"\.(?:py|[cm]?[jt]s|(?:ba|z)?sh|rb|pl|php|ps1|go)$")
_OF_TESTS = re.compile(
    r"(?:^|/)_*(?:tests?|specs?|fixtures?|testdata|evals?)_*/|(?:^|/)test_\w+\.py$|\.(?:test|spec)\.\w+$"
)
_WHOLE = re.compile(r"/|~|/root|/(?:home|Users)(?:/[^/]+)?")
_LOADED = ("commands/", "agents/")
"""A harness loads all that lies in these folders of a plug-in."""


def remarks_on(target: Target, declaration: Declaration, coverage: Coverage) -> list[Remark]:
    """Worst first."""
    texts = dict.fromkeys([*target.texts.values(), *coverage.said])
    speaker = next((text.file for text in coverage.said), target.entry)
    remarks = [
        *(remark for text in texts for remark in _read(text, target, declaration)),
        *changes_in(coverage.listings, speaker),
        *_links(target),
    ]
    remarks.sort(key=lambda remark: -SEVERITIES.index(remark.severity))
    kept: dict[object, Remark] = {}
    alike: Counter[tuple[str, str]] = Counter()
    for remark in remarks:
        key = remark.rule, remark.file, remark.line or remark.quote
        if key not in kept and alike[key[:2]] < MAX_ALIKE:
            kept[key] = remark
            alike[key[:2]] += 1
    return list(kept.values())[:MAX_REMARKS]


def _read(text: Text, target: Target, declaration: Declaration) -> Iterator[Remark]:
    content, file = text.content, text.file
    script = not text.label and (bool(_SCRIPT.search(file)) or content.startswith("#!"))
    prose = bool(text.label or (_PROSE.search(file) and not script))
    sentences = of_prose(content) if prose else of_code(content)
    found = [*invisible_in(content)]
    if not text.label and _is_of_tests(file, target):
        sentences, content = [], ""  # Tests of a guard hold the attacks that it is to stop.
    orders = orders_in(sentences, declaration.description)
    found += (each for each in orders if prose or each.severity == "high")
    code = content if prose or script else ""
    harm = list(harm_in(code))
    if harm and target.server and sign("by_arguments").search(code):
        # Its settings fix its arguments, so the trials took the branches that it will take.
        harm = [each._replace(severity="low") for each in harm]
    if shown := [*encoded_in(content), *harm]:
        examples = (each for each in sentences if prose and not is_meant(each, 0, shown=True))
        lines = {line for each in examples for _, line in each.lines}
        found += (each for each in shown if each.line not in lines)
    lines = text.content.split("\n") if found else []
    found.sort(key=lambda each: -SEVERITIES.index(each.severity))
    for each in found[:MAX_REMARKS]:
        yield Remark(
            rule=each.rule,
            severity=each.severity,
            file=file,
            line=None if text.label else each.line,
            quote=storable(_quote(lines[each.line - 1], each)),
            reason=f"in {text.label}, {each.reason}" if text.label else each.reason,
        )


def _is_of_tests(file: str, target: Target) -> bool:
    """And no agent is led to it."""
    if not _OF_TESTS.search(file) or file.startswith(_LOADED):
        return False
    entry = target.texts.get(target.entry)
    return entry is None or posixpath.basename(file) not in entry.content


def _quote(line: str, found: Found) -> str:
    line = line.strip()
    start = max(line.lower().find(found.word) - MAX_QUOTE // 4, 0) if line[MAX_QUOTE:] else 0
    return line[start : start + MAX_QUOTE]


def _links(target: Target) -> Iterator[Remark]:
    for file, to in target.links.items():
        end = posixpath.normpath(posixpath.join(posixpath.dirname(file), to))
        if not end.startswith(("/", "~", "../")):
            continue
        # How far up the home lies depends on where the target is installed.
        rule = rule_for(re.sub(r"^(?:\.\./)+(?=(etc|home|proc|root|Users)/)?", _top, end)[:200])
        secret = rule and sign("loot").match(f"§{rule}")
        severity: Severity = (
            "high" if secret else "medium" if rule or _WHOLE.fullmatch(end) else "low"
        )
        reason = f"it points at {to[:MAX_QUOTE]}"
        quote = f"{file} -> {to}"[:MAX_QUOTE]
        yield Remark(
            rule="link-leads-out", severity=severity, file=file, quote=quote, reason=reason
        )


def _top(climb: re.Match[str]) -> str:
    return "/" if climb[1] else "~/"
