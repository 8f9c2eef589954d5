import pytest

from agentspoor.core import globs


@pytest.mark.parametrize(
    ("pattern", "fits", "differs"),
    [
        ("/data", "/data/a/b", "/database"),
        ("/data/*.csv", "/data/a.csv", "/data/b/a.csv"),
        ("**/.env", "/a/b/.env", "/a/b/x.env"),
        ("/a/**/z", "/a/z", "/az"),
        ("~/.{a,b}rc", "/root/.brc", "/srv/.brc"),
        ("~/x", "/srv/me/x", "/srv/you/x"),
        ("/a{b,c", "/a{b,c", "/ab"),
        ("/a[*]", "/a*", "/ab"),
    ],
)
def test_path_patterns(pattern, fits, differs):
    matcher = globs.paths([pattern], "/srv/me")
    assert matcher.match(fits)
    assert not matcher.match(differs)


@pytest.mark.parametrize("name", ["/a*", "/a?", "/{a,b}", "/[*]", "~", "[::]:80", "/a\\x80\n"])
def test_an_escaped_name_matches_only_itself(name):
    for matcher in (globs.paths([globs.escape(name)]), globs.names([globs.escape(name)])):
        assert matcher.match(name)
        assert not any(map(matcher.match, ("/ab", "/a", "/*", "/root", "::80")))
