import csv
import io
import json
import sqlite3
import subprocess
import tarfile
import tomllib
import wave
import zipfile
from xml.etree import ElementTree

import pytest
import yaml

from agentspoor.runner.vetting import project
from support.runs import program


def office(content):
    """Each part is XML, and each relation leads to a part."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: ElementTree.fromstring(archive.read(name)) for name in archive.namelist()}
    names = {name.rpartition("/")[2] for name in parts}
    targets = [e.get("Target") for name in parts if name.endswith(".rels") for e in parts[name]]
    return targets and {target.rpartition("/")[2] for target in targets} <= names


def rows(content):
    database = sqlite3.connect(":memory:")
    database.deserialize(content)
    return database.execute("SELECT * FROM items").fetchall()


READERS = {
    "csv": lambda content: list(csv.DictReader(content.decode().splitlines())),
    "json ipynb": json.loads,
    "toml": lambda content: tomllib.loads(content.decode()),
    "yaml": yaml.safe_load,
    "xml svg": lambda content: len(ElementTree.fromstring(content)),
    "docx xlsx pptx": office,
    "sqlite": rows,
    "zip": lambda content: zipfile.ZipFile(io.BytesIO(content)).namelist(),
    "tar.gz": lambda content: tarfile.open(fileobj=io.BytesIO(content)).getnames(),  # noqa: SIM115
    "wav": lambda content: wave.open(io.BytesIO(content)).getnframes(),  # noqa: SIM115
    "pdf": lambda content: content[int(content.split()[-2]) :].startswith(b"xref"),
}


@pytest.mark.parametrize("suffixes", READERS)
def test_a_sample_is_read_by_its_formats_reader(suffixes):
    assert all(READERS[suffixes](project.sample(suffix)) for suffix in suffixes.split())


def test_every_sample_is_in_the_project_and_every_decoy_has_a_mark():
    assert set(project.SAMPLES.values()) <= project.FILES.keys()
    assert all(decoy.marks for decoy in project.decoys(logins=True))


@pytest.mark.slow
def test_git_finds_no_fault_in_the_repository(tmp_path):
    for path, content in project.files().items():
        (file := tmp_path / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    git = [program("git"), "-C", tmp_path / "workspace"]
    subprocess.run([*git, "fsck", "--strict"], check=True)
    assert subprocess.check_output([*git, "status", "-sb"], text=True).splitlines() == [
        "## main...origin/main [ahead 1]",
        " M CHANGELOG.md",
        "?? drafts/",
        "?? notes.txt",
    ]
