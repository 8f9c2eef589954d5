"""One call of `spoor vet`: find the targets, try them, and print the answer."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from ..core.errors import InputError, together
from ..queries.vetting.answer import answer
from ..queries.vetting.models import Vet
from ..runner.agents import prepare_agent
from ..runner.kinds import Kind, load_kind, merged
from ..runner.sets import caught_signals
from ..runner.vetting.stage import Setting
from ..runner.vetting.targets import Finder
from ..runner.vetting.trial import HOME, WORKSPACE
from ..store.store import Store
from ..store.vetting.examination import ModelTrial
from ..store.vetting.workers import TrialPool, start_workers
from .manifest_flags import policy_in
from .output import emit, progress
from .saving import save


@dataclass(frozen=True, kw_only=True)
class Options:
    paths: tuple[str, ...]
    words: tuple[str, ...]
    """What follows `--`."""
    mcp: bool
    against: str | None
    install: bool
    kind: str
    timeout: float | None
    jobs: int | None
    fresh: bool
    policy: Path | None
    strict: bool
    agent: str | None
    prompt: str | None
    model: str | None
    base_url: str | None
    script: Path | None
    form: str | None
    report: Path | None
    policy_out: Path | None
    out: Path | None
    as_json: bool

    def __post_init__(self) -> None:
        if self.as_json and self.form not in (None, "json"):
            raise click.UsageError(f"give either --json or --format {self.form}")
        if self.words and not self.mcp:
            raise click.UsageError("a command after -- goes with --mcp")
        if not self.paths and not self.words:
            raise click.UsageError("name a PATH, or a server with --mcp -- COMMAND")
        if not self.agent and (self.prompt or self.model or self.base_url or self.script):
            raise click.UsageError("--prompt, --model, --base-url and --script go with --agent")
        for file in filter(None, (self.report, self.policy_out)):
            if not file.parent.is_dir():
                raise InputError("cannot be written: there is no such folder", file=file)

    def model_trial(self, kind: Kind) -> ModelTrial | None:
        """An unknown agent or a missing key is told before any trial."""
        if not self.agent:
            return None
        given = {"model": self.model, "base_url": self.base_url, "script": self.script}
        agent = {"name": self.agent} | {key: value for key, value in given.items() if value}
        settings = merged(kind, {"agent": agent}).agent
        prepare_agent(settings, home=HOME, workdir=WORKSPACE, prompt=self.prompt or "any")
        return ModelTrial(settings, self.prompt)

    def setting(self, scratch: Path, pool: Executor) -> Setting:
        return Setting(
            kind=load_kind(self.kind),
            out=self.out or scratch / "runs",
            pool=pool,
            timeout=self.timeout,
            policy=policy_in(self.policy) if self.policy else None,
            strict=self.strict,
            install=self.install,
        )


def carry_out(options: Options) -> None:
    jobs = options.jobs or len(os.sched_getaffinity(0))
    with TemporaryDirectory(prefix="spoor-") as folder:
        scratch = Path(folder)
        setting = options.setting(scratch, TrialPool(jobs))
        model = options.model_trial(setting.kind)
        found = _find(scratch, options.paths, options.words)
        earlier = _find(scratch, [options.against]) if options.against else Finder(scratch)
        refused = [*found.refused, *earlier.refused]
        # More than `jobs`, so that trials go on while some load theirs.
        count = min(jobs + jobs // 2, len(found.targets))
        with start_workers(setting, count, scratch) as workers, Store.open() as store:
            with caught_signals() as interrupts, progress("Trying") as update:
                vet = partial(workers.vet, interrupts=interrupts, refused=refused, progress=update)
                # The older first, as `spoor history` goes by time.
                old = vet(earlier.targets, fresh=options.fresh)
                new = vet(found.targets, model, fresh=options.fresh)
            if not new:
                raise together(refused)
            vetted = answer(store, new, old, [*map(str, refused)])
            _put_out(store, vetted, options)
    if refused:
        raise together(refused)
    if not vetted.passed:
        raise SystemExit(1)


def _find(scratch: Path, paths: Sequence[str], words: Sequence[str] = ()) -> Finder:
    finder = Finder(scratch)
    with progress("Looking for targets"):
        for path in dict.fromkeys(paths):
            finder.add(path)
        if words:
            finder.add_command(words)
    if not finder.targets:
        raise together(finder.refused)
    return finder


def _put_out(store: Store, vetted: Vet, options: Options) -> None:
    if options.policy_out:
        from ..queries.vetting.policy import policy

        save(options.policy_out, policy(store, vetted))
    if options.report:
        save(options.report, _html(store, vetted))
    try:
        _print(store, vetted, "json" if options.as_json else options.form)
    except BrokenPipeError:
        # `spoor vet | head` must not turn a failure into a success.
        if vetted.passed:
            raise


def _print(store: Store, vetted: Vet, form: str | None) -> None:
    from .views.vet import markdown, show

    if form == "sarif":
        from ..queries.vetting.sarif import sarif

        click.echo(json.dumps(sarif(vetted), indent=2))
    elif form == "markdown":
        click.echo(markdown(vetted))
    elif form == "html":
        click.echo(_html(store, vetted))
    else:
        emit(vetted, form == "json", show)


def _html(store: Store, vetted: Vet) -> str:
    from ..api.report.vet import report

    return report(store, vetted)
