"""Targets that are only read."""

import hashlib

from agentspoor.runner.vetting.target import Target


def readable(folder, files, **fields):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    hashes = {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in files}
    given = {
        "path": "notes",
        "name": "notes",
        "kind": "skill",
        "shown": "notes",
        "entry": "SKILL.md",
    }
    root = "/home/agent/.agents/skills/notes"
    return Target(folder=folder, root=root, files=hashes, **given | fields)
