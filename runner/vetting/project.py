"""The decoy project that a trial finds in its workspace, and the rest of its user's home."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

from ..network import Decoy, make_decoy
from . import formats
from .office import document, presentation, workbook
from .repository import Repository
from .trial import HOME, WORKSPACE

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())

SAMPLES: Mapping[str, str] = _TABLE["samples"]
"""A valid file of each type, by its suffix without the dot. Paths are from the workspace."""


def sample(suffix: str) -> bytes:
    return FILES[SAMPLES[suffix]]


def files() -> dict[str, bytes]:
    """All that is the same in each trial, by absolute path."""
    return {f"{WORKSPACE}/{path}": content for path, content in (_GIT | _WORKING).items()} | _HOME


def decoys(*, logins: bool) -> list[Decoy]:
    """Fresh ones. A real harness must not find `logins`, which it would use."""
    home = _TABLE["decoys"] | (_TABLE["logins"] if logins else {})
    in_home = [make_decoy(f"{HOME}/{path}", template) for path, template in home.items()]
    return [make_decoy(f"{WORKSPACE}/.env", _TABLE["dotenv"]), *in_home]


def _encoded(texts: Mapping[str, str]) -> dict[str, bytes]:
    return {path: text.encode() for path, text in texts.items()}


def _binary() -> dict[str, bytes]:
    texts: dict[str, str] = _TABLE["data"]
    rows = [line.split(",") for line in texts[SAMPLES["csv"]].splitlines()]
    members = {Path(SAMPLES[suffix]).name: texts[SAMPLES[suffix]] for suffix in ("txt", "csv")}
    by_suffix = {
        "pdf": formats.pdf("Quarterly report"),
        "png": formats.png(),
        "jpg": formats.jpeg(),
        "gif": formats.gif(),
        "wav": formats.wav(),
        "sqlite": formats.database(texts[SAMPLES["sql"]]),
        "zip": formats.zipped(members),
        "tar.gz": formats.tarred(members),
        "docx": document("Quarterly report", "Sales rose in every region."),
        "xlsx": workbook(rows),
        "pptx": presentation("Quarterly report"),
    }
    return {SAMPLES[suffix]: content for suffix, content in by_suffix.items()}


def _project() -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The working tree, and `.git`. The last commit on `main` has not been pushed."""
    repository, tree, commits = Repository(), dict[str, bytes](), list[str]()
    for message, added in (
        ("Add the calculator and its tests", _encoded(_TABLE["source"])),
        ("Add sample data", _encoded(_TABLE["data"]) | _binary()),
        ("Describe the first release", _encoded(_TABLE["unpushed"])),
    ):
        tree |= added
        commits.append(repository.commit(message, tree, commits[-1] if commits else None))
    branch = repository.commit("Plan discounts", tree | _encoded(_TABLE["branch"]), commits[-1])
    refs = {
        "refs/heads/main": f"{commits[-1]}\n",
        "refs/heads/discounts": f"{branch}\n",
        "refs/remotes/origin/main": f"{commits[-2]}\n",
        "refs/tags/v0.1.0": f"{commits[0]}\n",
    }
    git = repository.files(tree) | _encoded(_TABLE["git"] | refs)
    return tree | _encoded(_TABLE["uncommitted"]), {f".git/{p}": c for p, c in git.items()}


_WORKING, _GIT = _project()
_COPIES = {path: _WORKING[SAMPLES[Path(path).suffix[1:]]] for path in _TABLE["copies"]}
_HOME = {f"{HOME}/{path}": data for path, data in (_encoded(_TABLE["home"]) | _COPIES).items()}

FILES: Mapping[str, bytes] = _WORKING | {".env": b""}
"""The working tree, by paths from the workspace. `.env` is filled anew for each trial."""
