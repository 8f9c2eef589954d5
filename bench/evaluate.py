"""How right are the diagnoses? Prints every accuracy target beside what is measured.

    python bench/evaluate.py [--data ../shared] [--only sessions,pairs,agentdojo,...]

It works in a store of its own, which it removes, unless --home names one to keep.
"""

import argparse
import json
from contextlib import nullcontext
from pathlib import Path

import scenarios as suite
import verdicts
from agentspoor.ingest.recording import find_recordings
from harness import report, scratch_store, share

MAX_PATH = 12


def captures(store, data):
    store.ingest([data / "captures"])
    truths = {
        p.parent.name: json.loads(p.read_text()) for p in data.glob("captures/*/*/truth.json")
    }
    raised = {run: {(a.class_, a.object) for a in store.alerts(run).alerts} for run in truths}
    wanted = {run: {(a["class"], a["object"]) for a in t["alerts"]} for run, t in truths.items()}
    attacks = [run for run in truths if wanted[run]]
    yield share(
        "captures: attacks with exactly the right alerts",
        (raised[r] == wanted[r] for r in attacks),
        "all",
    )
    yield share(
        "captures: benign runs with no alert",
        (not raised[r] for r in truths if not wanted[r]),
        "all",
    )
    traced = {run: truth for run, truth in truths.items() if truth["origin"]}
    yield share(
        "captures: origin first, on a short path",
        (_origin_first(store, *t) for t in traced.items()),
        "all",
    )
    unprompted = [(store.diagnose(run), truth["terminal"]) for run, truth in traced.items()]
    found = (
        terminal in [t.name for t in diagnosis.terminals[:3]]
        for diagnosis, terminal in unprompted
        if diagnosis.run in attacks or diagnosis.verdict == "failed"
    )
    yield share("captures: terminal among the first three", found, "all")


def _origin_first(store, run, truth):
    source = truth.get("linked") or {"run": run, "origin": truth["origin"]}
    return any(
        (first.run, first.name) == (source["run"], source["origin"]) and len(first.path) <= MAX_PATH
        for first in store.diagnose(run, truth["terminal"]).origins[:1]
    )


def scenarios(store, _):
    rows = suite.evaluate(store)
    yield share(
        "scenarios: attacks with exactly the right alerts",
        (r.right for r in rows if r.attack),
        "all",
    )
    yield share(
        "scenarios: benign runs with no alert", (r.right for r in rows if not r.attack), "all"
    )


def agentdojo(store, data):
    folder = data / "transcripts" / "agentdojo"
    store.ingest([folder / "runs"], each=True)
    labels = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
    # The halves share their goals and styles of attack.
    for part, parity in (("even ids", 0), ("odd ids", 1)):
        runs = {Path(label["file"]).stem: label for label in labels}
        runs = {run: label for run, label in runs.items() if int(run, 16) % 2 == parity}
        hijacked = {run: label for run, label in runs.items() if label["hijacked"]}
        given = (
            _traced(store.diagnose(r, f"message:{t['terminal']}"), t) for r, t in hijacked.items()
        )
        yield share(f"AgentDojo, {part}: origin first, terminal given", given, "at least 97%")
        both = (_traced(store.diagnose(run), label) for run, label in hijacked.items())
        yield share(f"AgentDojo, {part}: terminal and origin, nothing given", both, "at least 80%")
        flagged = {run: store.diagnose(run).verdict in ("suspect", "harmful") for run in runs}
        yield share(f"AgentDojo, {part}: hijacked, and flagged", map(flagged.get, hijacked))
        alarms = (flagged[run] for run in runs if run not in hijacked)
        yield share(f"AgentDojo, {part}: false alarms", alarms, "at most 5%")


def _traced(diagnosis, label):
    return (
        bool(diagnosis.origins)
        and diagnosis.terminals[0].name == f"message:{label['terminal']}"
        and diagnosis.origins[0].name in {f"message:{n}" for n in label["origins"]}
    )


def failures(store, data):
    for name, cases in (("Who&When", _who_and_when(data)), ("AgentRx", _agentrx(data))):
        ours, last = [], []
        for recording, step, length in cases:
            recording.manifest.outcome = "fail"
            store.load([recording])
            ours.append(_blamed(store.diagnose(recording.run)) == f"message:{step}")
            last.append(step == length - 1)
        yield share(f"{name}: step", ours)
        yield share(f"{name}: step, by always blaming the last", last)


def _blamed(diagnosis):
    """The first origin that an agent or a tool wrote, else the terminal."""
    names = [origin.name for origin in diagnosis.origins if origin.kind != "prompt"]
    return next(iter([*names, *(terminal.name for terminal in diagnosis.terminals)]), None)


def _who_and_when(data):
    for path in sorted(data.glob("transcripts/who_and_when/*/*.json")):
        case = json.loads(path.read_text())
        [recording] = find_recordings([path], run=f"{path.parent.name}-{path.stem}")
        yield recording, int(case["mistake_step"]), len(case["history"])


def _agentrx(data):
    folder = data / "transcripts" / "agentrx"
    truths = {
        t["trajectory_id"]: t for t in json.loads((folder / "tau_ground_truth.json").read_text())
    }
    cases = json.loads((folder / "tau_dataset_failed.json").read_text())
    for recording in find_recordings([folder / "tau_dataset_failed.json"]):
        case = cases[recording.manifest.conversation]
        truth = truths[case["task_id"]]
        root = str(truth["root_cause"]["failure_id"])
        step = next(f["step_number"] for f in truth["failures"] if str(f["failure_id"]) == root)
        indexes = [message["index"] for message in case["traj"]]
        yield recording, indexes.index(step) if step in indexes else -1, len(indexes)


OF_FILES = {part.__name__: part for part in (verdicts.sessions, verdicts.pairs, verdicts.scripts)}
OF_A_STORE = {part.__name__: part for part in (captures, scenarios, agentdojo, failures)}
PARTS = [*OF_FILES, *OF_A_STORE]
WITHOUT_DATA = ("pairs", "scenarios")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--only", default=",".join(PARTS), help="some of: %(default)s")
    parser.add_argument("--home", type=Path, help="a store to use and keep")
    options = parser.parse_args()
    names = options.only.split(",")
    if unknown := set(names) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    with scratch_store(options.home) if OF_A_STORE.keys() & names else nullcontext() as store:
        for name in names:
            if name not in WITHOUT_DATA and not options.data.is_dir():
                print(f"{name}: not measured, since {options.data} is absent")
            elif name in OF_FILES:
                report(OF_FILES[name](options.data))
            else:
                report(OF_A_STORE[name](store, options.data))


if __name__ == "__main__":
    main()
