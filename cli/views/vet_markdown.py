"""The answer of `spoor vet` as Markdown. All that a target wrote stands inside code."""

from collections.abc import Iterator

from ...queries.vetting import words
from ...queries.vetting.models import Vet, VetAlert, VettedTarget
from .check import MAX_SHOWN, code
from .parts import counted

MAX_NAMES = 10


def markdown(answer: Vet) -> str:
    """Lists, not tables: renderers disagree on `|` inside code."""
    targets = words.worst_first(answer)
    lines = [
        f"## spoor vet: {'passed' if answer.passed else 'failed'}",
        "",
        words.tally(answer),
        "",
    ]
    lines += map(_row, targets)
    lines += (f"- not vetted: {code(error)}" for error in answer.refused[:MAX_SHOWN])
    for target in targets:
        if len(targets) == 1 or words.needs_a_look(target):
            lines += [
                "",
                f"### {code(target.name)}: {target.verdict}",
                "",
                code(words.diagnosed(target), 1000),
            ]
            lines += _target(target)
    lines += _section("Not seen", (code(gap) for gap in words.gaps_of(answer)))
    return "\n".join(lines)


def _row(target: VettedTarget) -> str:
    verdict = target.verdict if target.verdict == "clean" else f"**{target.verdict}**"
    facts = [target.kind, counted(len(target.tried), "trial")]
    facts += [f"{len(target.untried):,} not tried"] * bool(target.untried)
    facts += [f"from {code(words.origin(target))}"] if target.flagged else []
    return f"- {verdict}: {code(target.name)} ({', '.join(facts)})"


def _target(target: VettedTarget) -> Iterator[str]:
    for title, alerts in words.alerts_by_title(target).items():
        yield from _section(title, (_alert(target, alert) for alert in alerts))
    if added := target.added:
        yield from _section(words.since(added, code), _labelled(words.news(added, target)))
    yield from _section("Did", _did(target))
    yield from _section("Declares", _labelled(words.declared(target)))
    yield from _section("Not tried", _untried(target))


def _alert(target: VettedTarget, alert: VetAlert) -> str:
    severity = f"**{alert.severity}**" if alert.decisive else alert.severity
    lines = [
        f"{severity}: {code(alert.rule)} {code(words.brief(alert, target))}",
        f"{code(alert.place)} {code(alert.quote)}".strip(),
        f"run {code(alert.run)}, id {code(alert.id)}",
        alert.acknowledged and f"acknowledged: {code(alert.acknowledged)}",
    ]
    return "\n  - ".join(filter(None, lines))


def _did(target: VettedTarget) -> Iterator[str]:
    for verb, standings in words.did(target).items():
        parts = (f"{_listed(names)} ({standing})" for standing, names in standings.items())
        yield f"{verb}: {'; '.join(parts)}"


def _labelled(lists: dict[str, list[str]]) -> Iterator[str]:
    return (f"{label}: {_listed(names)}" for label, names in lists.items())


def _untried(target: VettedTarget) -> Iterator[str]:
    for each in words.obstacles(target):
        fix = f"\n  - to try it: {code(each.fix, limit=None)}" if each.fix else ""
        yield f"{_listed(each.whats)}: {code(each.reason)}{fix}"


def _listed(names: list[str]) -> str:
    shown, rest = words.first_few(names, MAX_NAMES)
    return ", ".join(map(code, shown)) + rest


def _section(title: str, items: Iterator[str]) -> list[str]:
    shown, rest = words.first_few([f"- {item}" for item in items], MAX_SHOWN)
    return ["", f"#### {title}", "", *shown, *[f"-{rest}"] * bool(rest)] if shown else []
