"""What a recorded command is given on its standard input."""

import pytest

from support.runs import output, record

pytestmark = pytest.mark.slow


def test_bytes_come_through_a_pipe_and_need_not_be_read(tmp_path):
    run = record(tmp_path, "[ -p /dev/stdin ] && head -c 3", stdin=b"abc" * 100_000)
    assert (output(run), run.record.status) == ("abc", "completed")


def test_a_talk_answers_what_it_hears_and_ends_a_command_that_stays(tmp_path, monkeypatch):
    monkeypatch.setattr("agentspoor.runner.talk.PARTING_SECONDS", 0)

    def talk(stdin, stdout):
        stdin.write(stdout.readline().upper())
        stdin.flush()
        assert stdout.readline() == b"got HELLO\n"

    run = record(tmp_path, "echo hello; read word; echo got $word; sleep 600", talk=talk)
    assert output(run, stream="stdin") == "HELLO\n"
    assert (run.record.status, run.record.partial) == ("completed", False)


def test_a_talk_that_waits_in_vain_ends_with_the_command(tmp_path):
    late = {"agent": {"timeout": 0.2}}
    run = record(tmp_path, "sleep 600", late, talk=lambda _, stdout: stdout.read())
    assert run.record.stopped == "timeout"
