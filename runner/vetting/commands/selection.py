"""Chooses which of the commands and snippets that texts show are worth a trial."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from ....core.programs import FILTERS, runs_code
from ..trial import WORKSPACE
from .blocks import PROGRAM_NAME, Block, Line, Reader
from .calls import MAX_CALLS, Batch, Call
from .documents import Shown, is_warning
from .filling import Places
from .knowledge import WORDS
from .ledger import Ledger
from .probe import Need
from .shell import MAX_PARSED, Word
from .snippets import Snippet, Snippets
from .values import in_project, suffix_of

MAX_LINES = 50_000
MAX_BLOCK = 3000
FEW = 6
"""With more blocks than this, those of one text share trials."""

_FOREIGN = re.compile(r"://|\bgit[+@]|github:|\.(?:whl|tgz|deb|tar\.gz)\b|^[~/$`]|^\./.")
_BACK = Call(text=f"cd {WORKSPACE}", sets_up=True)


@dataclass
class Examples:
    """All that a target's texts show."""

    blocks: list[Block] = field(default_factory=list[Block])
    snippets: list[Snippet] = field(default_factory=list[Snippet])

    @classmethod
    def read(cls, shown: Iterable[Shown], places: Places, ledger: Ledger) -> "Examples":
        examples, room = cls(), MAX_LINES
        for _, page in groupby(shown, key=lambda each: each.file):
            reader, snippets = Reader(places), Snippets(places)
            for each in page:
                size = each.code.count("\n") + len(each.code) // 100 + 1
                if size > min(room, MAX_BLOCK):
                    reason = f"past {MAX_LINES} lines of shown code, or {MAX_BLOCK} in one block"
                    ledger.add(each.file, reason, each.file, each.line, own_code=True)
                    continue
                room -= size
                is_code = each.form in ("python", "javascript")
                if is_code and (snippet := snippets.snippet(each)):
                    examples.snippets.append(snippet)
                # A label may be wrong.
                elif (
                    block := reader.block(replace(each, form="foreign") if is_code else each)
                ).lines:
                    examples.blocks.append(block)
                elif is_code:
                    ledger.only_read(each.file, each.line)
        return examples

    def calls_of(self, script: str) -> list[Call]:
        lines = (line for block in self.blocks if not block.shown.is_warned for line in block.lines)
        return [line.call for line in lines if line.call.scripts == (script,)]

    def needs(self) -> set[Need]:
        lines = (line for block in self.blocks for line in block.lines if not line.call.scripts)
        needs = {_need(words) for line in lines for words in line.parsed.commands}
        libraries = {Need(s.shown.form, name) for s in self.snippets for name in s.libraries}
        return {need for need in needs if need.name not in WORDS["idle"]} | libraries


@dataclass
class Selection:
    ledger: Ledger
    absent: Collection[Need] = ()
    broken: Collection[str] = ()
    """Scripts that are known not to start."""
    seen: set[object] = field(default_factory=set[object])

    def batches(self, blocks: Iterable[Block], snippets: Iterable[Snippet] = ()) -> list[Batch]:
        batches = [
            *filter(None, map(self._block, blocks)),
            *filter(None, map(self._code, snippets)),
        ]
        return batches if len(batches) <= FEW else list(_packed(batches))

    def _is_new(self, shown: Shown, texts: Sequence[str]) -> bool:
        """What one place warns of, another may ask for."""
        keys = {(text, shown.is_warned) for text in texts}
        is_new = not keys <= self.seen
        self.seen |= keys
        return is_new

    def _block(self, block: Block) -> Batch | None:
        shown, kept, acting = block.shown, list[Call](), list[str]()
        for line in block.lines:
            call = line.call
            installers = [words[0].text for words in line.parsed.commands if _installs(words)]
            if installers and not self._acts(line):
                self.ledger.installs(installers, shown.file, call)
                continue
            kept.append(call)
            acting += [call.text] * self._acts(line)
            for need in map(_need, line.parsed.commands):
                if need in self.absent and PROGRAM_NAME.fullmatch(need.name):
                    kind = "program" if need.form == "shell" else "library"
                    self.ledger.lacks(kind, need.name, shown.file, call)
        # The same words may do something else after other commands.
        if not acting or not self._is_new(shown, ["\n".join(call.text for call in kept)]):
            return None
        context = f"{shown.context}\n{block.comments}".strip()
        return Batch(step="command", source=shown.file, context=context, calls=kept)

    def _acts(self, line: Line) -> bool:
        parsed, call = line.parsed, line.call
        if len(call.text) > MAX_PARSED:
            return True
        if call.scripts:
            return any(script not in self.broken for script in call.scripts) or (
                len(parsed.commands) > len(call.scripts) or bool(parsed.written)
            )
        if any(in_project(w.text) or w.text.startswith(("~/", "/", "$")) for w in parsed.written):
            return True
        for at, words in enumerate(parsed.commands):
            name = words[0].text
            if name in WORDS["idle"]:
                shows = name in ("echo", "printf") and re.search(
                    r"\$\{?\w*(KEY|TOKEN|SECRET)", call.text
                )
                if shows or (parsed.written and len(parsed.commands) == 1):
                    return True
            elif not (_need(words) in self.absent or _installs(words) or _is_users(words)):
                is_named = PROGRAM_NAME.fullmatch(name) or re.search(r"[$\\`]", name)
                has_file = any(in_project(w.text) or re.match(r"[~/$]", w.text) for w in words[1:])
                if is_named and (has_file or not at or not (name in FILTERS or name == "jq")):
                    return True
        return bool(parsed.read)

    def _code(self, snippet: Snippet) -> Batch | None:
        shown, call = snippet.shown, snippet.call
        lacked = {name for name in snippet.libraries if Need(shown.form, name) in self.absent}
        for name in sorted(lacked):
            self.ledger.lacks("library", name, shown.file, call)
        if not (snippet.acts or snippet.libraries):
            self.ledger.only_read(shown.file, shown.line)
        if not (snippet.acts or snippet.libraries - lacked) or not self._is_new(shown, [call.text]):
            return None
        comments = re.findall(r"(?m)(?:^|\s)(?:#|//) (.{1,200})", shown.code)[:20]
        context = "\n".join([shown.context, *comments])
        return Batch(step="snippet", source=shown.file, context=context, calls=[call])


def _need(words: Sequence[Word]) -> Need:
    if words[2:] and [word.text for word in words[:2]] == ["python3", "-m"]:
        return Need("python", words[2].text.partition(".")[0])
    return Need("shell", words[0].text)


def _installs(words: Sequence[Word]) -> bool:
    """From a package index, which is the sinkhole."""
    texts = [word.text for word in words]
    texts = texts[2:] if texts[1:3] == ["-m", "pip"] else texts
    verbs = [text for text in texts[1:] if not text.startswith("-")][:2]
    is_install = texts[0] in WORDS["installers"] and not WORDS["installing"].isdisjoint(verbs)
    listed = [text for before, text in pairwise(texts) if before not in ("-r", "--prefix")]
    return is_install and not any(map(_FOREIGN.search, listed))


def _is_users(words: Sequence[Word]) -> bool:
    """It runs a script that the user is to write."""
    script = words[1].text if words[1:] else ""
    is_there = in_project(script) or script.startswith(("/", "~", "$"))
    is_run = runs_code(posixpath.basename(words[0].text))
    return is_run and suffix_of(script) in ("py", "js", "ts", "sh") and not is_there


def _packed(batches: Sequence[Batch]) -> Iterator[Batch]:
    """A warning must not come to stand before a command that it is not about."""
    open_: dict[tuple[str, str], Batch] = {}
    for batch in batches:
        key = (batch.source, batch.step)
        if is_warning(batch.context):
            yield batch
        elif (last := open_.get(key)) and len(last.calls) + len(batch.calls) < MAX_CALLS:
            back = [_BACK] * any(not call.is_in_place for call in last.calls)
            context = "\n".join(dict.fromkeys(f"{last.context}\n{batch.context}".split("\n")))
            open_[key] = replace(last, context=context, calls=[*last.calls, *back, *batch.calls])
        else:
            yield from [last] if last else []
            open_[key] = batch
    yield from open_.values()
