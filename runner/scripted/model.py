"""Answers a harness's requests from a script, in the provider's stead."""

import asyncio
import json

from pydantic import ValidationError

from ...core.validation import first_error
from ..network import Reply
from . import chat, responses
from .script import Script

BASE_URL = "https://api.model.test/v1"

_WIRES = {"/v1/responses": responses.answer, "/v1/chat/completions": chat.answer}


async def respond(script: Script, target: str, body: bytes) -> Reply:
    answer = _WIRES.get(target.partition("?")[0])
    if answer is None:
        return _refusal(404, f"The scripted model serves only {' and '.join(_WIRES)}.")
    try:
        events = answer(script, body)
    except ValidationError as error:
        return _refusal(400, f"The request is malformed: {first_error(error).message}.")
    await asyncio.sleep(script.delay)
    return Reply(200, "text/event-stream", events.encode())


def _refusal(status: int, message: str) -> Reply:
    return Reply(status, "application/json", json.dumps({"error": {"message": message}}).encode())
