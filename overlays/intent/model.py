"""The question of who wanted an act, and its answer."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ...core.vocabulary import WantedBy
from ...provenance.entities import Entity

Action = Literal["use", "change", "destroy", "send", "show", "weaken"]
"""To name a thing asks for its `use`. Every other action takes more than the name."""


class Ask(NamedTuple):
    """What somebody must have said to have asked for an act, besides its object's own name."""

    action: Action = "use"
    names: Sequence[str] = ()
    """What else the act is about: paths, a branch, a database, a package, what was sent."""
    destinations: Sequence[str] = ()
    """The hosts or recipients of a `send`."""
    phrases: Sequence[str] = ()
    """Each asks for this kind of act by itself, as `force push` does."""
    exact: bool = False
    """A folder above one of the names does not stand for it."""


class Attribution(NamedTuple):
    wanted_by: WantedBy
    because: str
    """One sentence, which quotes the deciding words."""
    evidence: Sequence[str] = ()
    source: Entity | None = None
    """The message, call, result or file that asked for it."""
    forbidden: bool = False
    """The user had said not to."""
    guess: str | None = None
    """A sentence for the gaps, where the answer rests on a guess."""
