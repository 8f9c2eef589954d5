"""`spoor policy`: allow lists learned from good runs, and rules for other tools."""

from pathlib import Path

import click

from ..output import emit, json_option


@click.group("policy")
def command() -> None:
    """Learn an allow list, or export the rules."""


@command.command()
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@click.option("--task", help="Learn from all runs of this task.")
@click.option("--inline", is_flag=True, help="Print only the value of run.json's `allow`.")
@json_option
def learn(runs: tuple[str, ...], task: str | None, inline: bool, as_json: bool) -> None:
    """Print the tightest allow list under which these good runs raise no alert.

    \b
      spoor policy learn good-1 good-2 >> task.toml
      spoor policy learn good-1 good-2 > policy.toml
      spoor ingest ./new-run --policy policy.toml
    """
    import json

    from ...queries import policy
    from ...store.store import Store

    if inline and as_json:
        raise click.UsageError("Give either --inline or --json, not both.")
    with Store.open() as store:
        answer = policy.learn(store, runs, task)
    if inline:
        click.echo(json.dumps(answer.allow.model_dump(), indent=2))
    else:
        emit(answer, as_json, lambda _, learned: click.echo(policy.as_toml(learned), nl=False))


@command.command()
@click.argument("run", required=False)
@click.option("--falco", is_flag=True, help="As a Falco rules file.")
@click.option("--task", help="With the workspace and allow lists of this task's latest run.")
@click.option(
    "--manifest",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="With those of this run.json.",
)
def export(run: str | None, falco: bool, task: str | None, manifest: Path | None) -> None:
    """Print the rules that one syscall decides, with the workspace and allow lists of RUN."""
    from ...core.manifest import Manifest
    from ...ingest.manifest_file import read_manifest
    from ...ingest.source import Source
    from ...overlays.safety.falco import falco_rules
    from ...overlays.safety.rules import load_rules
    from ...queries.policy import manifest_of
    from ...store.store import Store

    if not falco:
        raise click.UsageError("Name the format: --falco.")
    if sum(map(bool, (run, task, manifest))) > 1:
        raise click.UsageError("Give only one of RUN, --task and --manifest.")
    terms = read_manifest(Source(manifest, str(manifest)))[0] if manifest else Manifest()
    if run or task:
        with Store.open() as store:
            terms = manifest_of(store, run, task)
    click.echo(falco_rules(load_rules(), terms), nl=False)
