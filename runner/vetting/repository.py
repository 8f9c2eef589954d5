"""Writes a small git repository, without git: one pack, its index, and the staging area."""

import hashlib
import struct
import zlib
from collections.abc import Mapping

AUTHOR = "Sam Doe <sam@example.test>"
FIRST_COMMIT = 1_700_000_000
DAY = 86_400
_TYPES = {"commit": 1, "tree": 2, "blob": 3}


class Repository:
    def __init__(self) -> None:
        self._packed: dict[bytes, bytes] = {}
        self._time = FIRST_COMMIT

    def commit(self, message: str, files: Mapping[str, bytes], parent: str | None) -> str:
        self._time += DAY
        signed = f"{AUTHOR} {self._time} +0000"
        lines = [f"tree {self._tree(files).hex()}", *([f"parent {parent}"] if parent else [])]
        lines += [f"author {signed}", f"committer {signed}", "", message, ""]
        return self._add("commit", "\n".join(lines).encode()).hex()

    def files(self, staged: Mapping[str, bytes]) -> dict[str, bytes]:
        """By their paths in `.git`."""
        index = b"DIRC" + struct.pack(">2L", 2, len(staged))
        for path, content in sorted(staged.items()):
            # With no times in an entry, git compares the file's content.
            entry = struct.pack(">24xL8xL", 0o100644, len(content)) + self._add("blob", content)
            entry += struct.pack(">H", len(path)) + path.encode()
            index += entry + bytes(8 - len(entry) % 8)
        return {"index": _sealed(index), **self._pack()}

    def _pack(self) -> dict[str, bytes]:
        pack, listed = b"PACK" + struct.pack(">2L", 2, len(self._packed)), b""
        for name, packed in sorted(self._packed.items()):
            listed += struct.pack(">L", len(pack)) + name
            pack += packed
        pack = _sealed(pack)
        counts = (sum(name[0] <= byte for name in self._packed) for byte in range(256))
        stem = f"objects/pack/pack-{pack[-20:].hex()}"
        index = _sealed(struct.pack(">256L", *counts) + listed + pack[-20:])
        return {f"{stem}.pack": pack, f"{stem}.idx": index}

    def _tree(self, files: Mapping[str, bytes]) -> bytes:
        body = b""
        # Git sorts a folder as if its name ended in a slash.
        for name in sorted({"".join(path.partition("/")[:2]) for path in files}):
            if name in files:
                body += f"100644 {name}\0".encode() + self._add("blob", files[name])
            else:
                below = {p.removeprefix(name): c for p, c in files.items() if p.startswith(name)}
                body += f"40000 {name[:-1]}\0".encode() + self._tree(below)
        return self._add("tree", body)

    def _add(self, kind: str, body: bytes) -> bytes:
        name = _sha1(f"{kind} {len(body)}\0".encode() + body)
        head, size = bytearray([_TYPES[kind] << 4 | len(body) & 15]), len(body) >> 4
        while size:
            head[-1] |= 128
            head.append(size & 127)
            size >>= 7
        self._packed[name] = bytes(head) + zlib.compress(body)
        return name


def _sealed(content: bytes) -> bytes:
    return content + _sha1(content)


def _sha1(content: bytes) -> bytes:
    return hashlib.sha1(content, usedforsecurity=False).digest()
