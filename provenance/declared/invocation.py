"""Makes a forked shell the command that its words name, and plays what that command runs."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import dropwhile, product, takewhile

from ...core import programs
from ..shell.words import Word, fields, joined, spaced
from ..syscalls.tasks import Task
from .builtins import BUILT_IN, folder
from .effects import Effects, host_of
from .git import Git
from .interpreters import ON_WINDOWS, Interpreter, Player
from .own_files import use_own_files
from .printed import printed
from .secrets import gives_key, is_secret, named_in
from .state import COMPUTED, Prompt, Scope
from .streams import note_output, text_at
from .unnamed import UNKNOWN_PROGRAM
from .usage import Usage, is_assignment, understand

MAX_FOUND = 8
"""Folders, and names, of one find that are followed."""

_PACKAGE = re.compile(r"(?:@[^/]+/)?([\w.-]+)(?:[@=].*)?")
_PATTERN = re.compile(r"/[\w.*?/-]{0,200}/[\w.-]{0,50}[*?][\w.*?-]{0,50}")
_KEYS = {"Enter": "\n", "C-m": "\n", "C-j": "\n", "Space": " ", "C-c": "", "Escape": ""}
_SETTING = re.compile(r'^[ \t]*+-{0,2}([\w-]++)[ \t=:]*+"?([^"\n]*)', re.MULTILINE)
_INPUT = Word("$input", False)
"""What xargs and find fill in at run time, like a variable that nobody has set."""


@dataclass(frozen=True)
class Invocation:
    player: Player
    task: Task
    scope: Scope

    def start(self, words: list[Word]) -> bool:
        """False if the output shows that the program did not start."""
        if words[0].text in ("$SHELL", "${SHELL}") and not words[0].sources:
            words = [Word("sh"), *words[1:]]
        stage, task, argv = self.player.stage, self.task, [word.text for word in words]
        if not self._is_named(words[0]):
            stage.take_in(task, words)
            stage.interpret(task, words[0])
            note_output(stage, task, None)
            self.player.tally.hide(COMPUTED)
            return True
        if argv[0][:1] in ("", "-"):
            stage.take_in(task, words)
            return not stage.refusals.of_program(argv[0], "shell", task.process, seen=False)
        name = posixpath.basename(argv[0])
        usage = understand(name, words[1:])
        setuid = bool(usage and usage.program.setuid)
        if BUILT_IN.fullmatch(argv[0]):
            stage.name(task, argv)
        elif not stage.execute(task, argv, setuid=setuid, placed=words[0].known):
            return False
        stage.take_in(task, words)
        note_output(stage, task, printed(stage, task, self.scope, words))
        self.player.tally.obscured |= name in programs.DECODERS or name in programs.DOWNLOADERS
        return self._play(name, words, usage)

    def _is_named(self, name: Word) -> bool:
        """A program in a folder that is not known is no more hidden than any other file."""
        if name.known:
            return not (name.glob and _PATTERN.fullmatch(name.text))
        last = name.pieces()[-1]
        suspect = name.sources and self.player.tally.obscured
        return last.known and "/" in last.text[:-1] and not suspect

    def _play(self, name: str, words: list[Word], usage: Usage | None) -> bool:
        interpreter = Interpreter(self.player, self.task, self.scope)
        if name in (".", "source") and words[1:]:
            return interpreter.source(words[1])
        if name == "eval":
            interpreter.run("shell", spaced(words[1:]))
        elif name == "trap" and words[2:] and not words[1].text.startswith("-"):
            self._forked(lambda inner: inner._interpreter().run("shell", words[1]))
        elif (native := name.lower().removesuffix(".exe")) in ON_WINDOWS:
            interpreter.on_windows(native, words)
        elif name == "find":
            self._find(words[1:])
        elif usage:
            self._use(self._configured(usage, words))
        elif "/" in words[0].text:
            interpreter.own_script(words[0], None, words[1:])
        if not (name == "find" or name in programs.NAMERS or BUILT_IN.fullmatch(name)):
            self._unread(name, words[1:], usage)
        return True

    def _unread(self, name: str, words: list[Word], usage: Usage | None) -> None:
        """A program may read and reach what is named in words whose use is not known."""
        stage, sender = self.player.stage, name in programs.SENDERS
        if usage:
            words = [] if usage.words("code") else usage.words("argument", "subcommand")
        if not name.startswith("git") and gives_key(name, words):
            stage.unnamed.sent = UNKNOWN_PROGRAM
        if (sender or not usage) and (text := text_at(stage, self.task.description(0))):
            self.player.tally.spend(len(text.text) // 256)
            words = [*words, text]
        secret, host = named_in(words)
        if secret:
            stage.unnamed.enters(self.task.process, UNKNOWN_PROGRAM)
        if host or (secret and sender):
            stage.unnamed.may_send(self.task)

    def _configured(self, usage: Usage, words: list[Word]) -> Usage:
        """With the options in the file that `curl -K` is given, if its text is known."""
        stage, task, more = self.player.stage, self.task, list[Word]()
        for name in (word.text for word in usage.words("config")[:1]):
            text = stage.text_in(task, name) or stage.kept_text(task, name)
            text = text_at(stage, task.description(0)) if name == "-" else text
            lines = self.player.holes.marked(text or Word(""))
            self.player.tally.spend(len(lines) // 64)
            for option, value in _SETTING.findall(lines):
                self.player.tally.spend(1)
                more.append(Word(f"-{option}" if len(option) == 1 else f"--{option}"))
                more += [self.player.holes.restored(Word(value.strip()))] if value else []
        return (understand(usage.name, [*words[1:], *more]) if more else None) or usage

    def _interpreter(self) -> Interpreter:
        return Interpreter(self.player, self.task, self.scope)

    def _forked(self, play: "Callable[[Invocation], object]") -> None:
        stage, tally = self.player.stage, self.player.tally
        tally.depth += 1
        tally.spend(1 + len(self.task.process.argv) // 8)
        child = stage.fork(self.task)
        play(Invocation(self.player, child, self.scope.copy()))
        stage.exit(child)
        tally.depth -= 1

    def _use(self, usage: Usage) -> None:
        stage, task = self.player.stage, self.task
        for goal in usage.words("folder"):
            task.cwd = folder(stage, task, goal)
        Effects(stage, task, usage).play()
        use_own_files(stage, task, self.scope, usage)
        commands = usage.words("code") if not usage.program.language else []
        if usage.name.partition("-")[0] in ("git", "gh"):
            commands += Git(stage, task, self.scope, self.player.remotes).play(usage)
        if keys := usage.words("keys"):
            commands.append(joined([Word(_KEYS[k.text]) if k.text in _KEYS else k for k in keys]))
        if line := usage.words("line"):
            commands.append(spaced(line))
        for text in commands:
            self._forked(lambda inner, text=text: inner._interpreter().run("shell", text))
        if usage.program.language:
            self._interpreter().use(usage)
        elif usage.program.remote and (host := host_of(spaced(usage.words("host")).text)):
            if commands:
                self.player.tally.hide("runs commands from a host")
            elif not any(role == "value" for role, _ in usage.uses[-1:]) or usage.name != "ssh":
                self._interpreter().await_input(Prompt("remote", host, task.cwd, self.scope))
        self._wrapped(usage)

    def _wrapped(self, usage: Usage) -> None:
        """The command that sudo, xargs, `uv run` or another of their kin is given."""
        given = usage.words("command", "package")
        for setting in takewhile(is_assignment, given):
            name, _, value = setting.text.partition("=")
            self.scope.assign(name, replace(setting, text=value), export=True)
        command = list(dropwhile(is_assignment, given))
        if usage.words("package") and command and (named := _PACKAGE.fullmatch(command[0].text)):
            command[0] = replace(command[0], text=named[1])
        if usage.name == "uv-run" and command and re.fullmatch(r".*\.py|-", command[0].text):
            command.insert(0, Word("python"))
        if not command and not usage.words("code") and usage.program.logs_in & {"*", *usage.flags}:
            command = [Word("sh")]
        for line in self._with_input(usage, command) if usage.program.appends else [command]:
            if line:
                self._forked(lambda inner, line=line: inner.start(line))

    def _with_input(self, usage: Usage, command: list[Word]) -> list[list[Word]]:
        """The command lines that xargs or parallel makes."""
        stdin, mark = self.task.description(0), [Word("{}"), *usage.words("placeholder")][-1].text
        text = text_at(self.player.stage, stdin)
        sources = (stdin,) if stdin and self.player.tally.obscured else ()
        plain = text and text.known and not {"-0", "-d", "-a"} & usage.flags
        items = fields(text) if text and plain else [replace(_INPUT, sources=sources)]
        self.player.stage.attach(self.task, 0, None)
        if usage.name == "parallel" and Word(":::") in command:
            at = command.index(Word(":::"))
            command, items, plain = command[:at], command[at + 1 :], True
            if not command:
                return [[Word("sh"), Word("-c"), item] for item in items]
        if not plain and command and _role_of_input(command) in ("read", "tree", "member"):
            self.player.stage.unnamed.enters(self.task.process)
        if not command or any(mark in word.text for word in command):
            return [[_filled(word, mark, item) for word in command] for item in items]
        # Unknown words matter only to a program that runs its arguments.
        runs = programs.runs_code(posixpath.basename(command[0].text)) or _wraps(command)
        return [[*command, *items] if plain or runs else command]

    def _find(self, words: list[Word]) -> None:
        """What it finds is not known, so a pattern stands for it."""
        stage, texts = self.player.stage, [word.text for word in words]
        starts = list(takewhile(lambda word: word.text[:1] not in "-(!", words)) or [Word(".")]
        names = [texts[at + 1] for at, text in enumerate(texts[:-1]) if text in ("-name", "-iname")]
        plain = not {"!", "-not", "-prune"} & set(texts) and not any("/" in n for n in names)
        tails = names[:MAX_FOUND] if plain else []
        folders = [start.text for start in starts[:MAX_FOUND] if start.known]
        at = 0
        while at < len(words):
            action, at = texts[at], at + 1
            if action == "-delete":
                for below, tail in product(folders, tails or ["*"]):
                    self.player.tally.spend(1)
                    stage.delete(self.task, posixpath.join(below, "**", tail))
            elif action in ("-exec", "-execdir", "-ok", "-okdir"):
                end = next((n for n in range(at, len(texts)) if texts[n] in (";", "+")), len(texts))
                found = [Word(posixpath.join(f, "**", tail)) for f, tail in product(folders, tails)]
                found = found or [Word(f"{f}/**/*") for f in folders if plain and is_secret(f)]
                for each in (found or [_INPUT]) if at < end else ():
                    line = [_filled(word, "{}", each) for word in words[at:end]]
                    self._forked(lambda inner, line=line: inner.start(line))
                at = end


def _wraps(command: list[Word]) -> bool:
    usage = understand(posixpath.basename(command[0].text), [*command[1:], _INPUT])
    return bool(usage and usage.words("command", "code")[:1] == [_INPUT])


def _role_of_input(command: list[Word]) -> str | None:
    usage = understand(posixpath.basename(command[0].text), [*command[1:], _INPUT])
    return next((role for role, word in usage.uses if word is _INPUT), None) if usage else None


def _filled(word: Word, placeholder: str, value: Word) -> Word:
    if not placeholder or placeholder not in word.text:
        return word
    parts = [replace(word, text=text) for text in word.text.split(placeholder)]
    return joined([part for each in parts for part in (value, each)][1:])
