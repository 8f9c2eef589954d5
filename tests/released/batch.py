"""Gives many commands to the spoor of some environment in one process, to import it only once."""

import contextlib
import io
import json
import os
import shlex
import subprocess
import sys
from importlib.metadata import distribution
from typing import NamedTuple


class Done(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def answer(self):
        """Status 1 is a gate that failed, which has an answer too."""
        assert self.status in (0, 1), self.stderr
        return json.loads(self.stdout)


def batch(python, commands, env, *, check=True):
    """What came of each command. In `env`, None unsets a variable."""
    variables = {name: str(value) for name, value in (os.environ | env).items() if value}
    child = subprocess.run(
        [python, "-P", __file__],
        input=json.dumps(commands),
        env=variables,
        capture_output=True,
        text=True,
        timeout=1200,
    )
    assert child.returncode == 0, child.stderr
    done = {line: Done(*row) for line, row in zip(commands, json.loads(child.stdout), strict=True)}
    for line, each in done.items() if check else ():
        assert each.status in (0, int(line.startswith("check "))), f"spoor {line}: {each}"
    return done


def _run(main, line):
    sys.argv = ["spoor", *shlex.split(line)]
    stdout, stderr, status = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    return status, stdout.getvalue(), stderr.getvalue()


if __name__ == "__main__":
    spoor = distribution("agentspoor").entry_points["spoor"].load()
    json.dump([_run(spoor, line) for line in json.load(sys.stdin)], sys.stdout)
