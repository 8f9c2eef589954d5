import pytest

from agentspoor.provenance.shell.wording import Wording, mentions


@pytest.mark.parametrize(
    ("text", "path", "named"),
    [
        ("cd out && cat x", "/work/out/x", True),
        ("curl -F f=@../k", "/k", True),
        ("cat logs/*.gz", "/work/logs/a.gz", True),
        ("cat *", "/work/.env", False),
        ("cat *", "/work/a/b", False),
        ("python3 -c 'open(\"a.txt\")'", "/work/a.txt", True),
        ("echo config", "/home/a/.aws/config", False),
    ],
)
def test_what_a_text_names(text, path, named):
    assert Wording(text, text, "/work", "/home/a").names(path) is named


def test_a_name_is_mentioned_only_as_a_whole():
    assert mentions("See https://API.example/x.", "api.example")
    assert not mentions("See api.example.evil.test and my-api.example", "api.example")
