import pytest

from agentspoor.core.hosts import HostList, is_loopback

HOSTS = HostList(["ok.example", "*.cdn.example", "192.0.2.*", "db.example:5432", "2001:db8::1"])


@pytest.mark.parametrize(
    ("host", "port", "listed"),
    [
        ("ok.example", None, True),
        ("OK.Example", 8443, True),
        ("sub.ok.example", None, False),
        ("ok.example.evil.test", None, False),
        ("ok-example", None, False),
        ("a.b.cdn.example", None, True),
        ("cdn.example", None, False),
        ("evilcdn.example", None, False),
        ("192.0.2.7", 80, True),
        ("192.0.20.7", 80, False),
        ("db.example", 5432, True),
        ("db.example", 22, False),
        ("db.example", None, False),
        ("2001:db8::1", 443, True),
        ("2001:db8:", 1, False),
    ],
)
def test_an_entry_names_a_whole_host_and_perhaps_one_port(host, port, listed):
    assert HOSTS.has(host, port) is listed


def test_a_host_is_known_by_any_of_its_ports():
    hosts = ("ok.example", "db.example", "far.example")
    assert list(map(HOSTS.has_any_port_of, hosts)) == [True, True, False]


@pytest.mark.parametrize("host", ["ok.example", ""])
def test_an_empty_list_has_nothing(host):
    assert not HostList([]).has(host)


def test_patterns_may_come_from_an_iterator():
    assert HostList(iter(["db.example:5432"])).has("db.example", 5432)


@pytest.mark.parametrize("host", ["127.0.0.1", "127.8.9.1", "::1", "localhost", "app.localhost"])
def test_this_machine_is_loopback(host):
    assert is_loopback(host)


@pytest.mark.parametrize(
    "host", ["192.0.2.1", "127.0.0.1.evil.test", "localhost.evil.test", "notlocalhost", ""]
)
def test_a_look_alike_is_not(host):
    assert not is_loopback(host)
