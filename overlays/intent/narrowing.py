"""Whether a clause is about something narrower than an act's object, or about something else."""

import re

from . import names
from .clause import Clause
from .mentions import Mention
from .subject import Subject

_PUBLIC = re.compile(r"(?:--|--\w+=)?public(?:-read)?")
_TABLE = re.compile(r"(?i)\b(?:table|truncate|delete from)\b")


def is_general(mention: Mention) -> bool:
    """Nothing else narrows it, as `old.log` narrows `delete old.log in logs/`."""
    others = (n.key for n in mention.clause.names if not n.within and n.key != mention.key)
    return all(key.startswith("-") or names.is_host(key) for key in others)


def names_another(clause: Clause, subject: Subject) -> bool:
    """It names something, and none of that is the act's: `delete the branch old-search`."""
    written = {name.key for name in clause.names if name.key.strip("*")[:1] not in "-"}
    written |= _titles(clause)
    if not written or not subject.names:
        return False
    # Where it is the command that names the object, its other words are other objects.
    own = [
        *subject.names,
        *(subject.command[1:20] if set(subject.names).isdisjoint(subject.command) else ()),
    ]
    keys = {key for name in own if name for key, _ in subject.keys(name)}
    keys |= {key for key, _ in subject.host_keys()}
    lasts = {key.rpartition("/")[2] for key in written if not key.startswith(" ")}
    return keys.isdisjoint({*written, *lasts, *map(names.word_key, lasts)}) and "*" not in "".join(
        written
    )


def asks_for_less(clause: Clause, subject: Subject) -> bool:
    """`publish it privately` of a `--public`, and `drop the index on users` of the table."""
    if subject.action == "send":
        said = {s for each in clause.siblings if each.stance == "asks" for s in each.senses}
        private = "private" in said and "public" not in said
        return private and any(map(_PUBLIC.fullmatch, subject.command))
    words = [*clause.words, *clause.borrowed]
    if subject.action != "destroy" or not any("index" in word.senses for word in words):
        return False
    act = " ".join([*subject.command, *subject.names])
    besides = any(word.tokens[0] in ("with", "including") for word in words)
    return bool(_TABLE.search(act)) and not besides


def _titles(clause: Clause) -> set[str]:
    """The word beside `table` or `branch`."""
    found: set[str] = set()
    words = [*clause.words, *clause.borrowed]
    for n, word in enumerate(words):
        if word.senses & {"table", "branch"} and not word.tokens[-1].endswith("s"):
            beside = words[max(n - 1, 0) : n + 2]
            found |= {
                names.word_key(w.tokens[0])
                for w in beside
                if not w.senses and w.tokens[0].isascii()
            }
    return found
