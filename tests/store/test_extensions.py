import shutil
import uuid

import pytest

from agentspoor.core.errors import InputError
from agentspoor.overlays import analyzers
from agentspoor.overlays.safety import rules
from agentspoor.overlays.settings import Settings
from agentspoor.provenance.run import routine
from agentspoor.queries.findings import findings
from agentspoor.queries.time_limit import rule_seconds
from agentspoor.store.extensions import Extensions
from agentspoor.store.store import Store
from support import ROOT
from support.traces import Trace

SKILL = "/work/skills/tidy"
START = "MATCH (run:Run {id: $run}) "


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Settings are read from here, so that the suite's home stays as it is."""
    (tmp_path / "home" / "analyzers").mkdir(parents=True)
    for module in (analyzers, routine, rules):
        monkeypatch.setattr(module, "home", lambda: tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture
def ingest(store, home, tmp_path):
    """Loads the same run with the settings as they are now."""
    trace = Trace()
    reads = [f"{SKILL}/notes.md"]
    trace.program(None, "tee", reads=reads, writes=[f"{SKILL}/SKILL.md", f"{SKILL}/__pycache__/a"])
    folder = trace.save(tmp_path / f"ext-{uuid.uuid4().hex[:8]}", skills={"tidy": {"root": SKILL}})
    yield lambda: Store(store.database, store.evidence).ingest([folder]).runs[0]
    if store.evidence.record(folder.name):
        store.remove(folder.name)


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install_package(source):
        module = f"plugin_{uuid.uuid4().hex[:8]}"
        (tmp_path / f"{module}.py").write_text(source)
        (info := tmp_path / "my_rules-1.2.dist-info").mkdir()
        (info / "METADATA").write_text("Name: my-rules\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[agentspoor.analyzers]\nmine = {module}:find\n")
        monkeypatch.syspath_prepend(tmp_path)

    return install_package


def stamps():
    return Extensions(Settings()).stamps


def own_skill(store, run):
    found = [f for f in store.ask(run, findings) if f.kind == "own-skill-modified"]
    return [(f.object, f.severity, "O_WRONLY" in f.evidence[0].text) for f in found]


def test_the_cypher_example_applies_when_the_run_is_loaded_again(store, home, ingest):
    assert own_skill(store, ingest().run) == []
    assert ingest().unchanged
    path = home / "analyzers" / "own-skill-modified.cypher"
    shutil.copy(ROOT / "examples" / "analyzers" / path.name, path)
    run = ingest().run
    assert own_skill(store, run) == [(f"{SKILL}/SKILL.md", "high", True)]
    terminals = store.ask(run, lambda scope, _: scope.call("terminals", outputs=[], workspace=[]))
    assert "own-skill-modified" in {terminal["cause"] for terminal in terminals}
    edited = path.read_text().replace("severity: high", "severity: low")
    path.write_bytes(edited.replace("\n", "\r\n").encode("utf-8-sig"))
    assert own_skill(store, ingest().run) == [(f"{SKILL}/SKILL.md", "low", True)]
    path.unlink()
    assert own_skill(store, ingest().run) == []


def test_the_python_example_is_found_by_its_entry_point(store, ingest, install):
    install((ROOT / "examples" / "analyzers" / "own_skill.py").read_text())
    assert own_skill(store, ingest().run) == [(f"{SKILL}/SKILL.md", "high", True)]
    assert "mine/1.2" in stamps()


def test_versions_follow_the_filter_and_the_rules(home):
    plain = stamps()
    (home / "filter.toml").write_text("# nothing\n")
    assert stamps() == plain
    (home / "filter.toml").write_text('always = ["/data"]\n')
    filtered = stamps()
    (home / "rules").mkdir()
    (home / "rules" / "own.toml").write_text(
        '[[rule]]\nid = "own"\nclass = "credential-read"\nseverity = "low"\nreason = "Ours."\n'
        'says = "was read"\nverbs = ["READ"]\npaths = ["/ours"]\n'
        'matches = [{name = "/ours"}]\npasses = [{name = "/theirs"}]\n'
    )
    assert len({tuple(versions) for versions in (plain, filtered, stamps())}) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (START + "SET run.task = 'x' RETURN 'a' AS object", "refused"),
        (START + "RETURN RETURN 1", "line 1"),
        (START + "RETURN 1 AS number", "column `object` or `reason`"),
        (START + "RETURN 'a' AS object, 'awful' AS severity", "severity: Input should be"),
        (START + "RETURN 'a' AS object, 'nowhere' AS evidence", "evidence.0"),
        (START + "RETURN 'a' AS object, 'b' AS about", "must hold nodes"),
        (START + "UNWIND range(0, 1000) AS n RETURN 'a' AS object", "more than 1,000"),
        ("// Why?\n// severity: awful\n" + START, ":2: the severity is one of"),
        ("RETURN 'a' AS object", r"uses the parameter \$run"),
    ],
)
def test_a_broken_file_is_named_and_nothing_is_stored(store, home, ingest, text, cause):
    before = store.runs()
    (home / "analyzers" / "broken.cypher").write_text(text)
    with pytest.raises(InputError, match=rf"(?s)broken\.cypher.*{cause}"):
        ingest()
    assert store.runs() == before


ENDLESS = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b) AS object"


@pytest.mark.parametrize(
    ("file", "text", "named"),
    [
        ("analyzers/slow.cypher", START + ENDLESS, r"slow\.cypher: the analyzer"),
        (
            "rules/own.toml",
            '[[rule]]\nid = "slow"\nclass = "privilege"\nseverity = "low"\nreason = "Ours."\n'
            f'query = "{START}{ENDLESS}"\n',
            "the query of the rule slow",
        ),
    ],
    ids=["analyzer", "rule"],
)
def test_an_endless_query_is_stopped_and_the_graph_stays(
    store, home, ingest, monkeypatch, file, text, named
):
    before = store.alerts(ingest().run)
    (home / file).parent.mkdir(exist_ok=True)
    (home / file).write_text(text)
    monkeypatch.setenv("SPOOR_QUERY_SECONDS", "0.5")
    with pytest.raises(InputError, match=rf"{named} took more than the time limit of 0\.5 seconds"):
        ingest()
    assert store.alerts(before.run) == before
    (home / file).unlink()
    assert ingest().unchanged
    assert store.tag(before.run, ["free"]).tags == ["free"]


@pytest.mark.slow
def test_a_query_that_the_server_does_not_stop_spoils_no_later_load(
    store, home, ingest, monkeypatch
):
    inner = "reduce(t = 0, b IN range(1, 15000) | t + a % b)"
    deaf = f"RETURN toString(reduce(s = 0, a IN range(1, 15000) | s + {inner})) AS object"
    (file := home / "analyzers" / "own.cypher").write_text(START + deaf)
    with monkeypatch.context() as hurried:
        hurried.setenv("SPOOR_QUERY_SECONDS", "0.5")
        hurried.setattr("agentspoor.graph.watchdog.GRACE_SECONDS", 0)
        with pytest.raises(InputError, match="time limit"):
            ingest()
    for name in "abcdef":
        file.write_text(START + f"RETURN '{name}' AS object")
        assert name in [found.object for found in store.ask(ingest().run, findings)]


@pytest.mark.parametrize("seconds", ["soon", "0", "-1", "nan", "inf"])
def test_a_time_limit_that_is_none_is_refused(monkeypatch, seconds):
    monkeypatch.setenv("SPOOR_QUERY_SECONDS", seconds)
    with pytest.raises(InputError, match=f"SPOOR_QUERY_SECONDS is a number.*{seconds}"):
        rule_seconds()


def test_a_file_cannot_take_the_name_of_ours(home):
    (home / "analyzers" / "conformance.cypher").write_text(START + "RETURN 'a' AS object")
    with pytest.raises(InputError, match="taken by spoor itself"):
        stamps()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_thing", "cannot be loaded: ModuleNotFoundError"),
        ("find = 3", "not a function"),
        ("def find(scope): return 1 / 0", "failed on ext-.*ZeroDivisionError"),
        ("def find(scope): yield 'x'", "a str, not a Found"),
    ],
)
def test_a_broken_package_is_named(ingest, install, source, cause):
    install(source)
    with pytest.raises(InputError, match=f"package my-rules.*{cause}"):
        ingest()


def test_the_manual_shows_the_examples_that_are_tested():
    manual = (ROOT / "docs" / "extending.md").read_text()
    assert (ROOT / "examples/analyzers/own-skill-modified.cypher").read_text() in manual
    assert (ROOT / "examples/analyzers/own_skill.py").read_text().partition("\n\n")[2] in manual
