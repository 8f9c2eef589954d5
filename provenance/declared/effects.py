"""What a known program does to the files and hosts in its arguments."""

import posixpath
import re
import stat
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from ..shell.words import Word
from ..syscalls.tasks import Task
from .stage import Access, Stage
from .unnamed import COMPUTED_PLACE
from .usage import Usage, is_assignment

_HOST = re.compile(r"[a-z0-9_][a-z0-9_.-]{0,252}|[0-9a-f:.]{2,45}")
_SCP_LIKE = re.compile(r"(?:[^/:@\s]+@)?([^/:@\s]+):")
# As in `name@git+https://host/r`, and not in `npm:name` or `libc6:i386`.
_SOURCE = re.compile(r"\b[a-z]{3,5}://\S+|\bgit@[\w.-]{1,253}:\S+")
_FORM_FILE = re.compile(r"[^=@]*(?:=[@<]|@)([^;]+)")
_SOCKET = re.compile(r"(?i)(?:tcp|udp|sctp|ssl|openssl)[46]?(?:-connect|-sendto)?:([^,]+)")
_OPENED = re.compile(r"(?i)(?:file:|g?open:|(?=[./]))([^,]+)")
_STORES = {"s3": "s3.amazonaws.com", "gs": "storage.googleapis.com"}
_SETS_ID = re.compile(r"(?:^|,)([ugoa]*)[+=][rwxXt]*s")
_OPENS: dict[str, Access] = {
    "read": "read",
    "script": "read",
    "config": "read",
    "write": "write",
    "append": "append",
}


def host_of(text: str) -> str | None:
    """The host of a URL or of `user@host`, unless it is decided at run time."""
    try:
        host = (urlsplit(text if "://" in text else f"//{text}").hostname or "").rstrip(".")
    except ValueError:
        return None
    return host if _HOST.fullmatch(host) else None


def remote_host(text: str) -> str | None:
    """As git, scp and rsync tell a remote place from a local one."""
    if "://" in text:
        return _STORES.get(text.partition(":")[0]) or host_of(text)
    return host_of(match[1]) if (match := _SCP_LIKE.match(text)) else None


@dataclass(frozen=True)
class Effects:
    stage: Stage
    task: Task
    usage: Usage

    def play(self) -> None:
        if self.usage.program.reaches and not self.usage.idle:
            self.stage.connect(self.task, self.usage.program.reaches)
        for role, word in map(self._meaning, self.usage.uses):
            self._on_files(role, word)
            self._on_hosts(role, word)
        if self._searches and not self.usage.words("read") and not self.usage.idle:
            self._search(".")
        self._place_files()
        self._archive()

    def _meaning(self, use: tuple[str, Word]) -> tuple[str, Word]:
        """For HTTPie's items and socat's addresses, whose form gives their role."""
        role, word = use
        if role == "request":
            return "form" if "://" not in word.text and _FORM_FILE.match(word.text) else "url", word
        if role == "address" and (found := _SOCKET.match(word.text)):
            return "host", replace(word, text=found[1])
        if role == "address" and (found := _OPENED.match(word.text)):
            written = "-u" in self.usage.flags and word is self.usage.uses[-1][1]
            return "write" if written else "read", replace(word, text=found[1])
        return use

    def _paths(self, word: Word, *, read: bool = False) -> list[str]:
        if read and is_unnamed(word):
            self.stage.unnamed.enters(self.task.process)
        return self.stage.paths(self.task, word)

    def _open(self, word: Word, access: Access) -> None:
        for path in self._paths(word, read=access == "read"):
            self.stage.open(self.task, path, access)
            if access == "read" and self._searches:
                self._search(path)

    @property
    def _searches(self) -> bool:
        return bool(self.usage.program.recursive & {"*", *self.usage.flags})

    def _search(self, folder: str) -> None:
        for name in self.stage.secrets(self.task, folder, "search"):
            self.stage.open(self.task, name, "read")

    def _read_tree(self, path: str) -> None:
        for name in self.stage.tree(self.task, path):
            self.stage.open(self.task, name, "read")

    def _on_files(self, role: str, word: Word) -> None:
        program, flags = self.usage.program, self.usage.flags
        if role == "argument" and flags & program.loops:
            role = "read"
        elif role == "write" and flags & program.appending:
            role = "append"
        if role == "script" and not word.known:
            return  # What a script prints is not its text.
        if role in _OPENS and "://" not in word.text:
            self._open(word, _OPENS[role])
            if role == "read" and flags & program.in_place:
                self._open(word, "write")
        elif role == "input" and not is_assignment(word):
            self._open(word, "read")
        elif role == "data" and word.text.startswith("@"):
            self._open(replace(word, text=word.text[1:]), "read")
        elif role == "form" and (named := _FORM_FILE.match(word.text)):
            self._open(replace(word, text=named[1]), "read")
        elif role in ("tree", "delete", "mkdir", "chmod", "chown"):
            for path in self._paths(word, read=role == "tree"):
                if role == "tree":
                    self._read_tree(path)
                elif role == "delete":
                    self.stage.delete(self.task, path)
                else:
                    self.stage.change(self.task, path, role, self._mode())

    def _mode(self) -> int | None:
        mode = next((word.text for word in self.usage.words("mode")), "")
        if re.fullmatch("[0-7]{1,5}", mode):
            return int(mode, 8)
        if sets := _SETS_ID.search(mode):
            return stat.S_ISGID if sets[1] == "g" else stat.S_ISUID
        return None

    def _on_hosts(self, role: str, word: Word) -> None:
        host = None
        if role == "url" and word.text.startswith("file://"):
            self._open(replace(word, text=word.text.removeprefix("file://")), "read")
        elif role in ("url", "host"):
            host = host_of(word.text)
            # A bare word is more likely the value of an option that the table lacks.
            if role == "url" and "://" not in word.text and not _looks_like_a_host(host or ""):
                host = None
        elif role == "script" and "://" in word.text:
            host = host_of(word.text)
        elif role == "transfer":
            host = remote_host(word.text)
        elif role in ("remote", "package") and (source := _SOURCE.search(word.text)):
            host = remote_host(source[0]) if role == "remote" or word is self._package else None
        if host:
            self.stage.connect(self.task, host)
            if role == "url":
                self._save_download(word)
        elif not word.known and role in ("url", "host", "transfer") and _may_be_remote(role, word):
            self.stage.unnamed.may_send(self.task)

    @property
    def _package(self) -> Word:
        """What a runner such as npx fetches. The words after it are that program's own."""
        return next(word for role, word in self.usage.uses if role == "package")

    def _save_download(self, url: Word) -> None:
        saves, flags = self.usage.program.saves, self.usage.flags
        by_default = "*" in saves and not self.usage.words("write") and "--spider" not in flags
        name = re.split("[?#]", url.text.partition("://")[2] or url.text)[0].partition("/")[2]
        if (by_default or saves & flags) and (name := posixpath.basename(name)):
            folder = next(iter(self.usage.words("into")), Word("."))
            self._open(Word(f"{folder.text}/{name}", folder.known and url.known), "write")

    def _place_files(self) -> None:
        """cp, mv, ln and their kin: the last operand is where the others go."""
        role = self.usage.program.operands[0]
        sources, into = self.usage.words(role), self.usage.words("into")
        if role not in ("copy", "move", "link", "transfer") or len(sources) + len(into) < 2:
            return
        goal = into[0] if into else sources.pop()
        if role == "transfer":
            # It may be another machine, and then no act would tell what went there.
            if not goal.known and not goal.text.startswith(("/", ".", "~")):
                self.stage.unnamed.enters(self.task.process, COMPUTED_PLACE)
                self.stage.unnamed.may_send(self.task)
            goal = replace(goal, known=False) if _is_elsewhere(goal) else goal
        named = [pair for source in sources for pair in self._origins(role, source)]
        folder = bool(into) or len(named) > 1 or self.stage.is_folder(self.task, goal.text)
        for path, name in named:
            new = goal.text if goal.known else None
            if new and folder:
                new = f"{new}/{name}" if name else None
            self._place(role, path, new)

    def _origins(self, role: str, source: Word) -> list[tuple[str | None, str | None]]:
        """Each local path, with the name that it takes in a folder. None where that is unknown."""
        if role == "transfer" and _is_elsewhere(source):
            name = posixpath.basename(source.text.partition(":")[2])
            return [(None, name if source.known else None)]
        paths = self._paths(source, read=role != "link")
        return [(path, posixpath.basename(path.rstrip("/"))) for path in paths] or [(None, None)]

    def _place(self, role: str, old: str | None, new: str | None) -> None:
        stage, task = self.stage, self.task
        text = (stage.text_in(task, old) or stage.kept_text(task, old)) if old and new else None
        if role == "move" and old and new:
            stage.rename(task, old, new)
        elif role == "link" and old and new:
            stage.link(task, old, new, symbolic=bool(self.usage.flags & {"-s", "--symbolic"}))
        else:
            if old and role != "link":
                self._read_tree(old)
            if new:
                stage.open(task, new, "write")
        if new and role != "link":
            stage.keep(task, new, text)

    def _archive(self) -> None:
        packs = bool(self.usage.flags & {"-c", "-r", "-u", "--create"})
        for archive in self.usage.words("archive"):
            self._open(archive, "write" if packs else "read")
        base = next(iter(self.usage.words("base")), Word("."))
        for member in self.usage.words("member") if packs else ():
            name, known = posixpath.join(base.text, member.text), base.known and member.known
            for path in self._paths(replace(member, text=name, known=known), read=True):
                self._read_tree(path)


def is_unnamed(word: Word) -> bool:
    """It names a file, and which one is decided at run time."""
    return not word.known and not word.text.startswith(("<(", ">("))


def _may_be_remote(role: str, word: Word) -> bool:
    return role != "transfer" or _is_elsewhere(word)


def _is_elsewhere(word: Word) -> bool:
    return bool(_SCP_LIKE.match(word.text))


def _looks_like_a_host(name: str) -> bool:
    return name == "localhost" or name.count(".") == 3 or bool(re.search(r"\.[a-z]{2,}$", name))
