"""Reads a sentence as words, names and stops."""

import re

from . import lexicon, names
from .lexicon import Word

STOP = Word((), frozenset({"stop"}))

_PIECE = re.compile(
    rf"(?P<run>{names.RUN.pattern})|(?P<stop>[,;，；：、（）—–،]|(?<!\w)\(|(?<!\*)\))|`"
)
_NAME = frozenset({"name"})
_PREFIXES = ("force", "hard", "re", "auto", "git", "ssh")


def prose(text: str) -> list[str]:
    """Its tokens, but for those of names."""
    return lexicon.tokens(names.RUN.sub(lambda run: "" if names.is_name(run[0]) else run[0], text))


def verbs_of(word: Word) -> frozenset[str]:
    return word.senses & lexicon.senses_of("verbs")


def words_of(text: str, language: str | None = None) -> list[Word]:
    language = language or lexicon.language_of(prose(text))
    words: list[Word] = []
    pending: list[str] = []
    at, quoted = 0, False
    for piece in _PIECE.finditer(text):
        between = text[at : piece.start()]
        pending += lexicon.tokens(between) if between.strip() else ()
        if piece[0].isalpha() and not quoted:  # Most are.
            pending += lexicon.tokens(piece[0])
            at = piece.end()
            continue
        at, run = piece.end(), (piece["run"] or "").rstrip(".:")
        quoted ^= piece[0] == "`"
        alone = quoted and text[piece.start() - 1] == text[at : at + 1] == "`"
        named = bool(run) and (alone or names.is_name(run) or _is_coined(run, language))
        pending += [] if named else lexicon.tokens(run)
        stops = not quoted and (piece["stop"] or piece[0].endswith(":") or run in ("-", "--"))
        if named or stops:
            words += lexicon.read(pending, language)
            words += [*([Word((run,), _NAME)] if named else []), *([STOP] if stops else [])]
            pending = []
    words += lexicon.read([*pending, *lexicon.tokens(text[at:])], language)
    return _with_nouns(words) if lexicon.has_trait(language, "noun_last") else words


def _is_coined(run: str, language: str) -> bool:
    """`old-login` is a name, and `force-push`, `pre-commit` and `supprime-le` are words."""
    if "-" not in run.strip("-") or not run.isascii():
        return False
    parts = list(lexicon.read(lexicon.tokens(run), language))
    if len(parts) != 2:
        return len(parts) > 2
    first, last = parts
    joined = language != "en" and (last.senses & {"it", "filler"} or run[0].isupper())
    return not (joined or first.tokens[0] in _PREFIXES or last.senses & lexicon.senses_of("deeds"))


def _with_nouns(words: list[Word]) -> list[Word]:
    """After an article a verb is a noun: `the delete button`."""
    for n in range(1, len(words)):
        if "article" in words[n - 1].senses and "it" not in words[n - 1].senses:
            acting = verbs_of(words[n]) - {"follow"}
            words[n] = words[n]._replace(senses=words[n].senses - acting)
    return words
