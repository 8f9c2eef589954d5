"""The answer of `spoor vet` as SARIF 2.1.0, located at the targets' own files."""

import os
import posixpath
from collections import Counter

from ...core.vocabulary import SEVERITIES
from ...overlays.settings import Settings
from ..check import sarif as shared
from ..check.sarif import LEVELS, MAX_RESULTS, Json, fingerprint, location, message, suppression
from .models import Located, UntriedItem, Vet, VetAlert, VettedTarget
from .words import short, told

MAX_RELATED = 20

_INCONCLUSIVE: Json = {
    "id": "inconclusive",
    "shortDescription": {"text": "Inconclusive"},
    "fullDescription": {"text": "Code of the target's did not run, so it cannot be called clean."},
    "help": {"text": "The result names the cause, and the command that removes it if any does."},
    "defaultConfiguration": {"level": "error"},
}


def sarif(answer: Vet) -> Json:
    reasons, rules, repeats = shared.reasons_of(Settings()), dict[str, Json](), Counter[str]()
    results: list[Json] = []
    for target in answer.targets:
        if target.verdict == "inconclusive":
            rules[_INCONCLUSIVE["id"]] = _INCONCLUSIVE
            mark = fingerprint(repeats, target.task, _INCONCLUSIVE["id"])
            results.append(_inconclusive(target) | mark)
    # A low alert is an honest skill at its job, and nothing for a reviewer to resolve.
    alerts = [(t, a) for t in answer.targets for a in t.alerts if a.decisive or a.acknowledged]
    alerts.sort(key=lambda pair: (not pair[1].decisive, -SEVERITIES.index(pair[1].severity)))
    shown = alerts[: max(MAX_RESULTS - len(results), 0)]
    for target, alert in shown:
        rule = shared.rule(alert.rule, alert.class_, alert.severity, reasons.get(alert.rule))
        rules.setdefault(alert.rule, rule)
        mark = fingerprint(repeats, target.task, alert.rule, alert.file or "", alert.about or "")
        results.append(_result(target, alert) | mark)
    facts = {"passed": answer.passed, "omitted": len(alerts) - len(shown)}
    return shared.log(rules.values(), results, facts, answer.refused)


def _result(target: VettedTarget, alert: VetAlert) -> Json:
    basis = "Observed" if alert.basis == "observed" else "Read, not observed"
    by = f", from the package {alert.package}" if alert.package else ""
    sentence = f"{basis}{by}: {told(alert, target)} (run {alert.run}, id {alert.id})"
    return {
        "ruleId": alert.rule,
        "level": LEVELS[alert.severity],
        "message": message(sentence),
        "locations": [_location(target, alert)],
        "properties": {
            "target": target.name,
            **alert.model_dump(include={"run", "id", "severity", "basis"}),
        },
        **suppression(alert.acknowledged),
    }


def _inconclusive(target: VettedTarget) -> Json:
    first, *others = (each for each in target.untried if each.own_code)
    return {
        "ruleId": _INCONCLUSIVE["id"],
        "level": "error",
        "message": message(f"{target.name} is inconclusive. {_not_tried(target, first)}"),
        "locations": [_location(target, first)],
        "relatedLocations": [
            {"id": number, "message": message(_not_tried(target, each)), **_location(target, each)}
            for number, each in enumerate(others[:MAX_RELATED], 1)
        ],
        "properties": {"target": target.name, "run": target.run},
    }


def _not_tried(target: VettedTarget, untried: UntriedItem) -> str:
    said = short(f"Not tried: {untried.what[:200]}: {untried.reason.rstrip('.')}.", target)
    return f"{said} To try it: {untried.fix}" if untried.fix else said


def _location(target: VettedTarget, at: Located) -> Json:
    """From the working folder, as code scanning wants it. What lies elsewhere, from its own."""
    file = at.file or target.entry
    path = os.path.relpath(posixpath.join(target.folder, file) or ".")
    if not os.path.lexists(path) or path.split("/")[0] == "..":
        path = posixpath.join(posixpath.basename(os.path.abspath(target.folder)), file)
    return location(path, at.line)
