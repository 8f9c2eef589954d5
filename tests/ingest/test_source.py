import bz2
import gzip
import lzma
import random

import pytest
import zstandard

from agentspoor.core.errors import InputError
from agentspoor.ingest import source as limits
from agentspoor.ingest.account import Account
from agentspoor.ingest.source import Source

TEXT = "one\ncafé\u2028\x1d\x0b\rtwo\nthree\n"
LINES = list(enumerate(TEXT.encode().split(b"\n")[:-1], 1))
COMPRESSORS = {
    "gzip": gzip.compress,
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": zstandard.compress,
}


def saved(tmp_path, content):
    (tmp_path / "log").write_bytes(content)
    return Source(tmp_path / "log", "log")


def read(tmp_path, content, **options):
    account = Account("log", "text")
    return list(saved(tmp_path, content).lines(account, **options)), account


@pytest.mark.parametrize(
    "content",
    [
        *(compress(TEXT.encode()) for compress in COMPRESSORS.values()),
        *(c(TEXT.encode()[:6]) + c(TEXT.encode()[6:]) for c in COMPRESSORS.values()),
        zstandard.compress(gzip.compress(TEXT.encode())),
        gzip.compress(TEXT.replace("\n", "\r\n").encode("utf-16")),
        b"\xfe\xff" + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode()[:-1],
    ],
    ids=range(14),
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    lines, account = read(tmp_path, content)
    assert lines == LINES
    assert account.lines == 0
    assert saved(tmp_path, content).head().startswith(b"one")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_no_mark(tmp_path, encoding):
    assert read(tmp_path, "a long line\n".encode(encoding))[0] == [(1, b"a long line")]


def test_carriage_returns_end_lines_where_nothing_else_does(tmp_path):
    assert read(tmp_path, b"a\rb\r")[0] == [(1, b"a"), (2, b"b")]


@pytest.mark.parametrize("size", [2, 99, limits.BLOCK_BYTES - 1, 3 * limits.BLOCK_BYTES])
def test_a_log_may_begin_with_a_hole(tmp_path, size):
    content = bytes(size) + b"abc\n\0b\n"
    assert read(tmp_path, content)[0] == [(1, b"abc"), (2, b"\0b")]
    assert saved(tmp_path, content).head().startswith(b"abc\n")


def test_torn_utf_16_loses_only_its_last_character(tmp_path):
    lines, _ = read(tmp_path, "a\nbc".encode("utf-16")[:-1])
    assert lines == [(1, b"a"), (2, "b\ufffd".encode())]


def test_bytes_that_are_not_utf_8_stay_as_they_are_across_blocks(tmp_path):
    content = b"log\n" + random.Random(1).randbytes(3 * limits.MIB)
    assert b"".join(saved(tmp_path, content).blocks()) == content


def test_a_binary_file_is_only_decompressed(tmp_path):
    content = b"a\0\r\0\xff"
    assert saved(tmp_path, gzip.compress(content)).as_binary().open().read() == content


def test_blank_lines_keep_their_numbers(tmp_path):
    lines, account = read(tmp_path, b"\n a\n \t\r\n\xff\n")
    assert lines == [(2, b" a"), (4, b"\xff")]
    assert account.ignored == {"blank line": 2}


def test_lines_span_blocks(tmp_path):
    lines = [b"a" * (limits.MIB - 1), b"b" * 3 * limits.MIB, b"c"]
    assert read(tmp_path, b"\r\n".join(lines))[0] == list(enumerate(lines, 1))


@pytest.mark.parametrize("method", COMPRESSORS)
def test_a_torn_stream_gives_its_whole_lines_and_is_reported(tmp_path, method):
    noise = random.Random(1)
    whole = [noise.randbytes(50).hex().encode() for _ in range(5000)]
    packed = COMPRESSORS[method](b"\n".join(whole))
    lines, account = read(tmp_path, packed[: len(packed) * 3 // 4])
    assert len(lines) > 2000
    assert [line for _, line in lines] == whole[: len(lines)]
    assert account.problems == [f"log:{len(lines) + 1}: the {method} stream is cut short"]


def test_a_wrong_checksum_is_reported(tmp_path):
    lines, account = read(tmp_path, gzip.compress(TEXT.encode())[:-8] + bytes(8))
    assert lines == LINES
    assert "the gzip stream is damaged" in account.problems[0]


def test_only_a_last_line_without_an_end_is_judged(tmp_path):
    lines, account = read(tmp_path, b"a\nb", is_whole=lambda line: False)
    assert lines == [(1, b"a")]
    assert account.problems == ["log:2: the last line is torn"]


def test_a_line_past_the_limit_is_skipped(tmp_path):
    content = b"a\n" + b"x" * (limits.MAX_LINE_BYTES + 1) + b"\nb\n"
    lines, account = read(tmp_path, zstandard.compress(content, 1))
    assert lines == [(1, b"a"), (3, b"b")]
    assert account.problems == ["log:2: the line is longer than the limit of 64 MiB"]


def test_a_decompression_bomb_is_refused(tmp_path):
    bomb = zstandard.compress(bytes(8 * limits.MIB)) * 1000
    with pytest.raises(InputError, match="log: decompresses to more than the limit of 500 times"):
        read(tmp_path, bomb)


def test_a_file_past_the_limit_is_refused_at_once(tmp_path):
    source = saved(tmp_path, b"a\n")
    with source.path.open("r+b") as file:
        file.truncate(limits.MAX_CONTENT_BYTES + 1)
    with pytest.raises(InputError, match="limit of 32 GiB"):
        source.head()
