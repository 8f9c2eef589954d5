import gzip
import json
import struct
from collections import Counter

import pytest
from dpkt.tcp import TH_ACK, TH_FIN, TH_RST, TH_SYN

from agentspoor.ingest.events import Address, Flow, Gap, Lookup
from agentspoor.ingest.formats.pcap import traffic
from agentspoor.ingest.formats.pcap.reader import READER
from support import shared
from support.packets import (
    CLIENT,
    RESOLVER,
    SERVER,
    START,
    block,
    client_hello,
    dns,
    handshake,
    ip,
    packet_block,
    padded_hello,
    pcap,
    section,
    sized,
    tcp,
    udp,
    udp_body,
)
from support.reading import Reading, captures, mutations, read_bytes, samples

HELLO = client_hello("Site.Test")
LONG_HELLO = padded_hello(b"site.test")
VISIT = [*handshake(), tcp(CLIENT, SERVER, 1, HELLO), tcp(SERVER, CLIENT, 1, b"12345")]
ETHERNET = bytes(12) + b"\x08\x00"
CLIENT6, SERVER6 = ("2001:db8::1", 40000), ("2001:db8:0:0::AB", 53)


@pytest.fixture
def load(tmp_path):
    return lambda content: read_bytes(READER, tmp_path / "net.pcap", content)


@pytest.fixture
def read(load):
    def read(frames, **options):
        reading = load(pcap(frames, **options))
        assert reading.claimed
        assert (reading.account.lines, reading.account.problems) == (len(frames), [])
        return reading

    return read


def pieces(data, size, first=1):
    starts = range(0, len(data), size)
    return [tcp(CLIENT, SERVER, first + at, data[at : at + size]) for at in starts]


def flows(reading):
    return sorted(reading.all(Flow), key=lambda flow: flow.line)


@pytest.mark.parametrize(
    ("link_type", "header"),
    [
        (1, ETHERNET),
        (1, bytes(12) + b"\x88\xa8\0\1\x81\x00\0\2\x08\x00"),
        (113, bytes(14) + b"\x08\x00"),
        (276, b"\x08\x00" + bytes(18)),
        (101, b""),
        (228, b""),
        (0, b"\2\0\0\0"),
    ],
)
def test_link_types(read, link_type, header):
    padded = [header + packet + bytes(6) for packet in VISIT]
    assert read(padded, link_type=link_type).events == [
        Flow(
            source="net.pcap",
            line=1,
            time=START * 10**9 + 10_000,
            protocol="tcp",
            client=Address(*CLIENT),
            server=Address(*SERVER),
            name="site.test",
            named_by="sni",
            sent=len(HELLO),
            received=5,
        )
    ]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(("magic", "tick"), [(0xA1B2C3D4, 1000), (0xA1B23C4D, 1)])
def test_the_magic_sets_byte_order_and_resolution(read, order, magic, tick):
    assert read(VISIT, order=order, magic=magic).one(Flow).time == START * 10**9 + 10 * tick


def test_pcapng_has_a_link_type_and_a_resolution_for_each_interface_and_section(load):
    def syn(port):
        return tcp((CLIENT[0], port), SERVER, 0, flags=TH_SYN)

    reading = load(
        section("<", (101, 9), (1, 0x80 | 10))
        + packet_block("<", 0, START * 10**9 + 1, syn(1))
        + block("<", 0xBAD, b"custom")
        + packet_block("<", 1, START * 1024 + 512, ETHERNET + syn(2))
        + section(">", (0, 3))
        + packet_block(">", 1, 0, syn(3))
        + packet_block(">", 0, START * 1000 + 7, bytes(4) + syn(4))
        + block(">", 5, bytes(12) + struct.pack(">HHQ", 5, 8, 3))
    )
    assert [(flow.line, flow.time - START * 10**9) for flow in flows(reading)] == [
        (1, 1),
        (2, 500_000_000),
        (4, 7_000_000),
    ]
    assert reading.account.problems == [
        "net.pcap:3: the packet names an interface that the capture does not describe"
    ]
    assert reading.one(Gap).text == "the capture reports 3 dropped packets"


@pytest.mark.parametrize(
    "segments",
    [
        pieces(LONG_HELLO, 1400),
        pieces(LONG_HELLO, 1400)[::-1],
        pieces(LONG_HELLO, 1),
        pieces(LONG_HELLO, 700)[:2] + pieces(LONG_HELLO, 1000),
    ],
    ids=["in order", "reversed", "byte by byte", "overlapping"],
)
def test_a_hello_is_joined_by_sequence_number(read, segments):
    flow = read(handshake() + segments).one(Flow)
    assert (flow.name, flow.sent) == ("site.test", len(LONG_HELLO))


def test_a_hello_may_span_tls_records_and_the_wrap_of_sequence_numbers(read):
    body, first = LONG_HELLO[5:], 2**32 - 1000
    records = b"".join(b"\x16\3\1" + sized(2, part) for part in (body[:2], body[2:-4], body[-4:]))
    flow = read(handshake(first=first) + pieces(records, 600, first + 1)).one(Flow)
    assert (flow.name, flow.sent) == ("site.test", len(records))


def test_a_hello_after_starttls_names_the_connection(read):
    frames = handshake() + pieces(b"EHLO a\r\nSTARTTLS\r\n", 8) + pieces(LONG_HELLO, 1400, 19)
    assert read(frames).one(Flow).name == "site.test"


def test_an_encrypted_hello_is_noted(read):
    reading = read(handshake() + pieces(padded_hello(b"cover.test", 0xFE0D), 1400))
    assert reading.one(Flow).name == "cover.test"
    assert "cover.test offered Encrypted Client Hello" in reading.one(Gap).text


@pytest.mark.parametrize("size", [3, 1400])
@pytest.mark.parametrize(
    ("request_bytes", "name"),
    [
        (b"GET / HTTP/1.1\r\nX-Host: no\r\nhOst:  Site.Test.:8080\r\n\r\n", "site.test"),
        (b"GET / HTTP/1.1\nHost: [2001:db8::1]:80\n\n", "2001:db8::1"),
        (b"CONNECT far.test:443 HTTP/1.1\r\nHost: proxy\r\n\r\n" + HELLO, "far.test"),
        (b"GET http://me:pw@far.test/x HTTP/1.1\r\nHost: other\r\n\r\n", "far.test"),
        (b"POST / HTTP/1.0\r\n\r\nbody\r\nHost: no.test\r\n", None),
        (b"GET / HTTP/1.1\r\nHost: a\x1b[0m\xff\r\n\r\n", "a\\x1b[0m\\xff"),
        (b"SSH-2.0-client\r\n", None),
    ],
    ids=range(7),
)
def test_http_names(read, request_bytes, name, size):
    flow = read(handshake() + pieces(request_bytes, size)).one(Flow)
    assert (flow.name, flow.named_by) == (name, name and "http")


def test_a_repeated_syn_is_one_connection_and_a_reused_port_is_another(read):
    other = client_hello("other.test")
    frames = [VISIT[0], *VISIT, tcp(CLIENT, SERVER, 1 + len(HELLO), flags=TH_FIN | TH_ACK)]
    frames += [*handshake(first=9000), tcp(CLIENT, SERVER, 9001, other)]
    found = [(flow.line, flow.name, flow.sent) for flow in flows(read(frames))]
    assert found == [(1, "site.test", len(HELLO)), (7, "other.test", len(other))]


def test_packets_seen_twice_count_once(read):
    lookup = [udp(CLIENT, RESOLVER, dns("a.test")), udp(RESOLVER, CLIENT, dns("a.test", []))]
    frames = [*VISIT, *lookup, udp(CLIENT, SERVER, b"abc"), udp(SERVER, CLIENT, b"de")]
    reading = read([frame for frame in frames for _ in range(2)])
    found = [(flow.protocol, flow.sent, flow.received) for flow in flows(reading)]
    assert found == [("tcp", len(HELLO), 5), ("udp", 3, 2)]
    assert reading.one(Lookup).name == "a.test"


@pytest.mark.parametrize(
    ("frames", "refused"),
    [
        ([VISIT[0]] * 3, True),
        ([VISIT[0], tcp(SERVER, CLIENT, 0, flags=TH_RST | TH_ACK)], True),
        ([*VISIT, tcp(SERVER, CLIENT, 6, flags=TH_RST)], False),
        (VISIT[1:2], False),
        (VISIT[:1:-1], False),
    ],
    ids=["unanswered", "reset", "reset later", "no SYN", "no handshake"],
)
def test_refusal_and_roles(read, frames, refused):
    flow = read(frames).one(Flow)
    assert (flow.refused, flow.server) == (refused, Address(*SERVER))


def test_cut_packets_keep_their_wire_size_and_are_a_gap(read):
    reading = read(VISIT, snap=60)
    assert (reading.one(Flow).sent, reading.one(Flow).name) == (len(HELLO), None)
    assert reading.one(Gap).line == 3


CHAIN = [
    ("edge.test", "192.0.2.1"),
    ("www.test", "cdn.test"),
    ("cdn.test", "edge.test"),
    ("edge.test", "2001:db8::5"),
    ("edge.test", "::ffff:192.0.2.2"),
    ("unrelated.test", "192.0.2.9"),
    ("edge.test", "www.test"),
]
CHAIN_ADDRESSES = ["192.0.2.1", "2001:db8::5", "192.0.2.2"]


def test_lookups_follow_aliases_and_include_unanswered_questions(read):
    reading = read(
        [
            udp(CLIENT, RESOLVER, dns("WWW.test")),
            udp(CLIENT, RESOLVER, dns("secret.test", identity=8)),
            udp(RESOLVER, CLIENT, dns("www.test", CHAIN)),
        ]
    )
    assert [(each.line, each.name, each.addresses, each.resolver) for each in reading.events] == [
        (1, "www.test", CHAIN_ADDRESSES, "10.0.0.53"),
        (2, "secret.test", [], "10.0.0.53"),
    ]


def test_a_name_longer_than_dns_allows_is_still_a_lookup(read):
    name = ".".join(["s" * 60] * 5)
    [lookup] = read([udp(CLIENT, RESOLVER, dns(name))]).all(Lookup)
    assert lookup.name == name[:255]


def test_dns_over_tcp(read):
    asked = sized(2, dns("www.test")) + sized(2, dns("b.test"))
    answer = sized(2, dns("www.test", CHAIN))
    frames = [*handshake(server=RESOLVER), tcp(CLIENT, RESOLVER, 1, asked)]
    frames += [tcp(RESOLVER, CLIENT, 1, answer[:1]), tcp(RESOLVER, CLIENT, 2, answer[1:])]
    found = {each.name: each.addresses for each in read(frames).all(Lookup)}
    assert found == {"www.test": CHAIN_ADDRESSES, "b.test": []}


@pytest.mark.parametrize(
    "payload", [b"a stolen secret, not DNS", dns("a")[:12] + b"\xc0\x0c\0\1\0\1"]
)
def test_other_bytes_on_the_dns_port_are_a_flow(read, payload):
    (flow,) = read([udp(CLIENT, RESOLVER, payload)]).events
    assert (flow.protocol, flow.sent) == ("udp", len(payload))


def test_ipv6_extension_headers_and_fragments_in_any_order(read):
    body = udp_body(SERVER6, CLIENT6, dns("www.test", CHAIN))
    hop_by_hop = bytes([44, 0]) + bytes(6)
    frames = [
        ip(SERVER6, CLIENT6, 0, hop_by_hop + struct.pack("!BxHI", 17, place, 5) + part)
        for place, part in ((48, body[48:]), (0 | 1, body[:48]))
    ]
    lookup = read(frames).one(Lookup)
    assert (lookup.addresses, lookup.resolver) == (CHAIN_ADDRESSES, "2001:db8::ab")


def test_ipv4_fragments(read):
    body = udp_body(RESOLVER, CLIENT, dns("www.test", CHAIN))
    first = ip(RESOLVER, CLIENT, 17, body[:48], id=5, mf=1)
    last = ip(RESOLVER, CLIENT, 17, body[48:], id=5, offset=6)
    assert read([first, last]).one(Lookup).addresses == CHAIN_ADDRESSES


def test_other_protocols_are_counted_by_name(read):
    frames = [bytes(12) + b"\x08\x06" + bytes(28), ETHERNET + ip(CLIENT, SERVER, 1, bytes(8))]
    assert read(frames, link_type=1).account.ignored == {"ARP": 1, "ICMP": 1}


def test_an_unknown_link_type_is_reported(load):
    problems = load(pcap(VISIT[:1], link_type=127)).account.problems
    assert problems == ["net.pcap:1: link type 127 is not supported"]


def test_a_torn_capture_keeps_what_came_before(load):
    reading = load(pcap(VISIT)[:-3])
    assert reading.one(Flow).name == "site.test"
    assert reading.account.problems == ["net.pcap:4: the capture ends in the middle of a record"]


def test_a_torn_compressed_capture_is_reported(load):
    reading = load(gzip.compress(pcap(VISIT))[:-6])
    assert (reading.account.used, len(reading.account.problems)) == (4, 1)


def test_captures_joined_with_cat(load):
    reading = load(pcap(VISIT[:2]) + pcap([ETHERNET + each for each in VISIT[2:]], link_type=1))
    assert (reading.account.used, reading.one(Flow).name) == (4, "site.test")


def test_flows_past_the_limit_are_ended_early_and_none_is_lost(monkeypatch, read):
    monkeypatch.setattr(traffic, "MAX_OPEN_FLOWS", 2)
    idle = [tcp((CLIENT[0], port), SERVER, 0, flags=TH_SYN) for port in range(1, 5)]
    found = read([frame for pair in zip(VISIT, idle, strict=True) for frame in pair]).events
    assert [flow.client.port for flow in found] == [1, 2, 3, CLIENT[1], 4]


def test_past_the_buffer_budget_only_split_names_are_lost(monkeypatch, read):
    monkeypatch.setattr(traffic, "MAX_BUFFERED_BYTES", 1000)
    frames = handshake() + pieces(LONG_HELLO, 1400) + [tcp(CLIENT6, ("::2", 443), 1, HELLO)]
    found = [(flow.name, flow.sent) for flow in flows(read(frames))]
    assert found == [(None, len(LONG_HELLO)), ("site.test", len(HELLO))]


@pytest.mark.slow
def test_damage_gives_no_traceback_and_no_impossible_values(load):
    frames = [
        *handshake(),
        *pieces(padded_hello(b"a.test"), 1400)[1:],
        tcp(CLIENT6, ("::2", 80), 1, b"GET / HTTP/1.1\r\nHost: a\r\n\r\n"),
        udp(RESOLVER, CLIENT, dns("www.test", CHAIN)),
        tcp(RESOLVER, CLIENT, 1, sized(2, dns("www.test", CHAIN))),
    ]
    blocks = section("<", (101, 6)) + b"".join(packet_block("<", 0, 1, each) for each in frames)
    for whole in (pcap(frames), blocks):
        for content in mutations(whole, 400):
            reading = load(content)
            assert all(0 <= event.time < 2**63 for event in reading.events)
            assert all(1 <= event.line <= reading.account.lines for event in reading.events)
    damaged = [each for frame in frames for each in mutations(frame, 400)]
    assert load(pcap(damaged)).account.lines == len(damaged)


def test_samples_agree_with_their_index():
    for path, (packets, *_) in samples("pcap"):
        account = Reading(READER, path).account
        assert (account.lines, account.unreadable) == (packets, 0), path


@pytest.mark.parametrize(
    ("sample", "name"),
    [
        ("chrome-1250-tls-x25519-kyber.pcap", "lh3.google.com"),
        ("openjdk-25.0.2-zeek.org.pcap", "zeek.org"),
        ("get.pcap", "bro.org"),
    ],
)
def test_names_in_samples(sample, name):
    assert Reading(READER, shared("samples", "pcap", sample)).one(Flow).name == name


def test_captures_have_the_known_connections_for_each_host():
    for path in captures("net.pcap.gz"):
        reading = Reading(READER, path)
        truth = json.loads(path.with_name("truth.json").read_text())
        named = [flow for flow in reading.all(Flow) if flow.protocol == "tcp"]
        answers = {(each.name, host) for each in reading.all(Lookup) for host in each.addresses}
        assert reading.account.unreadable == 0
        assert Counter(flow.name for flow in named) == truth["hosts"] | truth.get(
            "harness_hosts", {}
        )
        assert {(flow.name, flow.server.host) for flow in named} <= answers
