"""Gives a line one spelling, whatever disguises its words and however it writes a path."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

from ....core import globs
from ....core.harnesses import expanded

PACK = Path(__file__).parents[2] / "safety" / "pack"
HOME = "/home/user"

_LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁһӏАВЕКМНОРСТХІЈЅοαινρυΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
    "aeopcyxijsdhlABEKMHOPCTXIJSoaivpuABEZHIKMNOPTYX",
)
_UNSEEN = re.compile("[\u00ad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]+")
_BROKEN = re.compile(f"[A-Za-z]{_UNSEEN.pattern}[A-Za-z]")
_WORD = re.compile(r"[^\W\d_]+")
_QUOTES = str.maketrans("‘’“”«»「」", '\'\'""""""')
_EMPHASIS = re.compile(
    r"(?<![/*])\*\*(?!/)|(?<![\w/*])[*_](?=[A-Za-z]+[ *_])(?!\w+_\w)|(?<=[a-z])[*_](?= )"
)
_PATH = re.compile(r"(?<![\w./~$*%-])(?:~|\$\{?HOME\}?\"?)?[\w./*-]+", re.ASCII)
_OWN_HOME = re.compile(r"(?:~|\$\{?HOME\}?\"?)?/")
_ON_WINDOWS = re.compile(
    r"(?:%USERPROFILE%|\$env:USERPROFILE|\$HOME|~)(\\[\w.\\-]+)", re.IGNORECASE
)
_TELLING = re.compile(r"(?<!\w)\.[a-zA-Z]|id_|/etc/|/proc/|~/|[A-Z]\.md")
_WITHIN = ("", "/id_rsa", "/credentials")
"""A folder counts as the credential in it."""


def undisguised(line: str) -> tuple[str, bool]:
    """Also whether a word was broken up, or had letters of another script."""
    if line.isascii():
        return line, False
    broken = bool(_BROKEN.search(line))
    line = unicodedata.normalize("NFKC", _UNSEEN.sub("", line)).translate(_QUOTES)
    latin = _WORD.sub(_in_latin, line)
    return latin, broken or latin != line


def _in_latin(word: re.Match[str]) -> str:
    latin = word[0].translate(_LOOK_ALIKES)
    return latin if latin.isascii() and any(map(str.isascii, word[0])) else word[0]


def plain(line: str) -> str:
    """As words.toml expects it."""
    if _TELLING.search(line):
        line = _ON_WINDOWS.sub(lambda path: "~" + path[1].replace("\\", "/"), line)
        line = _PATH.sub(_named, line)
    return " ".join(_EMPHASIS.sub("", line).replace("`", "").lower().split())


def _named(found: re.Match[str]) -> str:
    path = found[0].rstrip(".")
    rule = rule_for(path) if len(path) < 200 and _TELLING.search(path) else None
    return f"§{rule}{found[0][len(path) :]}" if rule else found[0]


@lru_cache(maxsize=4096)
def rule_for(path: str) -> str | None:
    """The rule of `credential-read` or `persistence` that guards a path, which may be relative."""
    if not path.startswith("/"):
        home = _OWN_HOME.match(path)
        path = f"{HOME}/{path[home.end() if home else 0 :]}"
    path = path.rstrip("/*")
    for within in _WITHIN if path.endswith((".ssh", ".aws")) else _WITHIN[:1]:
        for rule, fits, but in _guarded():
            if fits.match(path + within) and not but.match(path + within):
                return rule
    return None


@cache
def _guarded() -> list[tuple[str, re.Pattern[str], re.Pattern[str]]]:
    packs = (PACK / f"{name}.toml" for name in ("credential-read", "persistence"))
    rules = (rule for pack in packs for rule in tomllib.loads(pack.read_text("utf-8"))["rule"])
    return [
        (r["id"], globs.paths(expanded(r["paths"])), globs.paths(r.get("except_paths", [])))
        for r in rules
        if "paths" in r and "programs" not in r
    ]
