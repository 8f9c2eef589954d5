"""What only the vm back end does. All tests but the probe's share one real guest."""

import json
import time
from contextlib import contextmanager
from threading import Event
from types import SimpleNamespace

import pytest

from agentspoor.core.errors import EnvironmentFault, InputError
from agentspoor.runner import vm
from agentspoor.runner.backend import ROOT, Command, Spec
from agentspoor.runner.images import prepare_image
from agentspoor.runner.kinds import Mount, User, load_kind, merged
from agentspoor.runner.network import open_network
from agentspoor.runner.talk import talking
from agentspoor.runner.vm import qemu
from agentspoor.sensors import audit
from support import program
from support.runs import processes_naming, write_tree

pytestmark = pytest.mark.slow

# Runs as root, and ends by making more records in a second than the test's rules let through.
ROOT_AGENT = r"""
    can() { if (eval "$2") >/dev/null 2>&1; then echo "$1"; fi; }
    can write_image 'echo planted >/etc/planted'
    can see_sensors 'grep -l "audit[d]" /proc/[0-9]*/comm'
    can see_logs 'ls /run/sensors || ls /proc/1/root/'
    can change_user 'setpriv --reuid 65534 true'
    can leave_root 'chroot / true || unshare -U true'
    can make_disk 'mknod /tmp/disk b 254 0'
    can tune_kernel 'echo 1 >/proc/sys/vm/drop_caches'
    can set_clock 'date -s 2001-01-01'
    kill -KILL -1 1
"""
FLOOD = "for i in {1..3000}; do : </dev/null; done; sleep 2"


@pytest.fixture(scope="module")
def kind():
    for name in ("mmdebstrap", qemu.PROGRAM):
        program(name)
    return merged(load_kind("vm"), {"limits": {"memory_mb": 128, "processes": 20}})


@contextmanager
def booted(kind, folder, mounts=()):
    logs, scratch = folder / "logs", folder / "scratch"
    logs.mkdir()
    scratch.mkdir()
    with open_network(kind.network, logs) as network:
        places = {"logs": logs, "scratch": scratch, "mounts": mounts}
        spec = Spec(kind=kind, image=prepare_image(kind), network=network, **places)
        with vm.start(spec) as environment:
            yield environment


def execute(environment, script, user=ROOT, **options):
    said = bytearray()
    argv = ["/bin/bash", "-c", script] if isinstance(script, str) else script
    streams = {"stdout": said.extend, "stderr": lambda _: None}
    env = {"PATH": "/usr/bin:/usr/sbin"}
    command = Command(argv=argv, user=user, cwd="/", env=env, timeout=200, **streams, **options)
    return environment.execute(command), bytes(said)


@pytest.fixture(scope="module")
def guest(kind, tmp_path_factory):
    folder = write_tree(tmp_path_factory.mktemp("guest"), {"private.txt": "private"})
    (folder / "private.txt").chmod(0o600)
    disk = vm.prepare(kind, prepare_image(kind)).disk
    changed = disk.stat().st_mtime_ns
    mounts = [Mount(source=folder / "private.txt", target="/opt/private.txt")]
    with booted(kind, folder, mounts) as environment:
        yield SimpleNamespace(
            environment=environment, logs=folder / "logs", disk=disk, changed=changed
        )


@pytest.fixture(scope="module")
def recorded(guest):
    """A rate limit makes the real kernel drop records, once the flood begins."""
    rules = audit.rules
    flood = f"{ROOT_AGENT}\nsleep 2; {FLOOD}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(audit, "rules", lambda uid: f"{rules(uid)}-r 300\n")
        patch.setattr(audit, "CALLS", {"proc": "execve", "open": "openat"})
        began = time.time()
        ended, said = execute(guest.environment, flood, record=True)
    return SimpleNamespace(ended=ended, could=said.split(), began=began, finished=time.time())


def test_an_agent_that_is_root_owns_its_files_and_nothing_else(recorded):
    assert (recorded.ended.code, recorded.could) == (0, [b"write_image"])


def test_both_sensors_outlive_its_kill(recorded, guest):
    for name in (audit.LOG_NAME, audit.LAUREL_LOG_NAME):
        assert b"spoor-end-" in (guest.logs / name).read_bytes()


def test_the_guest_keeps_the_hosts_time(recorded, guest):
    lines = (guest.logs / audit.LAUREL_LOG_NAME).read_text().splitlines()
    times = [float(json.loads(line)["ID"].partition(":")[0]) for line in lines]
    assert recorded.began - 1 < min(times) < max(times) - 4 < recorded.finished - 3


def test_records_that_the_kernel_lost_are_a_gap(recorded):
    (gap,) = recorded.ended.unseen
    assert gap.startswith("The guest's kernel lost ")


def test_the_cached_image_stays_unchanged(recorded, guest):
    assert execute(guest.environment, "sync; cat /etc/planted")[1] == b"planted\n"
    assert guest.disk.stat().st_mtime_ns == guest.changed


def test_large_input_and_output_pass_unchanged(guest, tmp_path):
    data = bytes(range(251)) * 5000
    (tmp_path / "input").write_bytes(data)
    assert execute(guest.environment, "cat", stdin=tmp_path / "input")[1] == data
    assert execute(guest.environment, "head -c 3", stdin=tmp_path / "input")[1] == data[:3]


def test_input_may_wait_for_output(guest):
    def talk(stdin, stdout):
        stdin.write(stdout.readline().upper())

    said = bytearray()
    with talking(talk, lambda _: None, None) as line:
        streams = {"stdout": line.output.put, "stderr": said.extend, "stdin": line.stdin}
        argv = ["/bin/sh", "-c", "echo hello; /bin/cat >&2"]
        guest.environment.execute(
            Command(argv=argv, user=ROOT, cwd="/", env={}, timeout=200, **streams)
        )
    assert said == b"HELLO\n"


def test_a_private_file_can_be_mounted_and_not_changed(guest):
    script = "cat /opt/private.txt >/dev/stdout; echo x >/opt/private.txt"
    ended, said = execute(guest.environment, script, User())
    assert (ended.code, said) == (1, b"private")


@pytest.mark.parametrize(
    ("script", "code", "stopped"),
    [
        ("tail /dev/zero; sleep 100", None, "memory"),
        ("for i in {1..40}; do sleep 100 & done; wait", None, "processes"),
        ("kill -TERM $$", 143, None),
        (["no-such-program"], 127, None),
        (["/etc/passwd"], 126, None),
    ],
)
def test_how_a_command_ends(guest, script, code, stopped):
    ended, _ = execute(guest.environment, script, User())
    assert (ended.code, ended.stopped) == (code, stopped)


def test_a_command_can_be_cancelled(guest):
    cancel = Event()
    cancel.set()
    assert execute(guest.environment, "sleep 100", cancel=cancel)[0].stopped == "cancelled"
    assert execute(guest.environment, "true")[0].code == 0


def test_a_guest_that_does_not_start_in_time_is_a_fault_and_is_killed(kind, tmp_path):
    hasty = merged(kind, {"start_timeout": 0.01})
    mounts = [Mount(source=write_tree(tmp_path / "data", {"a": ""}), target="/opt/data")]
    with pytest.raises(EnvironmentFault, match="did not start"), booted(hasty, tmp_path, mounts):
        pass
    assert processes_naming(str(tmp_path)) == []


def test_a_mount_that_holds_the_evidence_is_refused(kind, tmp_path):
    mounts = [Mount(source=tmp_path, target="/opt/data")]
    with pytest.raises(InputError, match=r"mounts\.source"), booted(kind, tmp_path, mounts):
        pass


def test_the_probe_tells_a_kernel_that_boots_from_one_that_does_not(kind):
    kernel = vm.prepare(kind, prepare_image(kind)).system.kernel
    assert qemu.boots(kernel, 200, kvm=False)
    assert not qemu.boots(kernel, 0.05, kvm=False)
