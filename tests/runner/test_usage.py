import os
import shutil

from agentspoor.core.vetting import CPU_SECONDS, Vetting
from agentspoor.runner.usage import Usage


def sampled(proc, *rounds):
    """Each round has the seconds that its processes have computed. Each has waited for 3 s."""
    vetting = Vetting(target="a", kind="skill", hash="", root="/a", step="script", source="a")
    usage, pids = Usage(proc, vetting), iter(range(2, 99))
    for seconds in rounds:
        shutil.rmtree(proc)
        for each in seconds:
            (folder := proc / str(next(pids))).mkdir(parents=True)
            (folder / "status").write_text("Name:\ta\nNSpid:\t9\t2\n")
            (folder / "stat").write_text(f"2 (a) {'0 ' * 11}{each * os.sysconf('SC_CLK_TCK')}")
            (folder / "schedstat").write_text("1 3000000000 1")
        usage.sample()
    return vetting.cpu_seconds, usage.overtime()


def test_calls_in_a_row_do_not_add_up_and_get_back_their_wait(tmp_path):
    assert sampled(tmp_path, [2], [3], [2], [2]) == (3, 3)


def test_workers_add_up_and_get_no_more_time(tmp_path):
    assert sampled(tmp_path, [CPU_SECONDS, 2], [1]) == (CPU_SECONDS + 2, 0)
