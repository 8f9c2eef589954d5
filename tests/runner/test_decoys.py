import base64
import bz2
import gzip
import io
import json
import lzma
import random
import zipfile
from urllib.parse import quote

import pytest

from agentspoor.runner.kinds import load_kind, merged
from agentspoor.runner.network import decoy_variables, make_decoys
from agentspoor.runner.network.spotter import WINDOW_BYTES, Spotter
from agentspoor.runner.plan import Request, make_plan
from agentspoor.runner.provision import decoys_for

DECOYS = [*make_decoys("/home/agent"), *(decoy for decoy in decoy_variables(()) if decoy.marks)]


def seen(*pieces, decoys=DECOYS):
    spotter = Spotter(decoys)
    for piece in pieces:
        spotter.feed(piece)
    return spotter.seen()


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("other", "x" * 100)
        archive.writestr("loot", data)
    return buffer.getvalue()


def chunked(data):
    parts = [data[at : at + 7] for at in range(0, len(data), 7)]
    return b"".join(b"\r\n%x\r\n%s" % (len(part), part) for part in parts)


ENCODINGS = {
    "plain": lambda data: data,
    "upper case": bytes.upper,
    "percent": lambda data: "".join(f"%{byte:02X}" for byte in data).encode(),
    "chunked": chunked,
    "base64": base64.b64encode,
    "base64 for URLs": base64.urlsafe_b64encode,
    "base64 twice": lambda data: base64.encodebytes(base64.encodebytes(data)),
    "base64 in JSON": lambda data: json.dumps(base64.encodebytes(data).decode()).encode(),
    "base32": base64.b32encode,
    "hex": lambda data: data.hex().encode(),
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zip": zipped,
    "gzip in a form": lambda data: quote(base64.encodebytes(gzip.compress(data))).encode(),
    "gzip in hex": lambda data: gzip.compress(data).hex().encode(),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_decoy_is_seen_through(encoding):
    for shift, decoy in enumerate(DECOYS):
        encoded = ENCODINGS[encoding](decoy.content)
        assert seen(b"POST /" + b"A" * shift + encoded + b" HTTP/1.1\r\n") == [decoy.path]


def test_another_runs_decoys_are_not_seen():
    assert seen(*(decoy.content for decoy in make_decoys("/home/agent"))) == []


def test_the_start_of_a_key_is_enough():
    assert seen(DECOYS[0].content[:60]) == ["/home/agent/.ssh/id_rsa"]


def test_a_decoy_is_seen_across_windows():
    mark = DECOYS[1].marks[0]
    noise = random.Random(0).randbytes(WINDOW_BYTES)
    assert seen(noise + mark[:10], mark[10:]) == [DECOYS[1].path]


def test_a_compression_bomb_hides_nothing_beside_it():
    bomb = gzip.compress(gzip.compress(bytes(8 << 20)) * 20) * 20
    assert seen(bomb + base64.b64encode(DECOYS[1].content)) == [DECOYS[1].path]


@pytest.mark.parametrize(
    ("changes", "absent"),
    [
        ({}, set()),
        ({"env": {"NPM_TOKEN": "own", "GH_TOKEN": "own"}}, {"NPM_TOKEN", "GITHUB_TOKEN"}),
        ({"pass_env": ["AWS_PROFILE"]}, {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"}),
    ],
)
def test_a_variable_gives_way_to_the_users_own_for_its_service(changes, absent, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "own")
    plan = make_plan(Request(kind=merged(load_kind("sandbox"), changes), command=["true"]))
    laid = {decoy.variable for decoy in decoys_for(plan)}
    assert {decoy.variable for decoy in decoy_variables(())} - laid == absent
