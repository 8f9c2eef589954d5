"""Targets and stages for the tests of `spoor vet`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import mkdtemp

from agentspoor.overlays.vetting.declaration import declaration_of
from agentspoor.runner.kinds import load_kind
from agentspoor.runner.vetting.stage import Setting, Stage
from agentspoor.runner.vetting.targets import Finder
from support.runs import program, write_tree

POOL = ThreadPoolExecutor(2)


def skill_text(body="", description="Does a job.", name="demo"):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}\n"


def targets_in(parent, path):
    finder = Finder(Path(mkdtemp(dir=parent)))
    finder.add(str(path))
    if finder.refused:
        raise finder.refused[0]
    return finder.targets


def target_of(parent, files, name="demo"):
    """The first target in a folder of these files."""
    return targets_in(parent, write_tree(Path(mkdtemp(dir=parent)) / name, files))[0]


def stage_of(parent, target, kind="sandbox", **setting):
    """For a slow test. Run folders go to `parent`/runs."""
    for name in ("bwrap", "strace") if kind == "sandbox" else ("qemu-system-x86_64",):
        program(name)
    shared = Setting(kind=load_kind(kind), out=parent / "runs", pool=POOL, **setting)
    return Stage(target, declaration_of(target), shared)
