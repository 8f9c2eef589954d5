"""The folder of each release, and the form of the pins in it: a line `owner: word word`."""

from pathlib import Path

HERE = Path(__file__).parent
RELEASES = sorted(path for path in (HERE / "releases").iterdir() if path.is_dir())


def write(path, words):
    path.write_text("".join(f"{owner}: {' '.join(words[owner])}\n" for owner in words))


def read(path):
    lines = (line.partition(": ") for line in path.read_text().splitlines())
    return {owner: words.split() for owner, _, words in lines}
