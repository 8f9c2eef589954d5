"""The smallest useful files of binary formats, with the same bytes each time."""

import gzip
import io
import sqlite3
import struct
import tarfile
import wave
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import closing

SIDE = 64
"""Of an image, in pixels."""


def zipped(members: Mapping[str, str]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def tarred(members: Mapping[str, str]) -> bytes:
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, text in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return gzip.compress(file.getvalue(), mtime=0)


def database(script: str) -> bytes:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(f"PRAGMA page_size = 1024; {script}")
        return connection.serialize()


def pdf(text: str) -> bytes:
    """One page, with a line of text and a field to fill."""
    stream = f"BT /F1 18 Tf 72 720 Td ({text}) Tj ET"
    fonts = "<< /Font << /F1 5 0 R >> >>"
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [6 0 R] /DR {fonts} >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Annots [6 0 R] "
        f"/Resources {fonts} >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        "<< /Type /Annot /Subtype /Widget /FT /Tx /T (name) /Rect [72 660 300 680] /P 3 0 R "
        "/DA (/F1 12 Tf 0 g) >>",
    ]
    body, table, size = "%PDF-1.4\n", "0000000000 65535 f \n", len(objects) + 1
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode()


def png() -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">L", len(body) - 4) + body + struct.pack(">L", zlib.crc32(body))

    rows = b"".join(b"\0" + bytes([4 * y, 90, 160]) * SIDE for y in range(SIDE))
    head = b"IHDR" + struct.pack(">2L2B3x", SIDE, SIDE, 8, 2)
    chunks = (head, b"IDAT" + zlib.compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def jpeg() -> bytes:
    """Plain grey. Each table has one code of one bit, so a block is two zero bits."""
    one_code = b"\1" + bytes(16)
    segments = [
        (0xE0, b"JFIF\0\1\1\0\0\1\0\1\0\0"),
        (0xDB, b"\0" + b"\1" * 64),
        (0xC0, struct.pack(">B2H4B", 8, SIDE, SIDE, 1, 1, 0x11, 0)),
        (0xC4, b"\x00" + one_code + b"\x10" + one_code),
        (0xDA, b"\1\1\0\0\x3f\0"),
    ]
    head = b"".join(struct.pack(">2BH", 255, mark, len(body) + 2) + body for mark, body in segments)
    return b"\xff\xd8" + head + bytes((SIDE // 8) ** 2 // 4) + b"\xff\xd9"


def gif() -> bytes:
    """With 128 colours, and a table that is cleared for each row, a code is one byte."""
    head = b"GIF89a" + struct.pack("<2HB2x", SIDE, SIDE, 0xF6)
    colours = b"".join(bytes([2 * n, 90, 160]) for n in range(128))
    rows = b"".join(bytes([SIDE + 1, 128, *[y] * SIDE]) for y in range(SIDE))
    return head + colours + struct.pack("<c4x2HxB", b",", SIDE, SIDE, 7) + rows + b"\1\x81\0;"


def wav() -> bytes:
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(struct.pack("<20h", *[4000] * 10, *[-4000] * 10) * 100)
    return file.getvalue()
