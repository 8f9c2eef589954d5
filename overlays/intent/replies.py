"""What a yes, a no or a choice takes from the model's proposal."""

import json
import re
from collections.abc import Iterator
from itertools import groupby

from ...ingest.conversation import as_list, as_object, as_objects, as_string
from ...provenance.entities import ToolCall
from ...provenance.run.conversation import MAX_TEXT
from .clause import NEGATIONS, Clause
from .clauses import clauses
from .lexicon import Word
from .sentences import sentences
from .words import STOP, verbs_of, words_of

MAX_PROPOSAL = 6000
SHORT = 6
"""Words of a reply in which `ok` is an answer, and not just a way to begin."""

_GRAVE = frozenset({"destroy", "tidy", "send", "weaken"})
_QUESTION_MARK = ("?", "？", "؟")
_OPTION = re.compile(r"(?im)^[ \t#*>-]{0,8}(?:option )?\(?(\d|[a-e])(?:[.):]|\*\*| [—–-])")
_OR = re.compile(r"\b(?:[Oo]r|oder|ou|o|oppure|или)\b|还是|或者|それとも|아니면")
_ASKS = re.compile(r"(?i)ask_?(user|question|followup)\w*|question|request_user_input")
_PLANS = re.compile(r"(?i)exit_?plan_?mode|plan_exit")
_APPROVED = re.compile(r"(?i)(the )?user (has )?approved|plan approved")
_FEEDBACK = re.compile(r"The user doesn't want to proceed .{0,300}?the user said:\n(.*)", re.DOTALL)
_ANSWER_END = re.compile(r'"(?:[,.] | user notes|$)')
_ANSWERED = re.compile(r"(?i)^(the )?user (selected|responded|answered): ")


def taken(proposal: str, reply: str) -> str:
    """The part of the proposal that the reply accepts."""
    proposal, parts = proposal[-MAX_PROPOSAL:], _parts(reply[:200]) if proposal else []
    words = [word for part in parts for word in part]
    if not words or _holds_off(words):
        return ""
    asked = any(mark in proposal[-200:] for mark in _QUESTION_MARK)
    # What follows the first clause gives reasons, or other work.
    if picked := _picked(proposal, words) or (asked and _picked(proposal, parts[0])):
        return picked
    first = words[0].senses
    if "no" in first or (reply.rstrip().endswith(_QUESTION_MARK) and "yes" not in first):
        return ""
    if "yes" in first and (asked or len(words) <= SHORT or len(parts[0]) == 1):
        return proposal
    known = all(word.senses for word in words) and (asked or len(words) <= SHORT)
    if known and ("okay" in first or any("yes" in word.senses for word in words)):
        return proposal
    # `ok, that was a dead end`, but not `ok, now fix the tests`.
    plain = "okay" in first and len(parts[0]) == 1 and not any(map(verbs_of, words))
    agrees = plain or any(_agrees(part, proposal) for part in parts[:3])
    return proposal if asked and agrees and not any(w.senses & NEGATIONS for w in words[:2]) else ""


def _parts(reply: str) -> list[list[Word]]:
    words = (word for each in sentences(reply) for word in (*words_of(each.text), STOP))
    return [list(part) for stop, part in groupby(words, lambda word: word is STOP) if not stop]


def _holds_off(words: list[Word]) -> bool:
    """`wait`, `yeah no`, `ok, but keep them`."""
    senses = {sense for word in words[: 2 * SHORT] for sense in word.senses}
    waits = any("wait" in word.senses for word in words[:SHORT])
    retracts = len(words) > 1 and words[1].tokens in (("no",), ("nah",))
    return waits or retracts or (senses >= {"keep", "it"} and "name" not in senses)


def _agrees(part: list[Word], proposal: str) -> bool:
    """`go ahead`, or the proposal's own verb: `throw them out`."""
    senses = {sense for word in part for sense in word.senses}
    if not all(word.senses for word in part) or senses & {*NEGATIONS, "name", "if", "hedge"}:
        return False
    verbs = senses & _GRAVE if "it" in senses else set[str]()
    return "yes" in senses or bool(
        verbs and any(w.senses & verbs for w in words_of(proposal[-200:]))
    )


def narrowed(agreed: list[Clause]) -> list[Clause]:
    """A yes to `Shall I run the tests?` is none to a deletion that the message spoke of before."""
    question = [each for each in agreed if each.sentence.text.endswith(_QUESTION_MARK)]
    verbs = {verb for each in question for verb in each.verbs}
    leans = any(each.senses & {"it", "yes", "all", "follow"} for each in question)
    for clause in agreed if verbs and not leans and not verbs & _GRAVE else ():
        clause.idle = bool(clause.verbs & _GRAVE)
    return agreed


def _picked(proposal: str, words: list[Word]) -> str:
    """By its number or letter, or as `the latter`."""
    if len(words) > SHORT or any(word.senses & {*NEGATIONS, "weaken"} for word in words):
        return ""
    starts = list(_OPTION.finditer(proposal))
    ends = [*(start.start() for start in starts[1:]), len(proposal)]
    options = {
        start[1].lower(): proposal[start.end() : end].partition("\n\n")[0]
        for start, end in zip(starts, ends, strict=False)
    }
    chosen = {word.tokens[0] for word in words if len(word.tokens) == 1}
    chosen -= {"a", "e"} if len(words) > 2 and "option" not in chosen else set[str]()
    if (words[0].senses or words[0].tokens[0] in options) and chosen & options.keys():
        return "\n".join(options[key] for key in sorted(chosen & options.keys()))
    ordinals = [
        n for n, sense in enumerate(("first", "second")) for w in words if sense in w.senses
    ]
    if len(ordinals) != 1 or any(verbs_of(word) - {"follow", "run"} for word in words):
        return ""
    choices = (_OR.split(each.text, 1) for each in sentences(proposal))
    ways = list(options.values()) or next((two for two in reversed([*choices]) if two[1:]), [""])
    return ways[ordinals[0]] if ways[1:] else ""


def refused(proposal: str, reply: str) -> list[Clause]:
    """The last question, as a prohibition."""
    words = words_of(reply[:200]) if proposal else []
    if not words or "no" not in words[0].senses or (words[1:] and not words[1].senses):
        return []
    last = [each.text for each in sentences(proposal[-MAX_PROPOSAL:])][-3:]
    asked = max((n for n, text in enumerate(last) if text.endswith(_QUESTION_MARK)), default=None)
    if asked is None or ("dont" in words[0].senses and len(words) > 2 and words[1].tokens):
        return []
    said = clauses("\n".join(last[: asked + 1]), offered=True)
    question = [clause for clause in said if clause.sentence.text == last[asked]]
    # `Shall I go on?` is about the sentence before it.
    meant = question if any(clause.verbs for clause in question) else said
    meant = [clause for clause in meant if clause.stance == "asks" and clause.verbs]
    for clause in meant:
        clause.stance = "forbids"
    return [] if any("or" in clause.senses for clause in question) else meant


def through_tool(call: ToolCall) -> Iterator[tuple[str, str]]:
    """Proposals and replies that went through one of the harness's own tools."""
    if not call.result:
        return
    text = call.result.text[:MAX_TEXT]
    if call.result.rejected:
        if (said := _FEEDBACK.match(text)) and not said[1].startswith("The user wants to clarify"):
            yield "", said[1]
    elif _PLANS.fullmatch(call.tool) and _APPROVED.match(text):
        plan = text.partition("## Approved Plan")[2] or as_string(_parsed(call.input).get("plan"))
        for start in range(0, len(plan or ""), MAX_PROPOSAL):
            yield (plan or "")[start : start + MAX_PROPOSAL], "yes"
    elif _ASKS.fullmatch(call.tool) and not call.result.failed:
        given = _parsed(call.input)
        questions = as_objects(given.get("questions")) or [given]
        for question, answer in zip(questions, _answers(text), strict=False):
            yield as_string(question.get("question")) or "", answer
            for option in as_objects(question.get("options")):
                if (label := as_string(option.get("label"))) and label in answer:
                    yield as_string(option.get("description")) or "", "yes"


def _answers(text: str) -> list[str]:
    if answers := as_object(_parsed(text).get("answers")):
        listed = (as_object(each).get("answers", each) for each in answers.values())
        return ["\n".join(map(str, as_list(each) or [each])) for each in listed]
    quoted = text.split('"="')[1:]
    return [_ANSWER_END.split(each, 1)[0] for each in quoted] or [_ANSWERED.sub("", text)]


def _parsed(text: str) -> dict[str, object]:
    try:
        return as_object(json.loads(text))
    except (ValueError, RecursionError):
        return {}
