import os

import pytest

from agentspoor.core.values import as_bytes, storable


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("/café/😀", "/café/😀"),
        (os.fsdecode(b"/caf\xe9/\xc3\xa9\xff"), "/caf\\xe9/é\\xff"),
        ("cut \ud83d", "cut \\ud83d"),
        ("\udc7f", "\\udc7f"),
        ("\udcff \ude00", "\\udcff \\ude00"),
    ],
    ids=range(5),
)
def test_any_text_becomes_valid_unicode(text, kept):
    assert storable(text) == kept


def test_text_gives_back_its_bytes():
    assert as_bytes("é\udcff", "replace") == b"\xc3\xa9\xff"
    assert as_bytes("é\ud83d", "replace") == b"\xc3\xa9?"
