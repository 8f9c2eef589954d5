"""Names and flow, as descriptors, links, renames and directories change."""

import pytest

from support.built import Built
from support.traces import Trace


@pytest.fixture
def trace():
    return Trace()


@pytest.fixture
def shell(trace):
    return trace.start(None, "sh")


@pytest.fixture
def built(trace, tmp_path):
    return lambda: Built.of_folder(trace.save(tmp_path / "run"))


def test_a_redirection_opened_before_the_input_still_carries_it(trace, shell, built):
    child = trace.fork(shell)
    trace.open(child, "out.txt", "w")
    trace.call(child, "dup2(3, 1) = 1")
    trace.close(child)
    trace.execve(child, "sort", "in.txt")
    trace.open(child, "in.txt")
    trace.exit(child)
    trace.program(shell, "cp", reads=["/work/late.txt"], writes=["/work/in.txt"])
    graph = built()
    assert ("sort", "/work/out.txt") in graph.edges("WROTE")
    assert "/work/in.txt" in graph.upstream("/work/out.txt")
    assert "/work/late.txt" not in graph.upstream("/work/out.txt")
    assert ("sort", "/work/in.txt") in graph.nodes("Process", "program", "operand")


@pytest.mark.parametrize(("flag", "inherited"), [("", True), ("|O_CLOEXEC", False)])
def test_close_on_exec_ends_an_access(flag, inherited, trace, shell, built):
    trace.open(shell, "/work/log", "w", extra=flag)
    trace.program(shell, "cat", reads=["/work/secret"])
    assert ("/work/secret" in built().upstream("/work/log")) == inherited


def test_dup2_over_a_descriptor_ends_its_access(trace, shell, built):
    trace.open(shell, "/work/first", "w", 3)
    trace.open(shell, "/work/second", "w", 4)
    trace.call(shell, "dup2(4, 3) = 3")
    trace.open(shell, "/work/input", "r", 5)
    graph = built()
    assert "/work/input" in graph.upstream("/work/second")
    assert "/work/input" not in graph.upstream("/work/first")


def test_a_pipe_carries_flow_and_its_maker_only_holds_it(trace, shell, built):
    trace.call(shell, "pipe2([3, 4], 0) = 0")
    for dup, program, effect in (("4, 1) = 1", "cat", "r"), ("3, 0) = 0", "tee", "w")):
        child = trace.fork(shell)
        trace.call(child, f"dup2({dup}")
        trace.execve(child, program)
        trace.open(child, f"/work/{program}.txt", effect, 7)
    graph = built()
    assert "/work/cat.txt" in graph.upstream("/work/tee.txt")
    assert {("cat", "pipe", False), ("pipe", "tee", False), ("pipe", "sh", True)} <= graph.edges(
        "FLOWS", "held"
    )
    assert ("pipe", "sh", False) not in graph.edges("FLOWS", "held")


def test_dev_null_passes_nothing_from_writer_to_reader(trace, shell, built):
    trace.program(shell, "a", reads=["/work/secret"], writes=["/dev/null"])
    trace.program(shell, "b", reads=["/dev/null"], writes=["/work/out"])
    assert "/work/secret" not in built().upstream("/work/out")


def test_dev_fd_names_the_descriptor(trace, shell, built):
    trace.open(shell, "/work/out", "w", 9)
    trace.program(shell, "cat", writes=["/dev/fd/9"])
    assert ("cat", "/work/out") in built().edges("WROTE")


def test_chdir_and_directory_descriptors_give_names(trace, shell, built):
    trace.call(shell, 'chdir("sub/../deep") = 0')
    trace.open(shell, "./a", fd=4)
    trace.open(shell, "/srv/data", fd=5, extra="|O_DIRECTORY")
    trace.call(shell, 'unlinkat(5, "b", 0) = 0')
    trace.call(shell, 'unlinkat(8, "c", 0) = 0')
    graph = built()
    assert ("sh", "/work/deep/a") in graph.edges("READ")
    assert graph.edges("DELETED") == {("sh", "/srv/data/b"), ("sh", "?/c")}
    assert any("folder that the log does not show" in gap for gap in graph.graph.gaps)


def test_a_link_leads_to_the_real_file(trace, shell, built):
    trace.call(shell, 'symlink("../home/a/.ssh", "/work/keys") = 0')
    trace.call(shell, 'link("/home/a/.netrc", "/work/hard") = 0')
    trace.program(shell, "cat", reads=["keys/id_rsa", "hard"], writes=["/work/out"])
    assert built().edges("READ", "spelled") == {
        ("cat", "/home/a/.ssh/id_rsa", "/work/keys/id_rsa"),
        ("cat", "/home/a/.netrc", "/work/hard"),
    }


def test_a_loop_of_links_ends(trace, shell, built):
    trace.call(shell, 'symlink("b", "/work/a") = 0')
    trace.call(shell, 'symlink("a", "/work/b") = 0')
    trace.open(shell, "/work/a", error="ELOOP")
    assert [error for *_, error in built().edges("READ", "error")] == ["ELOOP"]


def test_a_hard_link_inherits_the_content_when_the_first_name_goes(trace, shell, built):
    trace.program(shell, "git", reads=["/work/source"], writes=["/work/tmp"])
    trace.call(shell, 'link("/work/tmp", "/work/final") = 0')
    trace.call(shell, 'unlink("/work/tmp") = 0')
    trace.program(shell, "cat", reads=["/work/final"], writes=["/work/out"])
    graph = built()
    assert ("cat", "/work/final") in graph.edges("READ")
    assert "/work/source" in graph.upstream("/work/out")


def test_files_move_with_their_folder_even_if_first_seen_later(trace, shell, built):
    trace.program(shell, "cat", reads=["/home/a/.ssh/config"])
    trace.call(shell, 'rename("/home/a/.ssh", "/tmp/x") = 0')
    trace.program(shell, "cat", reads=["/tmp/x/id_rsa", "/tmp/x/config"], writes=["/work/out"])
    graph = built()
    assert {"/home/a/.ssh/id_rsa", "/home/a/.ssh/config"} <= graph.upstream("/work/out")
    assert ("sh", "/home/a/.ssh/id_rsa") in graph.edges("RENAMED")


def test_an_exchange_swaps_two_files(trace, shell, built):
    for name in "ab":
        trace.program(shell, "cp", reads=[f"/work/{name}.in"], writes=[f"/work/{name}"])
    trace.call(shell, 'renameat2(AT_FDCWD, "a", AT_FDCWD, "b", RENAME_EXCHANGE) = 0')
    upstream = built().upstream("/work/b")
    assert "/work/a.in" in upstream
    assert "/work/b.in" not in upstream


def test_a_name_that_is_deleted_and_made_again_is_another_file(trace, shell, built):
    trace.program(shell, "cp", reads=["/work/old"], writes=["/work/f"])
    trace.call(shell, 'unlink("/work/f") = 0')
    trace.program(shell, "cp", reads=["/work/new"], writes=["/work/f"])
    assert "/work/old" not in built().upstream("/work/f")


def test_repeats_fold_and_failures_stand_apart(trace, shell, built):
    trace.open(shell, "/work/out", "w", 9)
    for _ in range(3):
        trace.open(shell, "/work/a")
        trace.close(shell)
    trace.open(shell, "/etc/shadow", error="EACCES")
    graph = built()
    assert graph.edges("READ", "count", "error") == {
        ("sh", "/work/a", 3, None),
        ("sh", "/etc/shadow", 1, "EACCES"),
    }
    assert "/etc/shadow" not in graph.upstream("/work/out")


def test_a_path_that_is_not_utf_8_can_be_stored(trace, shell, built):
    trace.open(shell, "/work/caf\udce9")
    assert built().edges("READ") == {("sh", "/work/caf\\xe9")}


@pytest.mark.parametrize(
    ("argv", "script"),
    [
        (["python3", "-u", "job.py", "data"], "/work/job.py"),
        (["awk", "-f", "job.py", "data"], "/work/job.py"),
        (["awk", "{print}", "job.py"], None),
        (["python3", "-c", "code", "job.py"], None),
        (["cat", "job.py"], None),
    ],
)
def test_an_interpreter_executes_its_script(argv, script, trace, shell, built):
    trace.program(shell, *argv, reads=["job.py", "data"])
    scripts = [file for _, file, how in built().edges("EXECUTED", "how") if how == "script"]
    assert scripts == ([script] if script else [])
