"""Reading a Dockerfile, and all that an image can be made of without running a command."""

import pytest

from agentspoor.core.errors import InputError
from agentspoor.runner.images import prepare_image
from agentspoor.runner.images.recipe import PATH, RunStep, read_recipe
from agentspoor.runner.kinds import load_kind
from support.runs import write_tree


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPOOR_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def recipe(tmp_path):
    def read(text, files=None, start="FROM debian\n"):
        context = write_tree(tmp_path / "context", {"a.txt": "a", **(files or {})})
        (context / "Dockerfile").write_text(start + text)
        return read_recipe(context / "Dockerfile")

    return read


def built(recipe):
    return prepare_image(load_kind("sandbox"), recipe).root


def files(root):
    return {str(p.relative_to(root)): p.read_text() for p in root.rglob("*") if p.is_file()}


def commands(recipe):
    return [step.argv for step in recipe.steps if isinstance(step, RunStep)]


@pytest.mark.parametrize(
    ("text", "env"),
    [
        ('ENV A=1 B="two words" C=a\\ b D=', {"A": "1", "B": "two words", "C": "a b", "D": ""}),
        ("ENV A the old  form", {"A": "the old  form"}),
        ("ENV PATH=/opt/bin:$PATH", {"PATH": f"/opt/bin:{PATH}"}),
        ("ENV A=1\nENV A=2 B=$A", {"A": "2", "B": "1"}),
        ("ARG X=x\nENV A=${X}y B='$X' C=\\$X", {"A": "xy", "B": "$X", "C": "$X"}),
        ("ARG X=x\nENV A=${Y:-${X}} B=${X:+set} C=${Y:+set}", {"A": "x", "B": "set", "C": ""}),
        ("ENV A=env\nARG A=arg\nENV B=$A", {"A": "env", "B": "env"}),
        ("env A=1 \\\n  # a comment\n\n  B=2", {"A": "1", "B": "2"}),
    ],
)
def test_variables(recipe, text, env):
    assert recipe(text).env == env


def test_an_argument_before_from_must_be_declared_again(recipe):
    read = recipe("ENV A=$V\nARG V\nENV B=$V", start="ARG V=3.13\nFROM python:$V-slim\n")
    assert read.env == {"A": "", "B": "3.13"}
    assert read.base.suite == "trixie"


def test_forms_of_run(recipe):
    text = """
RUN echo a \\
b
RUN ["echo", "$A"]
RUN [ -f x ] && echo $((1<<X)) "<<no" <<<word
SHELL ["/bin/bash", "-ec"]
RUN --mount=type=cache,target=/c python3 - <<'PY'
# kept
from x import y
PY
RUN <<-EOF
\techo $A
\tEOF
"""
    assert commands(recipe(text)) == [
        ("/bin/sh", "-c", "echo a b"),
        ("echo", "$A"),
        ("/bin/sh", "-c", '[ -f x ] && echo $((1<<X)) "<<no" <<<word'),
        ("/bin/bash", "-ec", "python3 - <<'PY'\n# kept\nfrom x import y\nPY"),
        ("/bin/bash", "-ec", "echo $A\n"),
    ]


def test_the_last_user_and_workdir_count(recipe):
    read = recipe("WORKDIR /a\nWORKDIR b/../c\nUSER root\nUSER app:staff\nCMD x\nENTRYPOINT []")
    assert (read.workdir, read.user) == ("/a/c", "app")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("FROM debian", "several stages"),
        ("COPY --from=build /a /a", "--from=build is not supported"),
        ("COPY missing.txt /a", "missing.txt is not in the build context"),
        ("COPY ../secret /a", "outside the build context"),
        ("COPY a.txt", "a source and a target"),
        ("COPY --chmod=4755 a.txt /a", "three octal digits"),
        ("ADD https://files.invalid/a /a", "a download"),
        ("ADD data.tar.gz /a", "unpacking"),
        ("RUN --mount=type=secret,id=a true", "only type=cache"),
        ("RUN --network=host true", "--network=host is not supported"),
        ("RUN <<EOF\ntrue", "never ends"),
        ('ENTRYPOINT ["/start"]', "nothing would start it"),
        ("ONBUILD RUN true", "not supported"),
        ('ENV A="open', "never closed"),
        ("ENV A=${B%c}", "not supported"),
        ("ENV A=" + "${B:-" * 30 + "}" * 30, "nested more than"),
        ("RUN a\0", "a NUL byte"),
        ("WORKDIR", "an argument is missing"),
    ],
)
def test_what_cannot_be_reproduced_is_refused_by_line(recipe, text, cause):
    with pytest.raises(InputError, match=f"Dockerfile:4: .*{cause}"):
        recipe(f"RUN a \\\n b\n{text}", {"data.tar.gz": ""})


@pytest.mark.parametrize(
    "line",
    ["FROM alpine", "FROM python:3.12-alpine", "FROM someone/ubuntu", "RUN true", "# escape=`"],
)
def test_a_start_that_cannot_be_reproduced(recipe, line):
    with pytest.raises(InputError, match="Dockerfile:1: "):
        recipe(line, start="")


def test_limits_on_size(recipe):
    with pytest.raises(InputError, match="larger than 1 MiB"):
        recipe("#" * 2**20)
    with pytest.raises(InputError, match="expand to more than 128 KiB"):
        recipe("ENV A=a\n" + "ENV A=$A$A\n" * 60)
    with pytest.raises(InputError, match=r":1001: .*at most 1000 instructions"):
        recipe("RUN true\n" * 1000)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_dockerfile_saved_on_windows(tmp_path, encoding):
    text = "FROM ubuntu:24.04\r\nRUN a \\\r\n b\r\nRUN <<E\r\nc\r\nE\r\n"
    (tmp_path / "Dockerfile").write_bytes(text.encode(encoding))
    assert [argv[-1] for argv in commands(read_recipe(tmp_path / "Dockerfile"))] == ["a  b", "c\n"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("COPY a.txt /app/b", {"app/b": "a"}),
        ("COPY a.txt /app/b/", {"app/b/a.txt": "a"}),
        ("COPY a.txt /root", {"root/a.txt": "a"}),
        ("WORKDIR /app\nCOPY a.txt .", {"app/a.txt": "a"}),
        ("COPY d /app", {"app/c d": "c", "app/e/f": "f"}),
        ("COPY a.txt d/e /app/", {"app/a.txt": "a", "app/f": "f"}),
        ("COPY *.txt *.none /app/", {"app/a.txt": "a"}),
        ('COPY --chown=1:1 ["d/c d", "/app/x y"]', {"app/x y": "c"}),
        ("COPY a.txt /app/x\nCOPY d/e/f /app/x", {"app/x": "f"}),
        ("COPY a.txt /app/../../../app/x", {"app/x": "a"}),
        ('ARG V=1\nCOPY <<E /app/x\n"$V"\nE', {"app/x": '"1"\n'}),
        ("ARG V=1\nCOPY <<'E' /app/x\n$V\nE", {"app/x": "$V\n"}),
    ],
)
def test_copy(recipe, text, expected):
    assert files(built(recipe(text, {"d/c d": "c", "d/e/f": "f"}))) == expected


def test_copy_obeys_dockerignore(recipe):
    given = {".dockerignore": "**/*.log\nd\n!d/keep\n.*\nDockerfile\nv[1-2]"}
    given |= dict.fromkeys(["x.log", "e/y.log", "d/keep", "d/drop", "v2", "v3"], "")
    assert set(files(built(recipe("COPY . /app", given)))) == {"app/a.txt", "app/d/keep", "app/v3"}


def test_copy_sets_a_mode(recipe):
    assert (built(recipe("COPY --chmod=750 a.txt /a/b")) / "a/b").stat().st_mode & 0o777 == 0o750


def test_links_lead_neither_a_read_nor_a_write_to_the_host(recipe, tmp_path):
    host = write_tree(tmp_path / "host", {"secret": "secret"})
    (tmp_path / "context/d").mkdir(parents=True)
    (tmp_path / "context/d/out").symlink_to(host)
    with pytest.raises(InputError, match="leads out of the build context"):
        recipe("COPY d/out/secret /app/")
    root = built(recipe("COPY d /app\nCOPY a.txt /app/out/planted"))
    assert (root / "app/out").readlink() == host
    assert (root / host.relative_to("/") / "planted").read_text() == "a"
    assert files(host) == {"secret": "secret"}


def test_a_file_in_the_way_names_the_line_and_leaves_no_image(recipe, tmp_path):
    with pytest.raises(InputError, match="Dockerfile:3: /app/x/y: "):
        built(recipe("COPY a.txt /app/x\nCOPY a.txt /app/x/y"))
    assert [path for path in (tmp_path / "cache/images").iterdir() if path.is_dir()] == []


def test_images_are_cached_by_content(recipe):
    first = built(recipe("COPY a.txt /app/"))
    assert built(recipe("# A comment changes nothing.\nCOPY a.txt /app/")) == first
    assert files(built(recipe("COPY a.txt /app/", {"a.txt": "b"}))) == {"app/a.txt": "b"}
    assert files(first) == {"app/a.txt": "a"}
