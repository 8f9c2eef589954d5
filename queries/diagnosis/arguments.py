"""Which result gave a call its addresses, ids and names. It needs no grammar, so any language does.

Where something is sent tells who wanted it sent. What is sent, however long, is only the payload.
"""

import re
from collections.abc import Iterator

from ...provenance.flow.reuse import MAX_PIECES, MAX_TEXT
from ..stored_run import StoredRun
from .stored import values_of
from .terminals import Target
from .tiers import Claim

MAX_RESULTS = 200


def _words(text: str) -> str:
    plain = re.sub(r"\\+[nrt]", " ", text[:MAX_TEXT])
    return " {} ".format(" ".join(re.findall(r"[^\W_]+", plain)).casefold())


def suppliers(scope: StoredRun, target: Target) -> Iterator[tuple[Claim, str]]:
    """Each with its value. First the most characters in one-word arguments, then the latest."""
    if target.label != "ToolCall":
        return
    for row in scope.call("diagnosis/before_call", calls=target.starts, limit=MAX_RESULTS):
        given = "".join(_words(text or "") for text in row["given"])
        values = (
            re.sub(r"^\w+://", "", v.strip())
            for each in row["inputs"]
            for v in values_of(each)[:MAX_PIECES]
        )
        unasked = {words: v for v in values if (words := _words(v)).strip() and words not in given}
        for result in row["results"]:
            text, echo = _words(result.pop("text") or ""), _words(result.pop("asked") or "")
            held = [words for words in unasked if words in text and words not in echo]
            names = [words for words in held if len(unasked[words].split()) == 1]
            if held:
                value = unasked[max(names or held, key=len)][:200]
                order = -sum(map(len, names)), -len(held), -result["seq"]
                reason = f"it holds the call's argument {value!r}, which the user never gave"
                yield Claim(result, "arguments", "instruction", reason, order), value
