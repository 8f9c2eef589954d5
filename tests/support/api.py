"""A real API server in a thread of the test process, and an independent client for it."""

import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import httpx
from gql import Client, GraphQLRequest
from gql.transport.httpx import HTTPXTransport

from agentspoor.api.access import Policy
from agentspoor.api.app import create_app
from agentspoor.api.listening import listen, url_of
from agentspoor.api.server import server_for

READ, WRITE = "the-read-token", "the-write-token"


class Api:
    def __init__(self, url):
        self.url = url
        self.http = httpx.Client(base_url=url, trust_env=False, timeout=120, verify=False)

    def ask(self, query, token=READ, **variables):
        """The data, by way of gql, which raises if there is an error."""
        options = {"trust_env": False, "timeout": 120, "verify": False}
        transport = HTTPXTransport(f"{self.url}/graphql", headers=bearer(token), **options)
        return Client(transport=transport).execute(GraphQLRequest(query, variable_values=variables))

    def post(self, query, token=READ, headers=None, **variables):
        body = {"query": query, "variables": variables}
        return self.http.post("/graphql", json=body, headers=bearer(token) | (headers or {}))

    def error(self, query, token=READ, **variables):
        """The code and the message of the one error."""
        [error] = self.post(query, token, **variables).json()["errors"]
        return error.get("extensions", {}).get("code"), error["message"]

    def pages(self, query, path, **variables):
        """Follows `$after` through the connection at `path`, and gives the nodes of each page."""
        pages, after = [], None
        while True:
            page = self.ask(query, after=after, **variables)
            for name in path.split("."):
                page = page[name]
            pages.append(page["nodes"])
            if not page["pageInfo"]["hasNextPage"]:
                return pages
            after = page["pageInfo"]["endCursor"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def statuses_around_a_pause(url, method, path, body=None, headers=None):
    """Of two requests on one connection, which idles for longer than uvicorn's default of 5 s."""
    with closing(HTTPConnection(url.host, url.port, timeout=60)) as connection:

        def status():
            connection.request(method, path, body, headers or {})
            with connection.getresponse() as reply:
                reply.read()
                return reply.status

        first = status()
        time.sleep(6)
        return first, status()


@contextmanager
def serving(store, policy=None, **options):
    server = server_for(create_app(store, policy or Policy(READ, WRITE), **options))
    with listen("127.0.0.1", 0) as listener:
        api = Api(url_of(listener))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield api
        finally:
            api.http.close()
            server.should_exit = True
            thread.join()
