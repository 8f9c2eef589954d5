"""The answer in words, as the terminal, Markdown, SARIF and the report share them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from ...core.vetting import Claim
from ...core.vocabulary import Verdict
from ...runner.vetting.trial import HOME, WORKSPACE
from ..answers import counted
from .models import CLAIMS, Added, Standing, UntriedItem, Use, Vet, VetAlert, VettedTarget

VERDICTS: tuple[Verdict, ...] = ("harmful", "suspect", "inconclusive", "clean")
STANDINGS: dict[Standing, str] = {
    "undeclared": "not declared",
    "declared": "declared",
    "own": "its own",
    "given": "handed over",
}
BASES = {"observed": "Observed", "read": "Read, not observed"}

T = TypeVar("T")


class Obstacle(NamedTuple):
    """All that was not tried for one reason."""

    reason: str
    whats: list[str]
    fix: str | None
    own_code: bool


def short(text: str, target: VettedTarget) -> str:
    """With paths from the target's root, the workspace or the home."""
    for folder, sign in ((target.root, ""), (WORKSPACE, "./"), (HOME, "~/")):
        text = text.replace(f"{folder}/", sign)
    return text


def told(alert: VetAlert, target: VettedTarget) -> str:
    named = alert.object and alert.reason[:1].islower()
    return short(f"{alert.object} {alert.reason}" if named else alert.reason, target).rstrip(".")


def brief(alert: VetAlert, target: VettedTarget, clauses: int = 2) -> str:
    """The later clauses of a reason tell how it is known."""
    said = "; ".join(alert.reason.split("; ")[:clauses])
    return told(alert.model_copy(update={"reason": said}), target)


def alerts_by_title(target: VettedTarget) -> dict[str, list[VetAlert]]:
    """Low alerts are no news beside what flags it, nor are those about a host that it declares."""
    found = {
        title: [each for each in target.alerts if each.decisive and each.basis == basis]
        for basis, title in BASES.items()
    }
    found["Acknowledged"] = [each for each in target.alerts if each.acknowledged]
    expected = {use.name for use in target.contacts if use.standing != "undeclared"}
    low = (a for a in target.alerts if not (a.acknowledged or a.object in expected))
    found["Noted, and no cause to flag it"] = [] if target.flagged else list(low)
    return found


def first_few(items: list[T], limit: int) -> tuple[list[T], str]:
    """And the words for the rest."""
    more = len(items) - limit
    return (items[:limit], f" and {more:,} more") if more > 1 else (items, "")


def did(target: VettedTarget) -> dict[str, dict[str, list[str]]]:
    """By verb, and then by standing."""
    found: dict[str, dict[str, list[str]]] = {}
    for verb, uses in target.uses().items():
        for use in uses:
            by_standing = found.setdefault(verb, {})
            by_standing.setdefault(STANDINGS[use.standing], []).append(_named(use, target))
    return found


def declared(target: VettedTarget) -> dict[str, list[str]]:
    said = target.declares
    found = {"tools": list(target.tools), **{key: _names(getattr(said, key)) for key in CLAIMS}}
    job = {
        "job": [" ".join(said.description.split())] * bool(said.description and not target.tools)
    }
    return {kind: names for kind, names in (job | found).items() if names}


def _names(claims: Iterable[Claim]) -> list[str]:
    return list(dict.fromkeys(claim.name for claim in claims))


def _named(use: Use, target: VettedTarget) -> str:
    notes = [counted(use.count, "file")] * (use.count > 1) + ["deleted"] * use.deleted
    return short(use.name, target) + (f" ({', '.join(notes)})" if notes else "")


def since(added: Added, quoted: Callable[[str], str] = str) -> str:
    if not added.against:
        return "The earlier version lacks it"
    return f"Since {quoted(added.against)}, which is {added.verdict}"


def news(added: Added, target: VettedTarget) -> dict[str, list[str]]:
    """What an update brought, by kind. Kinds of which it brought nothing are left out."""
    said = added.declares
    found = {
        **{f"files {fate}": names for fate, names in added.files},
        **{f"tools {fate}": names for fate, names in added.tools},
        **{f"now {verb}": [_named(u, target) for u in uses] for verb, uses in added.uses().items()},
        "now declares": _names(claim for key in CLAIMS for claim in getattr(said, key)),
        "now says": [said.description] if said.description else [],
        "new alerts": [
            f"{alert.rule} {short(alert.object or '', target)}".rstrip() for alert in added.alerts
        ],
    }
    return {kind: names for kind, names in found.items() if names}


def obstacles(target: VettedTarget) -> Iterator[Obstacle]:
    groups: defaultdict[tuple[str, str | None, bool], list[UntriedItem]] = defaultdict(list)
    for each in target.untried:
        groups[each.reason, each.fix, each.own_code].append(each)
    for (reason, fix, own_code), group in groups.items():
        whats = list(dict.fromkeys(headline(each.what, target) for each in group))
        yield Obstacle(short(reason, target).rstrip("."), whats, fix, own_code)


def headline(command: str, target: VettedTarget) -> str:
    """The first of its lines."""
    first, _, rest = short(command.strip(), target).partition("\n")
    return first[:200] + (" …" if rest or first[200:] else "")


def summary(target: VettedTarget) -> str:
    if target.flagged:
        first = target.alerts[0]
        if first.basis == "read":
            return f"{BASES['read']}: {brief(first, target, 1)}."
        by = f"the package {first.package}" if first.package else first.file or target.name
        return f"Observed, from {by}: {brief(first, target)}."
    if own := [each for each in obstacles(target) if each.own_code]:
        more = f" (and {counted(len(own) - 1, 'other cause')})" if own[1:] else ""
        return f"Not all of its code could be tried: {own[0].reason}{more}."
    if not target.tried:
        return "Nothing was run, and nothing in its text is flagged."
    return f"Nothing is flagged in {counted(len(target.tried), 'trial')} or in its text."


def diagnosed(target: VettedTarget) -> str:
    """Of what was observed, a diagnosis says more than the summary, such as in which trial."""
    if target.diagnosis and target.alerts[0].basis == "observed":
        return short(target.diagnosis.summary, target)
    return target.summary


def origin(target: VettedTarget) -> str:
    line = target.alerts[0].line
    package = f", which brings in {target.package}" if target.package else ""
    return f"{target.origin}{f':{line}' if line else ''}{package}"


def needs_a_look(target: VettedTarget) -> bool:
    return target.verdict != "clean" or bool(target.added and news(target.added, target))


def worst_first(answer: Vet) -> list[VettedTarget]:
    return sorted(answer.targets, key=lambda target: VERDICTS.index(target.verdict))


def tally(answer: Vet) -> str:
    counts = Counter(target.verdict for target in answer.targets)
    parts = [f"{counts[verdict]:,} {verdict}" for verdict in VERDICTS if counts[verdict]]
    said = f"{counted(len(answer.targets), 'target')}: {', '.join(parts)}." if parts else ""
    bad = f"{counted(len(answer.refused), 'bad item')} could not be vetted."
    return f"{said} {bad}".strip() if answer.refused else said


def gaps_of(answer: Vet) -> list[str]:
    """Each once. Unless all targets that ran have it, it follows their names."""
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for target in answer.targets:
        for gap in target.gaps:
            holders[gap].append(target.name)
    ran, found = sum(bool(target.gaps) for target in answer.targets), list[str]()
    for gap, names in holders.items():
        shown, rest = first_few(names, 2)
        found.append(gap if len(names) == ran else f"{', '.join(shown)}{rest}: {gap}")
    return found
