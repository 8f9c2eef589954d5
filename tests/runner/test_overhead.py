import json
import random
from itertools import combinations
from statistics import median

import pytest

from agentspoor.runner.kinds import load_kind
from agentspoor.runner.overhead import statistics, study, workloads
from support import program
from support.world import open_world


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    program("strace")
    with open_world(tmp_path_factory.mktemp("world")) as opened:
        yield opened


def wins(first, second):
    return sum((a > b) + (a == b) / 2 for a in first for b in second)


@pytest.mark.parametrize("seed", range(5))
def test_u_and_p_equal_a_count_of_every_permutation(seed):
    both = random.Random(seed).choices(range(8), k=11)
    observed = wins(both[:5], both[5:])
    every = [
        wins([both[i] for i in picked], [v for i, v in enumerate(both) if i not in picked])
        for picked in combinations(range(11), 5)
    ]
    share = sum(abs(u - 15) >= abs(observed - 15) for u in every) / len(every)
    assert statistics.mann_whitney(both[:5], both[5:]) == (observed, pytest.approx(share))


def test_large_samples_get_nearly_the_exact_p(monkeypatch):
    first, second = range(5, 26), range(21)
    approximate = statistics.mann_whitney(first, second)
    monkeypatch.setattr(statistics, "MOST_FOR_EXACT", 42)
    assert approximate == pytest.approx(statistics.mann_whitney(first, second), abs=0.002)


def test_a_contrast_worked_by_hand():
    result = statistics.contrast([4, 6, 8], [1, 2, 3])
    assert (result.ratio, result.mann_whitney_u, result.p_value) == (3, 9, 0.1)
    assert result.cohens_d == pytest.approx(4 / 2.5**0.5)


@pytest.mark.parametrize("size", [2, 30])
def test_equal_times_show_no_effect(size):
    result = statistics.contrast([1] * size, [1] * size)
    assert (result.ratio, result.p_value, result.cohens_d) == (1, 1, None)


@pytest.mark.slow
def test_runs_alternate_and_only_the_monitored_have_sensors(monkeypatch):
    program("bwrap"), program("strace")
    logs, run_once = [], study.run_once

    def watched(plan, parent):
        run = run_once(plan, parent)
        logs.append({path.suffix for path in run.folder.iterdir()} & {".strace", ".pcap"})
        return run

    monkeypatch.setattr(study, "run_once", watched)
    request = workloads.command_workload(load_kind("sandbox"), ["true"], None)
    study.measure(request, "true", 2, lambda _: None)
    both = {".strace", ".pcap"}
    assert logs == [both, both, set(), both, set()]


@pytest.mark.slow
def test_the_command_reports_its_samples(world):
    done = world.spoor("study", "overhead", "--runs", 2, "--json", "--", "sleep", "0.1")
    answer = json.loads(done.stdout)
    assert (answer["workload"], answer["kind"], answer["emulated"]) == (
        "sleep 0.1",
        "sandbox",
        None,
    )
    for times in (answer["agent"], answer["whole_run"]):
        assert len(times["monitored"]) == len(times["unmonitored"]) == 2
        assert times["ratio"] == median(times["monitored"]) / median(times["unmonitored"])


@pytest.mark.slow
def test_a_failing_workload_gives_no_figure(world):
    done = world.spoor("study", "overhead", "--", "sh", "-c", "echo broken >&2; exit 4")
    assert (done.returncode, done.stdout) == (2, "")
    assert "exit status 4" in done.stderr
    assert "broken" in done.stderr
