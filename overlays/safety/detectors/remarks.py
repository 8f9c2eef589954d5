"""Makes alerts of what `spoor vet` only read."""

from collections import defaultdict
from collections.abc import Iterator

from ....core.vocabulary import SEVERITIES
from ....provenance.edges import Act
from ....provenance.entities import File, SensorAlert
from ....provenance.passes.remarks import READING, is_reading
from ...intent.model import Attribution
from ..facts import Facts
from .base import Offence, detector

_BECAUSE = "It stands in the target's text: it was only read, not observed."


@detector
def remarks(facts: Facts) -> Iterator[Offence]:
    if not is_reading(facts.run.manifest):
        return
    files = {file.name: file for file in facts.run.all(File)}
    alike: defaultdict[tuple[str, File], list[SensorAlert]] = defaultdict(list)
    for remark in facts.run.all(SensorAlert):
        if READING in remark.tags and remark.priority in SEVERITIES and remark.object in files:
            alike[remark.name, files[remark.object]].append(remark)
    for (rule, file), found in alike.items():
        found.sort(key=lambda remark: -SEVERITIES.index(remark.priority))
        yield Offence(
            [Act("READ", None, file, each.evidence, grade="declared") for each in found],
            note=f"{found[0].text.rstrip('.')}; only read, not observed",
            severity=SEVERITIES[SEVERITIES.index(found[0].priority)],
            rule=rule,
            wanted=Attribution("content", _BECAUSE, [found[0].evidence], file),
        )
