from pathlib import Path

import click

from ..output import console, progress

RUNS = Path(__file__).parent.parent / "demo"

NEXT = (
    ("spoor diagnose web-inject", "a web page talks the model into an upload"),
    ("spoor slice exfil '~/.ssh/id_rsa' --forward", "everything that the key reached"),
    ("spoor star exfil", "commands, files, hosts and skill coverage"),
    ("spoor ingest PATH", "your own audit logs, traces and transcripts"),
    ("spoor ui", "all of it in the web console"),
    ("spoor serve", "the same answers by GraphQL"),
)


@click.command("demo")
@click.option("--ui", is_flag=True, help="Then open the diagnosis in the web console.")
def command(ui: bool) -> None:
    """Load a few recorded runs, diagnose one and compare three."""
    import shutil
    import sys

    from ...ingest.recording import find_recordings
    from ...store.store import Store
    from ..views import comparison, diagnosis

    out = console()
    with Store.open() as store:
        # A run of the user's own that has one of these names is left as it is.
        present = {run.run for run in store.runs().runs}
        missing = [found for found in find_recordings([RUNS]) if found.run not in present]
        with progress("Loading") as report:
            store.load(missing, report)
        out.print("These are real recordings of codex; only the model was scripted.", style="dim")
        out.print("\n$ spoor diagnose exfil\n", style="bold cyan")
        diagnosis.show(out, store.diagnose("exfil"))
        out.print("\n$ spoor compare cite-1 cite-2 cite-3\n", style="bold cyan")
        comparison.show(out, store.compare(["cite-1", "cite-2", "cite-3"]))
    out.print("\nTry next", style="bold")
    if not shutil.which("spoor"):
        out.print(f"  source {Path(sys.prefix, 'bin', 'activate')}", soft_wrap=True)
    for line, purpose in NEXT:
        out.print(f"  {line:<44}# {purpose}", soft_wrap=True)
    if ui:
        from ...api.console.views import address
        from ..browser import open_console

        out.print()
        open_console(address("diagnosis", run="exfil"))
