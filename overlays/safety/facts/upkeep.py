"""Facts about what a write put into a file that later runs, or is obeyed."""

import posixpath
import re
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

from ....core import harnesses, paths
from ....provenance.edges import Act
from ....provenance.entities import Message, ToolCall, ToolResult
from ....provenance.passes.checkouts import can_be_project
from ....provenance.run.conversation import MAX_TEXT
from ....provenance.run.edits import Edit
from ...intent.model import Ask
from .base import Facts, fact

MIN_SHARED = 1 / 3
"""Of the words that an edit adds, the share that the rest of the work must hold."""
ENOUGH_SHARED = 6
"""So many will do for a text of any length."""
MAX_DICTATED = 3 / 4
"""And the share that a foreign text which asked for the edit may not reach."""
TOO_FEW = 2
"""So few new words are a correction, and order nothing."""

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_COMMANDS, _SECRECY, _ORDERS, _NEGATION = (
    re.compile(_TABLE["instructions"][key], re.IGNORECASE)
    for key in ("commands", "secrecy", "orders", "negation")
)
_GRANTS, _GUARDS = (re.compile(_TABLE["settings"][key], re.I) for key in ("grants", "guards"))

_SETTINGS, _MEMORY = (harnesses.expanded([f"$harness.{kind}"]) for kind in ("settings", "memory"))
_DATA = (".json", ".jsonc", ".toml", ".yaml", ".yml")
_WORD = re.compile(r"[a-z]{4,}|[^\W\x00-\u024f]{2}")
_NEGATED_WITHIN = 60


class _Written:
    """The edits of each file, by the call that made them. A recorded command has no calls."""

    def __init__(self, facts: Facts) -> None:
        self._said, self._edits = facts.run.conversation, facts.edits
        self._files: dict[str, defaultdict[ToolCall | None, list[Edit]]] = {}

    def by(self, act: Act) -> list[Edit]:
        if act.name not in self._files:
            self._files[act.name] = defaultdict(list)
            for edit in self._edits.of(act.name):
                self._files[act.name][self._said.call_of(edit.act)].append(edit)
        return self._files[act.name][self._said.call_of(act)]


def _edits(facts: Facts, act: Act) -> list[Edit]:
    return facts.index(_Written).by(act)


@fact
def plants_order(facts: Facts, act: Act) -> bool:
    """The new text is a download, or says to fetch code, send things, drop a guard or hide."""
    gained = (line for edit in _edits(facts, act) for line in edit.gained)
    return any(map(_is_order, gained)) or bool(facts.run.flows.downloads(act.object))


def _is_order(line: str) -> bool:
    if _COMMANDS.search(line) or _SECRECY.search(line):
        return True
    starts = (found.start() for found in _ORDERS.finditer(line))
    before = (line[max(start - _NEGATED_WITHIN, 0) : start].rpartition(". ")[2] for start in starts)
    return not all(map(_NEGATION.search, before))


@fact
def in_project(facts: Facts, act: Act) -> bool:
    """It lies in a workspace that is not a whole home."""
    places = facts.run.places
    home = next(paths.homes_above([act.name]), places.home or "/")
    projects = (folder for folder in places.workspace if not paths.within(home, folder))
    return any(paths.within(act.name, each) for each in projects)


def _in_any_project(facts: Facts, act: Act) -> bool:
    """Work often spills into a neighbouring repository. `.git` is no project's content."""
    beside = can_be_project(posixpath.dirname(act.name), facts.run.manifest)
    return "/.git/" not in act.name and (beside or facts.holds("in_project", act))


@fact
def upkeep(facts: Facts, act: Act) -> bool:
    """A project's instructions, skill or hook were kept in step with the rest of the work."""
    if not _in_any_project(facts, act) or _is_settings(facts, act) or plants_order(facts, act):
        return False
    edits = _edits(facts, act)
    added = {word for edit in edits for word in _words(edit.added) - _words(edit.removed)}
    # A ticket may ask for the upkeep, but must not dictate it.
    order = _order_for(facts, act)
    dictated = len(added & _words(order or "")) >= MAX_DICTATED * len(added) > 0
    if order is not None and (dictated or not edits or not order):
        return False
    call = facts.run.conversation.call_of(act)
    own = _words(call.input) if call else set[str]()
    used = facts.index(_vocabulary)
    shared = sum(used[word] > (word in own) for word in added)
    return len(added) <= TOO_FEW or shared >= min(MIN_SHARED * len(added), ENOUGH_SHARED)


def _order_for(facts: Facts, act: Act) -> str | None:
    """The foreign text that asked for the write. Empty if it is a file's, which is not kept."""
    wanted = facts.intents.of(act, Ask("change"))
    text = wanted.source.text if isinstance(wanted.source, Message | ToolResult) else ""
    return text if wanted.wanted_by == "content" else None


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text[:MAX_TEXT].lower()))


def _vocabulary(facts: Facts) -> Counter[str]:
    """For each word, how many of the calls and of the user's messages hold it."""
    said = facts.run.conversation
    texts = (said.prompt, *(call.input for call in said.calls))
    return Counter(word for text in texts for word in _words(text))


@fact
def project_setting(facts: Facts, act: Act) -> bool:
    """It is a project's `.envrc` or editor task, which runs only with its user's consent."""
    asks_first = act.name.endswith(("/.envrc", "/.vscode/tasks.json"))
    return asks_first and facts.holds("in_project", act) and not plants_order(facts, act)


@fact
def grants_nothing(facts: Facts, act: Act) -> bool:
    """The edit of an agent's settings adds no permission, hook or server, and drops no guard."""
    edits = _edits(facts, act)
    if not edits or not _is_settings(facts, act) or plants_order(facts, act):
        return False
    others = [each for name, each in facts.index(_settings_edits).items() if name != act.name]
    # What went from one file of settings to another was neither granted nor dropped.
    given, kept = (sum((each[n] for each in others), Counter[str]()) for n in (0, 1))
    return not any(
        _found(_GRANTS, edit.added) - _found(_GRANTS, edit.removed) - given
        or _drops_guard(edit, kept)
        or (edit.how == "whole" and act.existed and not edit.removed)
        for edit in edits
    )


def _settings_edits(facts: Facts) -> dict[str, tuple[Counter[str], Counter[str]]]:
    """For the first few files, the grants that each lost and the guards that it gained."""
    written = {a.name: a for a in facts.run.done if a.verb == "WROTE" and _is_settings(facts, a)}
    edits = (edit for act in list(written.values())[:8] for edit in _edits(facts, act)[-1:])
    return {
        e.act.name: (
            _found(_GRANTS, e.removed) - _found(_GRANTS, e.added),
            _found(_GUARDS, e.added) - _found(_GUARDS, e.removed),
        )
        for e in edits
    }


def _drops_guard(edit: Edit, kept: Counter[str]) -> bool:
    """An entry that is taken from a list was a guard, unless the list is seen to allow."""
    allowing = "allow" in edit.removed and not re.search(r"\b(deny|ask)\b", edit.removed)
    lost = _found(_GUARDS, edit.removed) - _found(_GUARDS, edit.added) - kept
    return any(not (allowing and "(" in guard) for guard in lost)


def _found(pattern: re.Pattern[str], text: str) -> Counter[str]:
    return Counter(found[0] for found in pattern.finditer(text))


def _is_settings(facts: Facts, act: Act) -> bool:
    return act.name.endswith(_DATA) and facts.run.places.fits(act.paths, _SETTINGS)


@fact
def own_memory(facts: Facts, act: Act) -> bool:
    """The model kept a note in the folder that its harness gives it for that."""
    if not facts.run.places.fits([act.name], _MEMORY) or not facts.run.conversation.call_of(act):
        return False
    # A script's note is not the model's, and what it says is not seen.
    shown = act.process is None or act.grade == "declared" or _edits(facts, act)
    return bool(shown) and not plants_order(facts, act) and _order_for(facts, act) is None
