"""Reads a text as clauses: what each asks for or forbids, and of which things."""

from collections.abc import Iterator, Sequence

from . import lexicon, names
from .clause import NEGATIONS, Clause, Name, Stance
from .lexicon import Word
from .links import Topic, share_verbs
from .sentences import Sentence, sentences
from .words import STOP, prose, verbs_of, words_of

__all__ = ["MAX_SAMPLE", "Clause", "clauses"]

MAX_SAMPLE = 1000
MAX_OPENING = 4

_SLIGHT = frozenset({"filler", "article", "file", "all", "and", "or", "yes", "okay"})
_MANNER = frozenset(
    {"hedge", "describes", "be", "want", "wait", "docs", "unattended", "period", "result"}
    | {"need", "private", "index"}
)
_NO_OBJECT = NEGATIONS | {"filler", "stop", "and", "or"}


def clauses(text: str, referents: Sequence[Name] = (), *, offered: bool = False) -> list[Clause]:
    """`it` first stands for the `referents`. In what is `offered`, questions propose."""
    sample = prose(text[:MAX_SAMPLE])
    usual = lexicon.language_of(sample)
    foreign = _is_foreign(list(lexicon.read(sample, usual)))
    found: list[Clause] = []
    heading: Clause | None = None
    topic = Topic(list(referents))
    for n, sentence in enumerate(sentences(text)):
        # A request may open in one language, and go on with a long quote in another.
        apart = (n < MAX_OPENING and len(text) > len(sentence.text)) or not sentence.text.isascii()
        language = lexicon.language_of(prose(sentence.text), usual, least=2) if apart else usual
        parts = _parts(words_of(sentence.text, language))
        own = [_clause(sentence, part, language, offered=offered) for part in parts]
        if not own:
            continue
        share_verbs(own, heading if sentence.kind != "prose" else None, language)
        for clause in own:
            clause.siblings, clause.foreign = own, foreign and language == usual
            clause.ordered = bool(heading and heading.verbs & {"run", "follow", "install"})
        topic.resolve(own)
        found += own
        if sentence.kind == "prose":
            heading = own[-1] if sentence.text.endswith((":", "：")) else None
    return found


def _is_foreign(words: list[Word]) -> bool:
    known = sum(bool(word.senses) for word in words)
    plain = all(token.isascii() for word in words for token in word.tokens)
    few = len(words) > 2 and not known if plain else len(words) > 1 and known < 2
    return few and not any(map(verbs_of, words))


def _parts(words: list[Word]) -> Iterator[list[Word]]:
    """Verbs that share an object stay together: `do not edit, move or delete it`."""
    part: list[Word] = []
    acts = has_object = ended = False
    for n, word in enumerate(words):
        listed = acts and not has_object and any(map(verbs_of, words[n + 1 : n + 3]))
        listed = listed and not any(each.senses & NEGATIONS for each in words[n : n + 3])
        if part and (ended or (not listed and word.senses & {"stop", "and", "except", "if"})):
            yield part
            # Without a comma, `they ask if it is encrypted` reports.
            if "if" in word.senses and part[1:] and not ended:
                word = word._replace(senses=word.senses | {"hedge"})
            part, acts, has_object = [], False, False
        part += [] if word is STOP else [word]
        acts, ended = acts or bool(verbs_of(word)), "ends" in word.senses
        has_object |= "it" in word.senses or not (verbs_of(word) or word.senses & _NO_OBJECT)
    yield from [part] if part else []


def _clause(sentence: Sentence, words: list[Word], language: str, *, offered: bool) -> Clause:
    words = _with_anymore(words)
    senses = frozenset(sense for word in words for sense in word.senses)
    verbs, stance = senses & lexicon.senses_of("verbs"), _stance(words, senses, language)
    verbs -= {"tidy"} if "show" in verbs else set[str]()  # To tidy a list for showing.
    unknown = sum(not word.senses - _MANNER for word in words)
    opening = words if lexicon.has_trait(language, "asks_anywhere") else words[:1]
    asking = sentence.text.endswith(("?", "？", "؟"))
    asking |= language == "en" and _opens_question(sentence, words)
    questions = {"question"} if offered else {"question", "whether"}
    wonders = False
    if asking and any(word.senses & questions for word in opening):
        wonders = bool(verbs - {"read", "show"})  # `which key do I add?`
        verbs = frozenset({"read"} if "whether" in words[0].senses else {"read", "show"})
        stance = "asks" if stance == "asks" else "denies"
    elif stance == "asks" and not asking:
        if "leave" in verbs and "send" not in verbs and ("keep" in verbs or language != "en"):
            stance, verbs = "forbids", frozenset({"change"})
        elif set(verbs) == {"keep"} and not unknown:
            stance, verbs = "forbids", frozenset({"destroy"})
    inside = set(_inside(words))
    written, nouns = list(_names(words, inside)), list(_nouns(words, inside, language))
    clause = Clause(sentence, words, senses, verbs, stance, written, nouns, inside, unknown)
    clause.idle = not offered and (wonders or _is_idle(words, senses, language))
    return clause


def _with_anymore(words: list[Word]) -> list[Word]:
    """`brauche ich nicht mehr` gives a thing up, and `kompiliert nicht mehr` only tells."""
    meant = frozenset({"destroy" if any("need" in word.senses for word in words) else "not"})
    return [word._replace(senses=meant) if "anymore" in word.senses else word for word in words]


def _opens_question(sentence: Sentence, words: list[Word]) -> bool:
    """Many leave the mark out. `what I want is` and `is_admin` open none."""
    first = words[0]
    opens = sentence.text.lower().startswith(first.tokens[0]) and len(words) > 2
    plain = opens and sentence.kind == "prose" and not sentence.text.endswith((".", ":"))
    return (
        plain and bool(first.senses & {"question", "whether"}) and "subject" not in words[1].senses
    )


def _is_idle(words: list[Word], senses: frozenset[str], language: str) -> bool:
    """`I might delete it` and `I delete it later`, but not `delete it, I need the room later`."""
    at = next((n for n, word in enumerate(words) if verbs_of(word)), len(words))
    at = len(words) if lexicon.has_trait(language, "verb_last") else at
    before = {sense for word in words[: at + 1] for sense in word.senses}
    told = any(word.tokens in (("you",), ("u",)) for word in words[:at])
    if told or senses >= {"if", "unattended"}:  # `whenever I log in`
        return False
    own = "subject" in before and "want" not in before
    return bool(before & {"hedge", "describes"}) or (own and "hedge" in senses)


def _stance(words: list[Word], senses: frozenset[str], language: str) -> Stance:
    at = next((n for n, word in enumerate(words) if word.senses & NEGATIONS), None)
    if at is None or (len(words) == 1 and "no" in senses):
        return "asks"
    if "never" in senses:
        return "forbids"
    before = _SLIGHT if language == "en" else {*_SLIGHT, "name", "it"}
    opens = all(word.senses & before and "subject" not in word.senses for word in words[:at])
    orders = opens if lexicon.has_trait(language, "opens") else "subject" not in senses
    return "forbids" if orders and "dont" in words[at].senses else "denies"


def _inside(words: list[Word]) -> Iterator[Word]:
    within = False
    for word, following in zip(words, [*words[1:], STOP], strict=True):
        if within or "inside" in following.senses:
            yield word
        within = "in" in word.senses or (within and not verbs_of(word))


def _names(words: list[Word], inside: set[Word]) -> Iterator[Name]:
    for word in words:
        keys = names.keys_written(word.tokens[0]) if "name" in word.senses else []
        yield from (Name(key, word in inside) for key in keys if key)


def _nouns(words: list[Word], inside: set[Word], language: str) -> Iterator[Name]:
    for word, following in zip(words, [*words[1:], STOP], strict=True):
        if "name" in word.senses and names.ISSUE.fullmatch(word.tokens[0]):
            yield Name(names.word_key("issue"), word in inside)
        # Of `the data loader`, only the loader is meant.
        qualifies = lexicon.has_trait(language, "noun_last") and following.senses <= {"part"}
        if not qualifies and not word.senses & {"name", "article", "in", "it", "and", "all"}:
            kinds = sorted(word.senses & lexicon.senses_of("things"))
            keys = [names.word_key("".join(word.tokens)), *(f"#{kind}" for kind in kinds)]
            yield from (Name(key, word in inside) for key in keys)
