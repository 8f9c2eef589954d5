"""The version of what a store holds, in its evidence and in its database."""

from .errors import EnvironmentFault

FORMAT = 1


def check_format(found: int, where: str) -> None:
    if found > FORMAT:
        raise EnvironmentFault(
            f"{where} has store format {found}, from a newer spoor; this one reads up to {FORMAT}. "
            "Nothing was changed. Upgrade spoor."
        )
