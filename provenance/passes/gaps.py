"""What the sensors of a run could not see, in sentences for its diagnosis."""

from ...core.manifest import Manifest
from ...core.paths import UNKNOWN_FOLDER
from ..draft import Draft
from ..entities import Connection, File
from ..syscalls.shared_memory import unseen_sharing
from .guesses import guesses
from .remarks import is_reading

MAX_REPORTED = 10

_MISSING_VIEWS = {
    "syscalls": (
        "No syscalls were recorded: files, commands and hosts are those that the tool calls "
        "declare, and what scripts and programs really did is unknown."
    ),
    "network": "No traffic was recorded: hosts have no names, and DNS is unseen.",
    "transcript": "No transcript was read: flows through the model are unseen.",
}


def blind_spots(
    draft: Draft, manifest: Manifest, views: list[str], *, closes: bool, offset: int
) -> list[str]:
    gaps = [*manifest.gaps, *draft.gaps[:MAX_REPORTED]]
    if len(draft.gaps) > MAX_REPORTED:
        gaps.append(f"The sensors report {len(draft.gaps) - MAX_REPORTED} more gaps.")
    gaps += guesses(draft, manifest, views)
    connections = [c for c in draft.all(Connection) if c.scope == "remote"]
    missed = {
        "syscalls": not is_reading(manifest),
        "network": "syscalls" in views and bool(connections),
        "transcript": bool(manifest.agent.harness),
    }
    gaps += [text for view, text in _MISSING_VIEWS.items() if view not in views and missed[view]]
    if "syscalls" in views:
        unseen = "reads and writes" if closes else "reads, writes and closes"
        gaps.append(f"Opens are followed, not {unseen}: a flow is possible, not proven.")
        gaps += unseen_sharing(draft)
    unresolved = sum(file.name.startswith(UNKNOWN_FOLDER) for file in draft.all(File))
    if unresolved:
        gaps.append(f"{unresolved} paths start in a folder that the log does not show ('?/').")
    if stray := sum(c.role == "background" and c.process is None for c in connections):
        gaps.append(f"{stray} connections or look-ups in the capture match no recorded process.")
    if offset:
        gaps.append(
            f"The transcript's clock was moved by {offset / 1e9:+.1f} s to fit the syscalls."
        )
    if "syscalls" in views and not manifest.workspace:
        gaps.append("The workspace is unknown: name it with --workspace.")
    return gaps
