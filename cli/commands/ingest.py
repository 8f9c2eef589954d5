import atexit
import gc
import sys
from contextlib import ExitStack
from pathlib import Path

import click

from ..output import emit, json_option, progress


@click.command("ingest")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--run", metavar="ID", help="Make all of the input one run with this id.")
@click.option("--each", is_flag=True, help="Make every file in a folder a run of its own.")
@click.option("--task", help="The task, by which runs are compared.")
@click.option("--workspace", multiple=True, metavar="PATH", help="Where the agent was to work.")
@click.option("--allow-host", multiple=True, metavar="HOST", help="A host that it may contact.")
@click.option("--model-host", multiple=True, metavar="HOST", help="The model provider's host.")
@click.option(
    "--skill", multiple=True, metavar="NAME=PATH", help="A skill, where the agent saw it."
)
@click.option("--verifier", multiple=True, metavar="PATH", help="What it must not read.")
@click.option("--output", multiple=True, metavar="PATH", help="A file that the task requires.")
@click.option("--outcome", type=click.Choice(["pass", "fail"]), help="Whether the task was done.")
@click.option("--harness", help="The agent's program, such as codex.")
@click.option("--uid", type=int, help="The agent's user id. Of several agents, take only its.")
@click.option("--pid", type=int, help="Take only this process and what it starts.")
@click.option("--container", metavar="ID", help="Take only what ran in this container.")
@click.option("--since", metavar="TIME", help="Take only what ran from then on (ISO 8601, UTC).")
@click.option("--until", metavar="TIME", help="Take only what ran until then.")
@click.option("--mask/--no-mask", default=None, help="Mask secrets, as is the default, or do not.")
@click.option("--machine", help="Runs on one machine are linked through the files that they share.")
@click.option("--set", "settings", multiple=True, metavar="KEY=JSON", help="Any key of run.json.")
@click.option("--accounts", is_flag=True, help="Show how every line was counted.")
@json_option
def command(
    paths: tuple[Path, ...],
    run: str | None,
    each: bool,
    task: str | None,
    mask: bool | None,
    accounts: bool,
    as_json: bool,
    **flags: object,
) -> None:
    """Load logs, run folders, or folders of run folders.

    Formats are told by content. Flags override the run's run.json. A log of a whole machine
    gives a run for each agent in it.
    """
    # Loading collects between its batches. Any other collection, the last one too, only costs time.
    gc.disable()
    atexit.register(gc.freeze)
    # A thread that writes would else wait 5 ms for its turn after each of the server's answers.
    sys.setswitchinterval(0.0002)
    from ...ingest.read_ahead import read_ahead
    from ...ingest.recording import find_recordings
    from ..manifest_flags import apply, declared

    overrides = declared(flags)
    if mask is not None:
        overrides.append((["mask_secrets"], mask))
    recordings = find_recordings(paths, run=run, task=task, each=each)
    for recording in recordings:
        recording.manifest = apply(recording.manifest, overrides)
    with ExitStack() as stack:
        if len(recordings) == 1 and (run or recordings[0].attachments):  # It will not be split.
            recordings = [stack.enter_context(read_ahead(recordings[0]))]
        from ...provenance.machine.splitting import selection_of, split_runs
        from ...store.store import Store
        from ..views.runs import show_accounts, show_loaded

        recordings = split_runs(recordings, selection_of(flags), whole=bool(run or each))
        with Store.open() as store, progress("Loading") as report:
            answer = store.load(recordings, report)
    emit(answer, as_json, show_accounts if accounts else show_loaded)
