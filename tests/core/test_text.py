import gzip

import pytest

from agentspoor.core.errors import InputError
from agentspoor.core.settings import Setting, read_setting
from agentspoor.core.text import as_text, read_text

TEXT = '# für alle\nname = "café"\n'
SAVED = {
    **{name: TEXT.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16")},
    **{name: TEXT.encode(name) for name in ("utf-16-le", "utf-16-be")},
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "gzip": gzip.compress(TEXT.encode("utf-16")),
}


class Named(Setting):
    name: str


@pytest.fixture
def path(tmp_path):
    return tmp_path / "own.toml"


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(path, form):
    path.write_bytes(SAVED[form])
    assert read_text(path) == TEXT
    assert read_setting(path, Named).name == "café"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"a\r\nb\r\ncaf\xe9\r\n", ":3: not UTF-8 text"),
        (gzip.compress(b"name")[:-9], ": the gzip stream is cut short"),
        (gzip.compress(b"x" * (9 << 20)), ": larger than 8 MiB"),
        (None, ": cannot be read: No such file or directory"),
    ],
    ids=["latin-1", "torn", "large", "missing"],
)
def test_an_error_names_the_file(path, content, said):
    if content:
        path.write_bytes(content)
    with pytest.raises(InputError) as caught:
        read_text(path)
    assert str(caught.value) == f"{path}{said}"


def test_the_limit_counts_characters(path):
    path.write_text("ééé", encoding="utf-16")
    assert read_text(path, 3) == "ééé"
    with pytest.raises(InputError, match=r"own\.toml: at most two$"):
        read_text(path, 2, "at most two")


def test_text_that_is_no_file():
    assert [as_text(content, "input") for content in (b"", b"1", SAVED["cr"])] == ["", "1", TEXT]
    with pytest.raises(InputError, match=r"^input:2: not UTF-8 text$"):
        as_text(b"a\n\xff", "input")
