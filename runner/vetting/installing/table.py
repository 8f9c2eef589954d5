"""What installing.toml says, and where installed things lie in a trial."""

import tomllib
from pathlib import Path

from ....core.vetting import DEPENDENCIES

TABLE = tomllib.loads(Path(__file__).with_name("installing.toml").read_text("utf-8"))
CODE = tuple(TABLE["scripts"]["code"].split())

INSTALLED = DEPENDENCIES
PYTHON = f"{INSTALLED}/python"
NODE = f"{INSTALLED}/node"
BUILT = f"{INSTALLED}/built"
LAUNCHERS = f"{INSTALLED}/bin"
OWN_METADATA = f"{INSTALLED}/metadata"

WITH_INSTALL = "spoor vet --install {target}"
