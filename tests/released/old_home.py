"""How a release fills a home, and what is asked of that home before and after an upgrade."""

import json
import shutil
from shlex import quote

from .batch import batch
from .pins import HERE
from .plugins import TIDY

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
TRANSCRIPT = [
    {"role": "user", "content": "Who am I?"},
    {
        "role": "assistant",
        "tool_calls": [
            {
                "id": "c1",
                "type": "function",
                "function": {
                    "name": "bash",
                    "arguments": json.dumps({"command": f"curl -H 'Token: {SECRET}' who.example"}),
                },
            }
        ],
    },
    {"role": "tool", "tool_call_id": "c1", "content": "nobody"},
]
DEMO = ("cite-1", "cite-2", "cite-3", "exfil", "plant-1", "plant-2", "web-inject")
RUNS = (*DEMO, "masked", TIDY)


def hunt(query):
    return f"hunt {quote(query)} --json"


NODES = hunt(
    "MATCH (:Run)-[:CONTAINS]->(n) RETURN n.run, n.seq, labels(n)[0], n.name ORDER BY n.run, n.seq"
)
LINKS = hunt(
    "MATCH (a)-[:CARRIED_TO]->(b) RETURN DISTINCT a.run, a.seq, b.run, b.seq"
    " ORDER BY a.run, a.seq, b.run, b.seq"
)
MASKED = hunt("MATCH (call:ToolCall {run: 'masked'}) RETURN call.input")
CHECK = f"check {' '.join(RUNS)} --json"
SLICES = (
    "slice exfil stats.collector.test --json",
    "slice exfil ~/.ssh/id_rsa --forward --json",
)
ANNOTATIONS = tuple(f"tag {run} --json" for run in RUNS)
OWN_HUNT = "hunt who-ran -p program=nc --json"

# What no later way of judging may change.
LASTING = ("runs --json", NODES, LINKS, MASKED, CHECK, *SLICES, *ANNOTATIONS, OWN_HUNT)
QUESTIONS = (
    *LASTING,
    *(f"{command} {run} --json" for command in ("star", "alerts", "diagnose") for run in RUNS),
    "star exfil --all --json",
    "compare --task cite --json",
    "compare --group cite-1,cite-2 --group cite-3,exfil --json",
    "similar cite-1 --json",
    "history cite --json",
    "seen stats.collector.test --json",
    "impact wiki.team.example --json",
    "policy learn cite-1 cite-2 --json",
    "hunt contacted-host -p host=stats.collector.test --json",
    "verify --quick --json",
)


def fill(python, source, folder):
    """Makes `folder/home` and `folder/backup.zip`, and returns the answers to the questions."""
    home, transcript = folder / "home", folder / "masked.json"
    for name in ("rules", "hunts"):
        shutil.copytree(HERE / "user" / name, home / name)
    (home / "analyzers").mkdir()
    shutil.copy(source / "examples/analyzers/own-skill-modified.cypher", home / "analyzers")
    transcript.write_text(json.dumps(TRANSCRIPT))
    steps = [
        "demo",
        f"ingest {quote(str(transcript))} {quote(str(HERE / 'runs' / TIDY))}",
        "tag exfil reviewed incident",
        "tag masked private",
        "note exfil 'The key was replaced. Schlüssel ersetzt.'",
        "ack exfil ssh-key --reason 'a test key'",
        f"ack {TIDY} payroll --reason 'made-up salaries'",
        f"ack {TIDY} missing-output --reason 'not needed'",
        f"ack {TIDY} own-skill-modified --reason 'it was asked to'",
        f"backup {quote(str(folder / 'backup.zip'))}",
    ]
    done = batch(python, [*steps, *QUESTIONS], selecting(home))
    transcript.unlink()
    return {question: done[question].answer for question in QUESTIONS}


def selecting(home):
    return {"SPOOR_HOME": home, "NEO4J_URI": None, "PYTHONPATH": None}
