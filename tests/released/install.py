"""Installs a release from the checkout's own history."""

import io
import subprocess
import sysconfig
import tarfile
import venv

from support import ROOT, lacking, program


def install(commit, folder):
    """Returns the Python of a new environment that holds it. Its source is in `folder/source`."""
    archive = subprocess.run([program("git"), "-C", ROOT, "archive", commit], capture_output=True)
    if archive.returncode:
        lacking(f"needs the commit {commit} in git's history: {archive.stderr.decode().strip()}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder / "source")
    environment = folder / "venv"
    venv.create(environment, symlinks=True)
    # Our packages are lent, so that pip fetches only what the release needs and we lack. The .pth
    # files among them are not read, which keeps the editable checkout out.
    lent = dict.fromkeys(sysconfig.get_path(name) for name in ("purelib", "platlib"))
    [packages] = environment.glob("lib/python*/site-packages")
    (packages / "lent.pth").write_text("".join(f"{path}\n" for path in lent))
    python = environment / "bin" / "python"
    pip = [python, "-P", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, f"{folder / 'source'}[mcp]"], check=True)
    where = "import agentspoor; print(*agentspoor.__path__)"
    found = subprocess.run([python, "-P", "-c", where], check=True, capture_output=True, text=True)
    assert found.stdout.strip() == str(packages / "agentspoor"), "the release is not alone"
    return python
