"""The guest's three disks: its own system, the run's image, and the mounts."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import EnvironmentFault, InputError
from ...core.home import home
from ...sensors import audit
from ..backend import Spec
from ..images.bases import Base
from ..images.debian import debian_location, debian_root
from ..images.store import Report, cached, location
from ..images.tools import HOST_VIEW, clone, confined, find
from ..kinds.model import MB

SYSTEM = Base().including(
    ("auditd", "busybox", "kmod", "laurel", "linux-image-cloud-amd64", "python3", "tiny-initramfs")
)
INIT = "/opt/guest/init.sh"
TIMEOUT = 1800

_GUEST = Path(__file__).with_name("guest")
_BLOCK = 4096
_INODE_BYTES = 256
_FILES_PER_MB = 64
_FINISH = f"""
chmod 755 {INIT}
python3 -m compileall -q /opt/guest
mktirfs -o /boot/initrd -m no -M no --include-modules=virtio_mmio,virtio_blk "$(ls /lib/modules)"
"""


@dataclass(frozen=True)
class System:
    """What boots. It holds the sensors, and is the same for every kind and task."""

    kernel: Path
    initrd: Path
    disk: Path


def built_kernel() -> Path | None:
    return next(debian_location(SYSTEM).glob("boot/vmlinuz-*"), None)


def system(report: Report) -> System:
    debian = debian_root(SYSTEM, "the guest's kernel and sensors", report)
    sources = sorted([*_GUEST.glob("*.py"), *_GUEST.glob("*.sh")])
    files = {f"opt/guest/{path.name}": path.read_text() for path in sources} | audit.GUEST_FILES

    def build(folder: Path) -> None:
        report("Making the guest's system disk (only once)")
        root = folder / "root"
        clone(debian, root, share=True)
        for name, text in files.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).unlink(missing_ok=True)
            (root / name).write_text(text)
            (root / name).chmod(0o644)
        _run(["--bind", str(root), "/", "--dev", "/dev"], ["sh", "-ec", _FINISH])
        (root / "boot/initrd").rename(folder / "initrd")
        next(root.glob("boot/vmlinuz-*")).rename(folder / "kernel")
        _format(folder / "disk", {"": root}, spare_mb=0)
        shutil.rmtree(root)

    folder = cached(location("guest", (debian.name, files, _FINISH)), build)
    return System(folder / "kernel", folder / "initrd", folder / "disk")


def image_disk(root: Path, spare_mb: int, report: Report) -> Path:
    def build(folder: Path) -> None:
        report("Making the image's disk (only once)")
        _format(folder / "disk", {"": root}, spare_mb)

    return cached(location("disk", (root.name, spare_mb)), build) / "disk"


def mounts_disk(spec: Spec) -> Path:
    """A copy, so that the guest shares no folder with the host."""
    sources = {str(number): mount.source.resolve() for number, mount in enumerate(spec.mounts)}
    for private in (spec.logs, spec.scratch, home(), Path.home()):
        if holder := next((s for s in sources.values() if s in private.resolve().parents), None):
            cause = f"mounts.source: a guest gets a copy of it all, and it holds {private}"
            raise InputError(cause, file=holder)
    _format(spec.scratch / "mounts", sources, spare_mb=0, owner=spec.kind.user.uid)
    return spec.scratch / "mounts"


def _format(disk: Path, contents: dict[str, Path], spare_mb: int, owner: int = 0) -> None:
    """Makes a sparse ext4 disk on which the caller's files are `owner`'s."""
    sizes = [size for source in contents.values() for size in _sizes(source)]
    inodes = len(sizes) + spare_mb * _FILES_PER_MB + 256
    used = sum(-(-size // _BLOCK) * _BLOCK for size in sizes) + inodes * _INODE_BYTES
    with disk.open("wb") as file:
        file.truncate(int(used * 1.02) + (spare_mb + 4) * MB)
    options = [*HOST_VIEW, "--bind", str(disk), "/tmp/disk"]
    for name, source in contents.items():
        options += ["--ro-bind", str(source), f"/tmp/root/{name}"]
    layout = ["-b", str(_BLOCK), "-I", str(_INODE_BYTES), "-N", str(inodes), "-m", "0"]
    features = ["-O", "^has_journal,^resize_inode,^metadata_csum,uninit_bg", "-E", "no_copy_xattrs"]
    argv = [find("mke2fs"), "-qFt", "ext4", *layout, *features, "-d", "/tmp/root", "/tmp/disk"]
    _run(options, argv, owner)


def _sizes(source: Path) -> list[int]:
    below = (os.path.join(at, n) for at, folders, files in os.walk(source) for n in folders + files)
    return [os.lstat(path).st_size for path in (source, *below)]


def _run(options: list[str], argv: list[str], uid: int = 0) -> None:
    if failure := confined([*options, "--chdir", "/"], argv, timeout=TIMEOUT, uid=uid):
        raise EnvironmentFault(f"a disk for the guest could not be made: {failure}")
