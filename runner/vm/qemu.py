"""QEMU's command line, and whether it may use KVM."""

import os
import platform
import re
import subprocess
from pathlib import Path

from ...core.errors import EnvironmentFault
from ..images.store import cached, location
from ..images.tools import find
from ..kinds import Limits
from .disks import INIT, System

PROGRAM = "qemu-system-x86_64"
KVM = "/dev/kvm"
PROBE_SECONDS = 5
# For the guest's kernel, the sensors and their queues, on top of the commands' limit.
SYSTEM_MB = 512

_KERNEL_OPTIONS = "console=ttyS0 quiet panic=-1 reboot=t mitigations=off no_timer_check"
# x86-64-v2, which numpy and Bun need.
_EMULATED_CPU = "qemu64,+popcnt,+sse4.1,+sse4.2,+ssse3"
_CONFINED = "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny"


def check_machine() -> None:
    if platform.machine() != "x86_64":
        raise EnvironmentFault(f"the vm back end needs an x86_64 host, not {platform.machine()}")
    find(PROGRAM)


def kvm_opens() -> bool:
    return os.access(KVM, os.R_OK | os.W_OK)


def kvm_works(kernel: Path) -> bool:
    """The device can open and then run nothing, so try a kernel, once per boot of the host."""
    if not kvm_opens():
        return False

    def probe(folder: Path) -> None:
        if boots(kernel, PROBE_SECONDS, kvm=True):
            (folder / "works").touch()

    boot = Path("/proc/sys/kernel/random/boot_id").read_text()
    return (cached(location("kvm", boot), probe) / "works").exists()


def boots(kernel: Path, timeout: float, *, kvm: bool) -> bool:
    """With no disk, a kernel that runs gets as far as looking for one, and QEMU then exits."""
    argv = [*_machine(kernel, kvm=kvm), "-m", "256", "-append", _kernel_options(kvm=kvm)]
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        return False
    return b"Unable to mount root" in done.stdout


def command_line(
    system: System, image: Path, mounts: Path | None, limits: Limits, port: int, *, kvm: bool
) -> list[str]:
    """`port` is the descriptor of a socket. The console goes to standard output."""
    cpus = min(limits.cpus, len(os.sched_getaffinity(0)))
    argv = [
        *_machine(system.kernel, kvm=kvm),
        *("-smp", str(cpus), "-m", str(limits.memory_mb + SYSTEM_MB)),
        *("-initrd", str(system.initrd)),
        *("-append", f"{_kernel_options(kvm=kvm)} root=/dev/vda ro init={INIT}"),
        *_drive("system", system.disk, "readonly=on"),
        # Writes go to a nameless temporary file, so every run starts from the same image.
        *_drive("image", image, "snapshot=on"),
        *(_drive("mounts", mounts, "readonly=on") if mounts else ()),
    ]
    argv += ["-netdev", "user,id=net,ipv6=off", "-device", "virtio-net-device,netdev=net"]
    argv += ["-device", "virtio-rng-device", "-device", "virtio-serial-device,max_ports=2"]
    argv += ["-chardev", f"socket,id=port,fd={port}", "-device", "virtserialport,chardev=port"]
    return argv


def _machine(kernel: Path, *, kvm: bool) -> list[str]:
    return [
        *(find(PROGRAM), "-machine", "microvm,rtc=on", "-nodefaults", "-no-user-config"),
        *(("-accel", "kvm", "-cpu", "host") if kvm else ("-accel", "tcg", "-cpu", _EMULATED_CPU)),
        *("-no-reboot", "-display", "none", "-serial", "stdio", "-sandbox", _CONFINED),
        *("-kernel", str(kernel)),
    ]


def _kernel_options(*, kvm: bool) -> str:
    # An emulated guest sees the host's cycle counter. On a busy host it fails to measure the
    # counter's rate, and hangs. BogoMIPS are twice that rate in MHz.
    found = re.search(r"^bogomips\s*: ([\d.]+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    if kvm or not found:
        return _KERNEL_OPTIONS
    return f"{_KERNEL_OPTIONS} tsc=reliable tsc_early_khz={round(float(found[1]) * 500)}"


def _drive(name: str, file: Path, mode: str) -> list[str]:
    path = str(file).replace(",", ",,")
    return [
        *("-drive", f"id={name},file={path},format=raw,if=none,{mode}"),
        *("-device", f"virtio-blk-device,drive={name}"),
    ]
