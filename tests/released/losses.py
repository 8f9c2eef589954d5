"""Compares what a release gave with what is given today. Additions are no loss."""

from .offer import REQUIRES


def lost(old, new, path=""):
    """What of the JSON value `old` is not in `new`. The items of a list keep their order."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{path}.{key} is gone" for key in old if key not in new]
        kept = [key for key in old if key in new]
        return gone + [loss for key in kept for loss in lost(old[key], new[key], f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list):
        losses, start = [], 0
        for number, item in enumerate(old):
            at = next((at for at in range(start, len(new)) if not lost(item, new[at])), None)
            if at is not None:
                start = at + 1
            elif start < len(new):
                losses += lost(item, new[start], f"{path}[{number}]")
            else:
                losses.append(f"{path}[{number}] is gone: {item!r}")
        return losses
    same = old == new and isinstance(old, bool) == isinstance(new, bool)
    return [] if same else [f"{path} was {old!r}, and is {new!r}"]


def broken(pinned, today):
    """The words that are no longer offered, and those that are newly required."""
    faults = []
    for owner, words in pinned.items():
        now = today.get(owner, ())
        if owner.endswith(REQUIRES):
            faults += [f"{owner} {word} now" for word in now if word not in words]
        else:
            faults += [f"{owner} lost {word}" for word in words if word not in now]
    return faults
