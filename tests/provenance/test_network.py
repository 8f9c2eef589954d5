"""Connections get their names from their own packets."""

from agentspoor.ingest import events
from agentspoor.ingest.events import Address, PathRef
from support.built import Built

SECOND, ADDRESS = 10**9, "192.0.2.1"


def at(seconds, **fields):
    return {"source": "log", "line": 1, "time": int((10**9 + seconds) * SECOND)} | fields


def connect(seconds, pid, host=ADDRESS, port=443, **fields):
    address = Address(host, port)
    return events.Connect(
        **at(seconds, pid=pid, syscall="connect", fd=3, address=address), **fields
    )


def flow(seconds, name, client_port=40000, **fields):
    ends = {"client": Address("10.0.0.2", client_port), "server": Address(ADDRESS, 443)}
    named = {"name": name, "named_by": name and "sni"}
    return events.Flow(**at(seconds, protocol="tcp", **ends, **named), **fields)


def lookup(seconds, name, *addresses):
    return events.Lookup(**at(seconds, name=name, addresses=list(addresses)))


def connected(*stream):
    graph = Built.of_events(stream)
    pids = {n: node.properties.get("pid") for n, node in enumerate(graph.node_rows)}
    edges = [edge for edge in graph.edge_rows if edge.type == "CONNECTED"]
    return [(pids[e.source], graph.name(e.target), e.properties.get("error")) for e in edges]


def test_two_names_on_one_address_stay_apart_though_the_clocks_differ():
    wire = flow(91, "good.example"), flow(92, "bad.example")
    assert connected(*wire, connect(1, 7), connect(2, 8)) == [
        (7, "good.example", None),
        (8, "bad.example", None),
    ]


def test_a_local_port_outweighs_the_order():
    wire = flow(1, "good.example", 1111), flow(1, "bad.example", 2222)
    calls = connect(1, 7, local_port=2222), connect(1, 8, local_port=1111)
    assert connected(*wire, *calls) == [(7, "bad.example", None), (8, "good.example", None)]


def test_a_flow_that_no_process_made_does_not_shift_the_rest():
    wire = flow(1, "stray.example"), flow(10, "good.example")
    assert connected(*wire, connect(10, 7)) == [(7, "good.example", None)]


def test_a_probe_for_the_route_is_no_connection():
    calls = connect(1, 7), connect(1, 7, "2001:db8::1", error="ENETUNREACH"), connect(1, 7)
    assert connected(flow(1, "good.example"), *calls) == [(7, "good.example", None)]


def test_without_a_name_in_the_flow_the_last_lookup_names_it():
    wire = lookup(1, "a.example", ADDRESS), flow(2, None), lookup(3, "b.example", ADDRESS)
    assert connected(*wire, flow(4, None), connect(2, 7), connect(4, 8)) == [
        (7, "a.example", None),
        (8, "b.example", None),
    ]


def test_a_refused_connection_is_an_attempt():
    assert connected(flow(1, None, refused=True), connect(1, 7)) == [(7, ADDRESS, "ECONNREFUSED")]


def test_a_name_only_looked_up_is_put_down_to_who_asked_the_resolver():
    wire = lookup(5, "c2VjcmV0.evil.example"), lookup(5, "1.0.0.10.in-addr.arpa")
    found = connected(*wire, connect(1, 7, "10.0.0.3", 53), connect(5, 8, "10.0.0.3", 53))
    assert found[2:] == [(8, "c2VjcmV0.evil.example", None)]


def test_flow_passes_between_two_processes_over_loopback():
    opened = {"syscall": "open", "fd": 9}
    graph = Built.of_events(
        [
            events.Bind(**at(1, pid=7, syscall="bind", fd=3, address=Address("127.0.0.1", 80))),
            events.Open(**at(2, pid=8, path=PathRef("/secret"), read=True, write=False, **opened)),
            connect(3, 8, "127.0.0.1", 80),
            events.Accept(
                **at(4, pid=7, syscall="accept", listener=3, fd=4, peer=Address("127.0.0.1", 5))
            ),
            events.Open(**at(5, pid=7, path=PathRef("/copy"), read=False, write=True, **opened)),
        ]
    )
    assert "/secret" in graph.upstream("/copy")
    assert set(graph.nodes("Connection", "scope")) == {("loopback",)}
