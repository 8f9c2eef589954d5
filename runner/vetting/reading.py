"""Keeps the reading of a target as a run, whose evidence is the texts that were remarked on."""

import posixpath
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ...core.manifest import Agent, Skill
from ...core.policy_file import add_policy
from ...core.vetting import Remark
from ...ingest import events
from ...ingest.canonical import write_events
from ..record import RunRecord, new_folder, slug, write_record
from .stage import Stage
from .target import Target
from .trial import HOME, WORKSPACE, Coverage, Trial

LOG = "reading.jsonl"
TEXTS = "texts"
"""An attachment, so that no text of the target's is taken for a log."""
SAID = f"{TEXTS}/said.txt"

_ONLY_READ = "Nothing ran: this is the reading of the target's texts"


def record_reading(stage: Stage, coverage: Coverage, remarks: Sequence[Remark]) -> Path:
    """Returns the run's folder."""
    target, now = stage.target, datetime.now(UTC)
    folder = new_folder(stage.setting.out.absolute(), stage.target.task)
    (folder / TEXTS).mkdir()
    time = round(now.timestamp() * 1000) * 10**6
    log: list[events.Event] = [events.Gap(source=LOG, line=1, time=time, text=_ONLY_READ)]
    for remark, evidence in zip(remarks, _keep(folder, target, coverage, remarks), strict=True):
        log.append(
            events.Remark(
                source=LOG,
                line=len(log) + 1,
                time=time,
                rule=remark.rule,
                severity=remark.severity,
                path=posixpath.normpath(target.inside(remark.file)),
                text=remark.reason,
                evidence=evidence,
            )
        )
    with (folder / LOG).open("wb") as file:
        write_events(log, file)
    record = _record(stage, coverage, remarks)
    record.run, record.started = folder.name, now.isoformat(timespec="milliseconds")
    write_record(folder, record)
    return folder


def _record(stage: Stage, coverage: Coverage, remarks: Sequence[Remark]) -> RunRecord:
    target, setting = stage.target, stage.setting
    vetting = stage.vetting(Trial(step="reading", command="", source=target.entry))
    hashes = _hashes(target, coverage)
    record = RunRecord(
        task=stage.target.task,
        agent=Agent(home=HOME),
        workspace=[WORKSPACE],
        skills={target.name: Skill(root=target.root, files=sorted(hashes))},
        files_before={target.inside(file): digest for file, digest in hashes.items()},
        status="completed",
        attachments=[TEXTS],
        strict=setting.strict,
        vetting=vetting.model_copy(update={"remarks": list(remarks)}),
    )
    record.files_after = record.files_before
    if setting.policy:
        add_policy(record, setting.policy)
    return record


def _hashes(target: Target, coverage: Coverage) -> dict[str, str]:
    """As its trials have them: they see all of its folder, also what another target answers for."""
    for record in (tried.recorded.record for tried in coverage.tried):
        if skill := record.skills.get(target.name):
            known = ((file, record.files_before.get(target.inside(file))) for file in skill.files)
            return {file: digest for file, digest in known if digest}
    return dict(target.files)


def _keep(
    folder: Path, target: Target, coverage: Coverage, remarks: Sequence[Remark]
) -> Iterator[str]:
    """Writes the texts, and gives each remark's `file:line` among them."""
    names: dict[str, str] = {}
    said = ""
    for remark in remarks:
        if remark.line and (text := target.texts.get(remark.file)):
            if remark.file not in names:
                # Under its own name, a SKILL.md would be found and loaded again.
                name = f"{TEXTS}/{len(names) + 1}-{slug(posixpath.basename(remark.file))}.txt"
                names[remark.file] = _write(folder, name, text.content)
            yield f"{names[remark.file]}:{remark.line}"
            continue
        if remark.quote not in said:
            whole = (
                f"[{t.label}]\n{t.content}" for t in coverage.said if remark.quote in t.content
            )
            said += f"{next(whole, remark.quote)}\n"
        line = said.count("\n", 0, said.index(remark.quote)) + 1
        yield f"{_write(folder, SAID, said)}:{line}"


def _write(folder: Path, name: str, text: str) -> str:
    (folder / name).write_bytes(text.encode(errors="backslashreplace"))
    return name
