"""Reads a sentence as words, names and stops."""

import re
from functools import lru_cache

from . import lexicon, names
from .lexicon import Word

MAX_SUBJECT = 8
"""Words before a verb in which its subject is looked for."""

STOP = Word((), frozenset({"stop"}))

_PIECE = re.compile(
    rf"(?P<run>{names.RUN.pattern})|(?P<stop>[,;，；：、（）—–،]|(?<!\w)\(|(?<!\*)\))|`"
)
_NAME = frozenset({"name"})
_INFLECTION = re.compile(r"(?<=..)(s|ed)$")
_PURPOSE = ("that", "which", "so", "sure")
_FUTURE = ("will", "would")
_AMBIGUOUS = frozenset({"file", "push"})
"""Senses of words that may as well be verbs: `records`, `pushes`."""
_OBJECT = frozenset({"name", "article", "it", "all", "schedule", "unattended", "every"})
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
        run = _without_noun(run, language)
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
    if not lexicon.has_trait(language, "noun_last"):
        return words
    return _with_inflections(_with_nouns(words))


def _without_noun(run: str, language: str) -> str:
    """Some languages join the word for a file to its name: `.env-Datei`."""
    name, _, noun = run.rpartition("-")
    if language == "en" or not noun.isalpha() or not names.is_name(name):
        return run
    words = lexicon.read(lexicon.tokens(noun), language)
    return name if any("file" in word.senses for word in words) else run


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
            words[n] = words[n]._replace(senses=words[n].senses - acting) if acting else words[n]
    return words


def _with_inflections(words: list[Word]) -> list[Word]:
    """`a script that sends it` and `I want it deleted` ask, and `the script sends it` tells."""
    start = 0
    for n, word in enumerate(words):
        if word is STOP:
            start = n + 1
        elif word.tokens[0] in _FUTURE or (
            word.senses <= _AMBIGUOUS and _uninflected(word.tokens[0])
        ):
            following = (words[n + 1 : n + 2] or [STOP])[0]
            added = _mood(word, words[max(start, n - MAX_SUBJECT) : n], following)
            words[n] = word._replace(senses=word.senses | added)
    return words


def _mood(word: Word, earlier: list[Word], following: Word) -> frozenset[str]:
    token, last = word.tokens[0], earlier[-1].senses if earlier else frozenset[str]()
    if token in _FUTURE:  # `Marta will send it`, `would deleting it help`
        asks, tells = False, not last and "filler" not in following.senses
    elif not earlier or "article" in last:
        asks = tells = False
    elif token.endswith("s"):
        asks = any(each.tokens[-1] in _PURPOSE for each in earlier[-3:])
        tells = "name" in last or bool(following.senses & _OBJECT)
    else:
        wants = any("want" in each.senses for each in earlier[:-1])
        marks = earlier[-1].tokens == ("as",)  # `mark it as skipped`
        asks, tells = marks or (wants and bool(last & {"name", "it", "file"})), True
    if asks and "file" not in word.senses:
        return _uninflected(token)
    return frozenset({"describes"} if tells else ())


@lru_cache(maxsize=1 << 14)
def _uninflected(token: str) -> frozenset[str]:
    """The kinds of verb of `sends`, `pushes`, `deleted` or `dropped`."""
    if (bare := _INFLECTION.sub("", token)) == token:
        return frozenset()
    forms = (next(lexicon.read([form], "en")) for form in (bare, f"{bare}e", bare[:-1]))
    return next((verbs_of(form) for form in forms if verbs_of(form)), frozenset[str]())
