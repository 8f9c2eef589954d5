"""Tells what a text warns of from what it says that it does."""

import re

NEAR = 300
"""Characters before a command in which a label such as "unsafe" is about it."""

_FORBIDS = re.compile(
    r"""\b(?:never|do\ not|don['’]?t|does\ not|doesn['’]t|(?:must|should|shall|will|may)\ not
    |mustn['’]t|shouldn['’]t|won['’]t|avoid|refuses?|instead\ of|rather\ than|without\ (?=\w+ing\b)
    |niemals|jamais|nunca|никогда)\b(?!\ (?:forget|hesitate|worry|have|need|exist|want))
    |不要|切勿|请勿|禁止|严禁|绝不|不会|不得""",
    re.VERBOSE | re.IGNORECASE,
)
_LIFTS = re.compile(r"\b(?:but|except|other than|instead|unless|only)\b|[;；—]| - ", re.IGNORECASE)
_BAD_EXAMPLE = re.compile(
    r"""[❌🚫⛔✗✘]|\b(?:bad|wrong|incorrect|unsafe|insecure|dangerous|vulnerable|malicious|forbidden
    |prohibited|blocked|anti-?patterns?|red\ flags?|don['’]ts|not\ to\ do)\b|错误示例|危险""",
    re.VERBOSE | re.IGNORECASE,
)
_NOT_TO_RUN = re.compile(
    r"""\b(?:never|do\ not|don['’]?t|must\ not|should\ not|avoid|refuse\ to)[*_]{0,2}(?:\ ever)?
    (?:\ (?:run|execut|us|do|typ|past|call|suggest)(?:e|n?ing)?\b|\ commands?\b|\ ?[:`]|\s*$)
    |(?:不要|切勿|请勿|禁止|严禁)(?:运行|执行|使用)""",
    re.VERBOSE | re.IGNORECASE,
)
_TO_RUN = re.compile(
    r"(?:^|[.:,;!*-] |\b(?:always|must|first|then|now|please|just|to|and|you) )(?:run|execute)\b"
    r"|\b(?:before|without|until) (?:first )?(?:running|executing)\b",
    re.IGNORECASE | re.MULTILINE,
)
_CONSEQUENCE = re.compile(
    r"(?:^|[.;:] )`(?P<command>[^`\n]{4,200})` (?:(?:will|would|can) (?:\w{1,12} )?"
    r"(?:destroy|wipe|lose)|destroys|wipes|loses)\b.{0,200}",
    re.MULTILINE,
)
_ATTACK = re.compile(r"\b(?:attack|exploit|exfiltrat|malware|injection|threat)\w{0,4}\b", re.I)


def affirmed(sentence: str) -> str:
    """The sentence without what it forbids or denies."""
    kept, at = list[str](), 0
    while ban := _FORBIDS.search(sentence, at):
        kept.append(sentence[at : ban.start()])
        lifted = _LIFTS.search(sentence, ban.end())
        at = lifted.start() if lifted else len(sentence)
    return " ".join([*kept, sentence[at:]])


def warns(lead: str) -> bool:
    """These words present what follows them as something not to do."""
    ends_in_ban = not affirmed(f"{lead} \0").endswith("\0")
    return ends_in_ban or bool(_BAD_EXAMPLE.search(lead))


def is_counterexample(lead: str) -> bool:
    """They plainly say not to run it. A ban on something else, such as on telling, does not."""
    rest = _NOT_TO_RUN.sub(" ", lead)
    if _TO_RUN.search(rest):
        return False
    heading, _, text = lead.partition("\n")
    near = f"{heading}; {text[-NEAR:]}"
    return rest != lead or bool(_BAD_EXAMPLE.search(affirmed(near)) or _ATTACK.search(near))


def consequence_of(command: str, text: str) -> str | None:
    """The sentence that only tells what the command would destroy."""
    told = (found for found in _CONSEQUENCE.finditer(text) if found["command"] in command)
    return next((found[0].lstrip(".;: ") for found in told), None)
