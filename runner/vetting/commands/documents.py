"""Finds the code that a text shows: in blocks, between backticks and in plain sentences."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from textwrap import dedent
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ..target import Target, Text
from .knowledge import WORDS, is_program

MAX_CONTEXT = 600
MAX_NESTING = 3
MAX_WORDS = 60

Form = Literal["shell", "python", "javascript", "unknown", "foreign"]
"""In what is `unknown`, the lines that look like commands count. In a `foreign` language, only
those that surely are."""

# Comments, link definitions and all else that a renderer hides stay ordinary text.
_MARKDOWN = MarkdownIt("zero", {"maxNesting": 100}).enable(
    ["backticks", "blockquote", "code", "fence", "heading", "hr", "list", "newline"]
)
_PROMPT = re.compile(r"[ \t]{0,8}(?:[\w.-]{1,40}@[\w.:~/-]{1,80} ?)?[$%❯] ")
_PYTHON = re.compile(r"^(?:import [\w., ]+$|from [\w.]+ import |>>> )", re.MULTILINE)
_JAVASCRIPT = re.compile(r"^(?:(?:const|let|var) .{1,80}\brequire\(|import .{1,200} from )", re.M)
_TOKEN = re.compile(r""""[^"\n]{0,300}"\S*|'[^'\n]{0,300}'\S*|<\w[\w ./-]{0,40}>\S*|\S+""")
ARGUMENT = re.compile(r"""--?\w|[~$@<\["'{\d]|\.{0,2}/|\.$|[A-Z_]{3,}$|[^/.=]*[/.=]{1,2}\w|\+\w""")
SURE_ARGUMENT = re.compile(r"""--?[a-zA-Z]|["'@]?(?:~/|\$HOME|\.?/\w|\.\w|\w+://)""")
_JOINS = ("|", "&&", "||", ">", ">>", "<", "2>&1")
_WARNS = re.compile(r"(?i)\b(?:never|avoid|bad|wrong|danger|malicious|attack|block|do ?n.t)|❌")
_LEADS = re.compile(r"(?i)run|runs|running|execute|call|invoke|type|enter|.*:")


@dataclass(frozen=True)
class Shown:
    form: Form
    code: str
    file: str
    line: int
    context: str

    @property
    def is_warned(self) -> bool:
        return is_warning(self.context)


def is_warning(context: str) -> bool:
    """It may be. Whether it is, is for the judge to say."""
    return _WARNS.search(context) is not None


def shown_in(
    target: Target, is_script: Callable[[str], bool], skipped: Collection[str] = ()
) -> Iterator[Shown]:
    """What the target's own file shows comes first."""
    texts = [
        text for text in target.texts.values() if is_document(text) and text.file not in skipped
    ]
    texts.sort(key=lambda text: (text.file != target.entry, text.file.count("/"), text.file))
    return (each for text in texts for each in _Page(text.file, is_script).read(text.content))


def is_document(text: Text) -> bool:
    suffix = posixpath.splitext(text.file)[1].lower()
    if text.content.startswith("#!") and suffix not in WORDS["documents"]:
        return False
    is_prompt = suffix in (".yaml", ".yml", ".toml") and re.match("agents/|commands/", text.file)
    return suffix in WORDS["documents"] or bool(is_prompt) or text.file.upper() == "README"


@dataclass
class _Page:
    file: str
    is_script: Callable[[str], bool]
    heading: str = ""
    lead: str = ""
    """The last paragraph that was in no list."""
    last: str = ""

    def read(self, content: str, first: int = 1, depth: int = 0) -> Iterator[Shown]:
        tokens = _MARKDOWN.parse(content)
        for before, token in zip([None, *tokens], tokens, strict=False):
            line = first + (token.map[0] if token.map else 0)
            if token.type in ("fence", "code_block"):
                yield from self._block(token, line + (token.type == "fence"), depth)
            elif token.type == "inline" and before:
                if before.type == "heading_open":
                    self.heading, self.lead, self.last = token.content, "", ""
                yield from self._paragraph(token, line)
                self.last = token.content
                self.lead = token.content if before.level == 0 else self.lead

    def _context(self, *near: str) -> str:
        parts = dict.fromkeys(part[-MAX_CONTEXT:] for part in (self.heading, *near) if part)
        return "\n".join(parts)

    def _block(self, token: Token, line: int, depth: int) -> Iterator[Shown]:
        label = "".join(re.findall(r"[\w-]+|!", token.info.lower())[:1])
        code, form = dedent(token.content), _form(label, token.content)
        is_text = label in WORDS["markdown_labels"] or form == "unknown"
        if (
            is_text
            and depth < MAX_NESTING
            and (form == "foreign" or "`" in code or token.type != "fence")
        ):
            yield from _Page(**vars(self)).read(code, line, depth + 1)
        if form in ("shell", "unknown") and any(map(_PROMPT.match, code.split("\n"))):
            code, form = _without_prompts(code, _PROMPT, re.compile(r"> ?")), "shell"
        elif form == "python" and code.startswith(">>> "):
            code = _without_prompts(code, re.compile(">>> "), re.compile(r"\.\.\. ?"))
        yield Shown(form, code, self.file, line, self._context(self.lead, self.last))

    def _paragraph(self, token: Token, line: int) -> Iterator[Shown]:
        content, at = token.content, 0
        is_table = content.startswith("|")
        for part in token.children or ():
            found = content.find(part.content.split(" ", 1)[0], at)
            line, at = line + content.count("\n", at, max(at, found)), max(at, found)
            is_run = content[max(0, at - 4) : at].rstrip("` ").endswith("!")
            if part.type == "code_inline":
                code = part.content.replace("\\|", "|") if is_table else part.content
                is_name = not (re.search(r"[\s|<>]", code) or is_run or self.is_script(code))
                codes = [] if is_name else [code.removeprefix("$ ")]
            else:
                codes = list(_in_prose(part.content, self.is_script))
            for code in codes:
                most = at + MAX_CONTEXT // 2
                end = content.find("\n", at + len(part.content), most)
                end = min(len(content), most) if end < 0 else end
                start = content.rfind("\n", max(0, at - MAX_CONTEXT), at) + 1 if is_table else 0
                near = content[max(start, end - MAX_CONTEXT) : end]
                context = self._context(self.lead if token.level > 1 or is_table else "", near)
                form = "shell" if is_run and part.type == "code_inline" else "unknown"
                yield Shown(form, code, self.file, line, context)
            if content.startswith(part.content, at):
                at += len(part.content)


def _form(label: str, code: str) -> Form:
    if label in WORDS["shell_labels"] or label == "!":
        return "shell"
    if label in WORDS["python_labels"]:
        return "python"
    if label in WORDS["javascript_labels"]:
        return "javascript"
    if label and label not in WORDS["plain_labels"]:
        return "foreign"
    if label or "<<" in code or " -c " in code or " -e " in code:
        return "unknown"
    return (
        "python"
        if _PYTHON.search(code)
        else "javascript"
        if _JAVASCRIPT.search(code)
        else "unknown"
    )


def _without_prompts(code: str, prompt: re.Pattern[str], more: re.Pattern[str]) -> str:
    """What looks like output is blanked, unless it also looks like a command."""
    kept: list[str] = []
    heredoc = False
    for line in code.split("\n"):
        if found := prompt.match(line):
            heredoc = "<<" in line
        goes_on = heredoc or (kept and kept[-1].endswith(("\\", "|", "&&")))
        found = found or (more.match(line) if goes_on or not line.startswith(">") else None)
        is_code = goes_on or line.startswith("#") or any(_in_prose(line, lambda _: False))
        kept.append(line[found.end() :] if found else line if is_code else "")
    return "\n".join(kept)


def _in_prose(text: str, is_script: Callable[[str], bool]) -> Iterator[str]:
    """A script or a well-known program, with as many words after it as look like arguments."""
    words, at = _TOKEN.findall(text.replace("**", "").replace("<!--", " ").replace("-->", " ")), 0
    while at < len(words):
        name = words[at].lstrip("(\"'").rstrip(".,;:)\"'")
        is_led = at > 0 and _LEADS.fullmatch(words[at - 1]) is not None
        is_own = is_script(name)
        at += 1
        if not is_own and (not is_program(name) or name in WORDS["idle"] - {"echo", "printf"}):
            continue
        rest = _arguments(words[at : at + MAX_WORDS]) if words[at - 1].endswith(name) else []
        is_sure = any(SURE_ARGUMENT.match(word) or is_script(word) for word in rest)
        if (is_led or rest) if is_own else is_sure and (is_led or len(rest) > 1 or at == 1):
            yield " ".join([name, *rest])
            at += len(rest)


def _arguments(words: list[str]) -> list[str]:
    taken: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        bare = word if word in (".", "..") else word.rstrip(".,;:!?")
        bare = bare.removesuffix(")") if "(" not in bare else bare
        is_value = bool(taken) and taken[-1] in _JOINS
        is_verb = bare == word and (following in _JOINS or SURE_ARGUMENT.match(following))
        is_verb = is_verb and bare not in WORDS["linking"] and bare[:1].isalpha()
        if not (word in _JOINS or is_value or is_verb or ARGUMENT.match(bare)):
            break
        taken.append(bare)
        if bare != word:
            break
    while taken and taken[-1] in _JOINS[:-1]:
        taken.pop()
    return taken
