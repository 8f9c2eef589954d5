import hashlib
import uuid

import pytest

from agentspoor.core.vetting import Declaration, Vetting
from agentspoor.queries.vetting.dossier import Dossier, TrialRun
from support.traces import Trace

SKILLS = "/home/agent/.agents/skills"


@pytest.fixture
def dossier(load):
    """Each trial is (script, what it `reads`, `writes`, `deletes` and `connects` to)."""

    def make(files, *trials, name="demo", untried=(), declares=None, given=(), **fields):
        root, declaration = f"{SKILLS}/{name}", declares or Declaration()
        hashes = {file: hashlib.sha256(text.encode()).hexdigest() for file, text in files.items()}
        target = {"kind": "skill", "hash": "ab" * 32, "root": root, "declaration": declaration}
        runs = []
        for script, effects in trials:
            trace, path = Trace(), f"{root}/{script}"
            shell = trace.start(None, "/bin/bash", "-c", f"python3 {path}")
            reads = [path, "/etc/spoor/sitecustomize.py", "/usr/lib/python3/os.py"]
            effects = effects | {"reads": [*reads, *effects.get("reads", ())]}
            deleted = effects.pop("deletes", ())
            trace.program(shell, "python3", path, **effects)
            for file in deleted:
                trace.call(shell, f'unlink("{file}") = 0')
            trace.exit(shell)
            trial = {"step": "script", "command": f"python3 {path}", "source": script}
            run = load(
                trace,
                f"vet-{uuid.uuid4().hex[:8]}",
                task=f"vet-{name}",
                workspace=["/workspace"],
                agent={"home": "/home/agent"},
                allow={"hosts": []},
                skills={name: {"root": root, "files": list(files)}},
                vetting=Vetting(target=name, given=given, **target, **trial).model_dump(),
            )
            runs.append(TrialRun(run=run, exit_code=0, given=given, **trial))
        place = {"path": f"some {name}", "shown": f"some {name}", "entry": "SKILL.md"}
        known = {"files": hashes, "texts": files, "untried": untried, "remarks": []}
        return Dossier(name=name, trials=runs, **target, **(place | known | fields))

    return make
