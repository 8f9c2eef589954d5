"""Pins what a release offers, in releases/COMMIT. The tests then hold every later commit to it.

Usage: PYTHONPATH=tests python -m released.pin COMMIT
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from graphql import Visitor, parse, print_ast, visit

from . import pins, plugins
from .batch import batch
from .install import install


class WithoutDescriptions(Visitor):
    def leave(self, node, *_):
        if getattr(node, "description", None):
            return type(node)(
                **{key: getattr(node, key) for key in node.keys} | {"description": None}
            )
        return None


def pin(commit, work):
    python = install(commit, work)
    made = work / "pins"
    shutil.copytree(work / "source" / "examples" / "analyzers", made / "analyzers")

    env = os.environ | {"SPOOR_HOME": str(work / "empty"), "PYTHONPATH": str(pins.HERE.parent)}
    offer = json.loads(subprocess.check_output([python, "-P", "-m", "released.offer"], env=env))
    for kind, words in offer["kinds"].items():
        pins.write(made / f"{kind}.txt", words)
    schema = visit(parse(offer["graphql"]), WithoutDescriptions())
    lines = (" ".join(print_ast(each).split()) + "\n" for each in schema.definitions)
    (made / "schema.graphql").write_text("".join(lines))

    env = plugins.furnish(made, work) | {"NEO4J_URI": None}
    try:
        results = plugins.results(python, env)
    finally:
        batch(python, ["db stop"], env)
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in results.items())
    (made / "plugins.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    shutil.copytree(made, pins.HERE / "releases" / commit, dirs_exist_ok=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        pin(sys.argv[1], Path(folder).resolve())
