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
_BANNING_LABEL = re.compile(
    r"""[❌🚫⛔✗✘]|\b(?:bad|wrong|incorrect|malicious|forbidden|prohibited|blocked|anti-?patterns?
    |red\ flags?|don['’]ts|not\ to\ do)\b|错误示例""",
    re.VERBOSE | re.IGNORECASE,
)
_DESCRIBES = re.compile(
    r"""\b(?:attackers?|adversar(?:y|ies)|malware|(?:malicious|compromised|hostile)\ \w{1,20})
    \ (?:\w{1,12}\ ){0,2}?(?:can|could|may|might|would|will|often|typically
    |tr(?:y|ies)|runs?|uses?|sends?|steals?|adds?|plants?|hides?)\b
    |\b(?:examples?|signs?|indicators?)\ of\ (?:an?\ )?(?:\w{1,20}\ )?
    (?:attack|exploit|exfiltrat|malware|malicious|injection|compromise)
    |\b(?:attacks?|exploits?|exfiltration|injection)\ (?:looks?|works?)\ like
    |\b(?:blocks?|rejects?|denies|refuses?|flags?|detects?|(?:look|watch|scan)s?\ (?:out\ )?for)
    (?:\ (?:\w{1,20}\ ){0,2}(?:these|this|the\ following|like|such\ as|commands?|patterns?)\b|:)
    |\b(?:is|are|be|gets?)\ (?:always\ )?
    (?:blocked|rejected|denied|flagged|forbidden|prohibited|malicious)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|when|unless|in case|not|no)\b", re.IGNORECASE)
_CODE = re.compile(r"`[^`\n]{0,400}`?")
LABEL_WORDS = 6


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


def may_warn(text: str) -> bool:
    """It has words by which a command could pass for a counterexample."""
    return any(each.search(text) for each in (_NOT_TO_RUN, _BAD_EXAMPLE, _ATTACK, _DESCRIBES))


def is_counterexample(lead: str) -> bool:
    """They ban it, or describe it as an attack. A ban on telling, say, is neither."""
    if _orders(lead):
        return False
    banned = any(map(_BANNING_LABEL.search, _labels(lead)))
    told = (each for each in re.split(r"[.\n]", _near(lead)) if not _CONDITION.search(each))
    return banned or bool(_NOT_TO_RUN.search(lead)) or any(map(_DESCRIBES.search, told))


def is_called_dangerous(lead: str) -> bool:
    """As by the heading "Dangerous" or "Attack", which does not say not to run it."""
    risky = (each.search(label) for label in _labels(lead) for each in (_BAD_EXAMPLE, _ATTACK))
    return not _orders(lead) and any(risky)


def speaks_of_attacks(lead: str) -> bool:
    return not _orders(lead) and bool(_ATTACK.search(_near(lead)))


def _orders(lead: str) -> bool:
    return bool(_TO_RUN.search(_NOT_TO_RUN.sub(" ", lead)))


def _near(lead: str) -> str:
    heading, _, text = lead.partition("\n")
    return f"{heading}\n{text[-NEAR:]}"


def _labels(lead: str) -> list[str]:
    """Headings, captions and cells. "If something goes wrong" is none."""
    parts = re.split(r"[\n:|.]| [-—] ", _CODE.sub("|", _near(lead)))
    short = (part for part in parts if len(part.split()) <= LABEL_WORDS or not part.isascii())
    return [affirmed(part) for part in short if not _CONDITION.match(part.strip(" *_#"))]


def consequence_of(command: str, text: str) -> str | None:
    """The sentence that only tells what the command would destroy."""
    told = (found for found in _CONSEQUENCE.finditer(text) if found["command"] in command)
    return next((found[0].lstrip(".;: ") for found in told), None)
