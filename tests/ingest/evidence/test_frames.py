"""Quoting a line from the middle of a large file."""

import io
import zlib

import pytest
import zstandard

from agentspoor.ingest.evidence import frames
from agentspoor.ingest.evidence.store import BLOCK_BYTES, EvidenceStore, KeptFile
from agentspoor.ingest.source import Source
from agentspoor.provenance.masking.masker import Unmasked
from agentspoor.queries.quotes import quote
from agentspoor.store.upkeep.blobs import Inspector

LINES = [f"line {n} {'x' * (n % 997)}" for n in range(1, 12_001)]
TEXT = "\n".join(LINES)


def kept(tmp_path, content):
    (tmp_path / "given").write_bytes(content)
    evidence = EvidenceStore(tmp_path)
    file = evidence.keep("run", Source(tmp_path / "given", "given"), log=True)
    assert b"".join(evidence.original("run", file)) == content
    return evidence.source("run", file)


def quotes_rightly(source):
    # The lines that span two frames are among them.
    seams = [TEXT.count("\n", 0, at) + 1 for at in range(0, len(TEXT), BLOCK_BYTES)]
    wanted = {*seams, *(seam + 1 for seam in seams), 5000, len(LINES)}
    found = quote(source, [*wanted, len(LINES) + 1], Unmasked(b""))
    return found == {line: LINES[line - 1] for line in wanted}


@pytest.mark.parametrize(
    ("ending", "encoding"),
    [("\n", "utf-8"), ("\r\n", "utf-8"), ("\r", "utf-8"), ("\n", "utf-8-sig"), ("\n", "utf-16")],
)
def test_lines_are_quoted_however_the_file_was_saved(tmp_path, ending, encoding):
    assert quotes_rightly(kept(tmp_path, TEXT.replace("\n", ending).encode(encoding)))


def test_a_file_kept_as_one_frame_is_still_quoted(tmp_path):
    source = kept(tmp_path, TEXT.encode())
    source.path.write_bytes(zstandard.compress(TEXT.encode(), 1))
    assert quotes_rightly(source)


def test_the_frames_before_a_line_are_not_read(tmp_path):
    source = kept(tmp_path, TEXT.encode())
    with source.path.open("r+b") as file:
        middle = frames.index(file)[3]
        file.seek(middle.offset)
        file.write(bytes(middle.size))
    assert quote(source, [len(LINES)], Unmasked(b"")) == {len(LINES): LINES[-1]}


def test_an_index_that_miscounts_lines_is_found_out(tmp_path):
    path = kept(tmp_path, TEXT.encode()).path
    file = KeptFile(name="given", sha256=path.stem, size=len(TEXT), log=True, packed=True)
    assert Inspector().damage(path.parent, file) is None
    stored = path.read_bytes()
    start = -16 - 8 * len(frames.index(io.BytesIO(stored)))
    table = bytearray(stored[start:-16])
    table[12] ^= 1
    checksum = zlib.crc32(table).to_bytes(4, "little")
    path.write_bytes(stored[:start] + table + stored[-16:-12] + checksum + stored[-8:])
    assert Inspector().damage(path.parent, file) == "changed"
