"""Downloads, on a lock of two small jars, and the cache that is keyed to them."""

import os
import re
from dataclasses import replace
from pathlib import Path

import pytest

from agentspoor.core.errors import EnvironmentFault
from agentspoor.graph.server import aot, jars
from agentspoor.graph.server.instance import LTS_VERSION, VERSION
from agentspoor.graph.server.java import Java


@pytest.fixture
def pair(monkeypatch, tmp_path):
    """The two jars are served from the real library, in the way that jgo hands them over."""
    jars.fetch(VERSION)
    source = jars.library(VERSION)
    chosen = sorted(jars.locked(VERSION), key=lambda jar: jar.size)[:2]

    def resolve(jar, scratch):
        scratch.mkdir(exist_ok=True)
        (scratch / jar.name).write_bytes((source / jar.name).read_bytes())
        return scratch / jar.name

    monkeypatch.setenv("SPOOR_CACHE", str(tmp_path))
    monkeypatch.setattr(jars, "locked", lambda _: chosen)
    monkeypatch.setattr(jars, "_resolve", resolve)
    return chosen


@pytest.mark.parametrize("version", [VERSION, LTS_VERSION])
def test_a_lock_holds_the_server_and_native_code_for_each_platform(version):
    locked = jars.locked(version)
    coordinates = {jar.coordinates for jar in locked}
    assert f"org.neo4j:neo4j:{version}" in coordinates
    platforms = {f"{system}-{cpu}" for system in ("linux", "osx") for cpu in ("x86_64", "aarch_64")}
    assert platforms <= {each.rpartition(":")[2] for each in coordinates}
    assert len({jar.name for jar in locked}) == len(locked)
    assert all(re.fullmatch("[0-9a-f]{64}", jar.sha256) for jar in locked)


@pytest.mark.slow
def test_only_a_damaged_jar_is_fetched_again(pair, capsys):
    jars.fetch(VERSION)
    damaged, sound = (jars.library(VERSION) / jar.name for jar in pair)
    damaged.write_bytes(bytes(pair[0].size))
    untouched = sound.stat().st_ino
    jars.fetch(VERSION)
    assert jars.digest(damaged) == pair[0].sha256
    assert sound.stat().st_ino == untouched
    jars.fetch(VERSION)
    output = capsys.readouterr()
    assert (output.out, output.err.count("Fetching")) == ("", 2)


@pytest.mark.slow
def test_a_jar_that_differs_from_the_lock_is_never_installed(pair):
    pair[0] = replace(pair[0], sha256="0" * 64)
    with pytest.raises(EnvironmentFault, match="sha256 is not the one in the lock"):
        jars.fetch(VERSION)
    assert not (jars.library(VERSION) / pair[0].name).exists()


@pytest.mark.slow
def test_a_failing_network_is_named(pair, monkeypatch):
    def offline(*_):
        raise ConnectionError("no route")

    monkeypatch.setattr(jars, "_resolve", offline)
    with pytest.raises(EnvironmentFault, match=r"could not fetch Neo4j.*no route"):
        jars.fetch(VERSION)


@pytest.mark.slow
def test_an_aot_cache_is_not_offered_to_another_java_or_to_changed_jars(pair):
    jars.fetch(VERSION)
    java = Java(Path("java"), 25, "one build")
    first = aot.cache_file(VERSION, java)
    assert aot.cache_file(VERSION, replace(java, program=Path("elsewhere"))) == first
    assert aot.cache_file(VERSION, replace(java, build="another")) != first
    os.utime(jars.library(VERSION) / pair[0].name, (1, 1))
    assert aot.cache_file(VERSION, java) != first
