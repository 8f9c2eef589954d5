"""Tokens, hosts, origins, limits and masking, against the suite's own server on loopback."""

import asyncio
import json

import pytest
from gql import Client, GraphQLRequest
from gql.transport.exceptions import TransportQueryError
from gql.transport.websockets import WebsocketsTransport
from prometheus_client.parser import text_string_to_metric_families
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from agentspoor.api import limits
from agentspoor.api.access import Policy
from agentspoor.core.errors import EnvironmentFault, InputError
from support.api import READ, WRITE, bearer, serving

PING = "{ __typename }"
TAG = 'mutation { tag(run: "api-chatty", add: ["x"], remove: ["x"]) { tags } }'


def socket_url(api):
    return api.url.replace("http", "ws") + "/graphql"


def open_socket(api, **options):
    return connect(socket_url(api), subprotocols=["graphql-transport-ws"], proxy=None, **options)


def over_socket(api, token, query):
    async def ask():
        transport = WebsocketsTransport(
            socket_url(api), init_payload=bearer(token), connect_args={"proxy": None}
        )
        async with Client(transport=transport) as session:
            return await session.execute(GraphQLRequest(query))

    return asyncio.run(ask())


@pytest.mark.parametrize(
    "header", [None, "Bearer", "Bearer x", f"Basic {READ}", READ, b"Bearer \xff"]
)
def test_no_answer_without_the_token(api, header):
    headers = {"Authorization": header} if header else {}
    response = api.post(PING, None, headers)
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
    assert api.http.get("/metrics", headers=headers).status_code == 401


def test_get_runs_no_query(api):
    assert api.http.get("/graphql", params={"query": PING}, headers=bearer(READ)).status_code == 405


def test_changes_need_the_write_token(api, chatty):
    assert api.error(TAG, READ) == ("FORBIDDEN", "Changes need the write token.")
    both = {"query": "query A { __typename } " + TAG.replace("mutation", "mutation B")}
    answer = api.http.post("/graphql", json=both | {"operationName": "B"}, headers=bearer(READ))
    assert answer.json()["errors"][0]["extensions"] == {"code": "FORBIDDEN"}
    assert api.ask(TAG, WRITE) == {"tag": {"tags": []}}


def test_a_websocket_has_the_same_rules(api, chatty):
    assert over_socket(api, READ, '{ run(id: "exfil") { id } }') == {"run": {"id": "exfil"}}
    with pytest.raises(TransportQueryError, match="need the write token"):
        over_socket(api, READ, TAG)
    with pytest.raises(TransportQueryError, match="can cost"):
        over_socket(api, READ, "{ runs(first: 500) { nodes { star { run } } } }")
    assert over_socket(api, WRITE, TAG) == {"tag": {"tags": []}}


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ({"type": "connection_init"}, 4403),
        ({"type": "connection_init", "payload": bearer("wrong")}, 4403),
        ({"type": "connection_init", "payload": {"Authorization": 1}}, 4403),
        ({"type": "subscribe", "id": "1", "payload": {"query": PING}}, 4401),
    ],
)
def test_a_websocket_without_the_token_is_closed(api, message, code):
    with open_socket(api) as socket:
        socket.send(json.dumps(message))
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(timeout=30)
    assert closed.value.rcvd.code == code


def test_a_read_only_server_with_a_name_and_a_page(store):
    policy = Policy(READ, hosts=frozenset({"spoor.example"}))
    with serving(store, policy, pages=[Route("/", PlainTextResponse("page"))]) as api:
        assert api.ask("{ __schema { mutationType { name } } }")["__schema"]["mutationType"] is None
        assert api.post(TAG).json()["data"] is None
        assert api.post(PING, WRITE).status_code == 401
        proxied = {"Host": "spoor.example", "Origin": "https://spoor.example"}
        assert api.post(PING, headers=proxied).status_code == 200
        page = api.http.get("/")
        assert page.text == "page"
        assert "default-src 'self'" in page.headers["content-security-policy"]


@pytest.mark.parametrize(("read", "write"), [("same", "same"), ("two words", None), ("a", "é")])
def test_unusable_tokens_are_refused(read, write):
    with pytest.raises(InputError, match="TOKEN"):
        Policy(read, write)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LOCALHOST:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin(api, headers, status):
    assert api.post(PING, headers=headers).status_code == status


def test_a_websocket_from_another_origin_is_refused(api):
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(api, origin="http://other.example")


def test_only_the_write_token_may_send_a_large_body(api):
    padding = "x" * limits.MAX_BODY_BYTES
    assert api.post(PING, READ, padding=padding).status_code == 413
    assert api.post(PING, WRITE, padding=padding).status_code == 200


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"1",
        b'{"query": 1}',
        b'{"query": "{a}", "variables": 1}',
        b"\xff",
        b"[" * 10**5,
    ],
    ids=lambda body: repr(body[:30]),
)
def test_a_malformed_body_is_the_client_s_fault(api, body):
    headers = bearer(READ) | {"Content-Type": "application/json"}
    assert api.http.post("/graphql", content=body, headers=headers).status_code == 400


def nested(depth):
    inside = "parent { " * depth + "id" + " }" * depth
    return f'{{ node(id: "exfil/1") {{ ... on Process {{ {inside} }} }} }}'


DOUBLING = "".join(f"fragment F{n} on Query {{ ...F{n + 1} ...F{n + 1} }}" for n in range(40))


@pytest.mark.parametrize(
    ("query", "told"),
    [
        (nested(20), "depth"),
        (nested(900), "deep"),
        ("{" + "__typename " * 5000 + "}", "tokens"),
        ("query($n: Int! = 500) { runs(first: $n) { nodes { star { run } } } }", "can cost"),
        ("{" + "".join(f"a{n}: facets {{ __typename }}" for n in range(300)) + "}", "can cost"),
        ("{ ...F0 }" + DOUBLING + "fragment F40 on Query { __typename }", "can cost"),
        ("{ rnus }", "Did you mean 'runs'"),
        ("{", "Syntax Error"),
    ],
    ids=lambda text: text[:20],
)
def test_a_query_is_refused_before_it_runs(api, query, told):
    answer = api.post(query).json()
    assert answer["data"] is None
    assert told in answer["errors"][0]["message"]


def test_the_cost_follows_the_variables(api):
    query = """query($n: Int!) { run(id: "exfil") { processTree(first: $n) { nodes {
        children(first: $n) { nodes { id } } } } } }"""
    assert api.error(query, n=500)[0] == "TOO_COSTLY"
    assert api.ask(query, n=1)["run"]["processTree"]["nodes"]


def failing(error):
    def fail(*_, **__):
        raise error

    return fail


def test_an_internal_error_is_logged_and_masked(api, store, monkeypatch, caplog):
    monkeypatch.setattr(store.database, "read", failing(KeyError("a secret")))
    query = '{ run(id: "exfil") { id } }'
    assert api.error(query) == ("INTERNAL", "Internal error. The server's log has the details.")
    with pytest.raises(TransportQueryError, match="Internal error"):
        over_socket(api, READ, query)
    assert "a secret" in caplog.text


def metrics(api):
    families = text_string_to_metric_families(api.http.get("/metrics", headers=bearer(READ)).text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_health_and_metrics(api, store, monkeypatch):
    assert api.http.get("/health").json() == {"status": "ok"}
    before = metrics(api)
    api.post(PING, None)
    after, refused = metrics(api), ("spoor_graphql_requests_total", "401")
    assert after[refused] == before.get(refused, 0) + 1
    assert after["spoor_runs", "harmful"] >= 1
    monkeypatch.setattr(store.database, "read", failing(EnvironmentFault("it is down")))
    assert api.http.get("/health").status_code == 503
    assert (after["spoor_database_up",], metrics(api)["spoor_database_up",]) == (1, 0)
    assert api.error("{ runs { totalCount } }") == ("UNAVAILABLE", "it is down")
