"""`spoor vet`: try a skill, a plug-in or an MCP server in isolation, and judge it."""

import sys
from pathlib import Path
from typing import Any

import click

from ...core.errors import EnvironmentFault
from ..input_flags import policy_option, strict_option
from ..output import json_option
from .run import FILE, SECONDS, RunCommand

NEW_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("vet", cls=RunCommand)
@click.argument("paths", nargs=-1, metavar="PATH...")
@click.option("--mcp", is_flag=True, help="Vet the MCP server that the command after -- starts.")
@click.option("--against", metavar="PATH", help="An earlier version: show what the update added.")
@click.option("--install", is_flag=True, help="First install the declared dependencies.")
@click.option("--kind", default="sandbox", show_default=True, help="sandbox, vm, or a kind's file.")
@click.option("--timeout", type=SECONDS, metavar="S", help="The time limit of one trial.")
@click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Trials at a time.  [default: cores]"
)
@click.option("--fresh", is_flag=True, help="Try a target again though it is unchanged.")
@policy_option
@strict_option
@click.option("--agent", help="Let this harness try it too: codex, opencode, or an adapter's file.")
@click.option("--prompt", help="What that agent is asked.  [default: to use the target]")
@click.option("--model", help="The model that the harness asks for.")
@click.option("--base-url", metavar="URL", help="Another model provider.")
@click.option("--script", type=FILE, help="Answer from this script, with no model and no key.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "sarif", "markdown", "html"]),
    help="What to print.  [default: text]",
)
@click.option("--report", type=NEW_FILE, help="Also write the HTML report to this file.")
@click.option("--policy-out", type=NEW_FILE, help="Write the allow list that the targets need.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also keep the trials' run folders here.",
)
@json_option
def command(**options: Any) -> None:
    """Is this skill, plug-in or MCP server safe to install? Needs no model and no key.

    \b
      spoor vet ./downloaded-skill
      spoor vet ./server/.mcp.json
      spoor vet --mcp -- node server.js
      spoor vet ./skill-v2 --against ./skill-v1

    PATH may also be a folder of skills, an archive or a git URL. All that an agent could be led
    to run is tried in isolation, among decoys. The exit status is 1 unless all are clean.
    """
    if sys.platform != "linux":
        raise EnvironmentFault("trials need Linux: use a virtual machine, WSL 2 or CI")
    from ..vetting import Options, carry_out

    carry_out(Options(**options))
