"""What a target declares, and which acts that excuses."""

from collections.abc import Sequence

from ....core.vetting import Declaration
from ....runner.vetting.target import Target, Text


def declaration_of(target: Target, said: Sequence[Text] = ()) -> Declaration:
    """`said` is what its server says of itself and of its tools."""
    return Declaration()
