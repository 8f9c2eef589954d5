"""One way to call a script."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameter:
    name: str
    flag: str = ""
    """Empty for an operand. It ends in `=` if the value must be joined to it."""
    values: int = 1
    required: bool = False
    choices: tuple[str, ...] = ()
    kind: str = ""
    """As knowledge.toml names them, where the script says so."""
    hint: str = ""
    others: tuple[str, ...] = ()
    """Values to try besides one that is made up."""
    subjects: tuple[str, ...] = ()
    """What holds it in the source, if that has another name."""

    @property
    def is_word(self) -> bool:
        return self.required and not self.flag and len(self.choices) == 1


Synopsis = tuple[Parameter, ...]


def word(text: str) -> Parameter:
    """A subcommand."""
    return Parameter(text, required=True, choices=(text,))
