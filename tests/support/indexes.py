"""A small package index on loopback, for pip and npm."""

import hashlib
import io
import json
import os
import tarfile
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


@contextmanager
def site(login=None, tls=None):
    """Serves `pages` by path, to whoever has the login. A str in place of bytes is a redirect."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.path, self.headers["Authorization"]))
            page = server.pages.get(self.path)
            allowed = not login or self.headers["Authorization"] in login
            status = 404 if page is None else 302 if isinstance(page, str) else 200
            body = page if status == 200 and allowed else b""
            self.send_response(status if allowed else 401)
            self.send_header("Location", page if status == 302 else "")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.pages, server.asked = {}, []
        server.url = f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def only_these_settings(monkeypatch, folder, npmrc="", **variables):
    """Keeps the host's pip and npm from this machine's own index."""
    for name in list(os.environ):
        if name.lower().startswith(("pip_", "npm_", "uv_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    (folder / "npmrc").write_text(npmrc)
    files = {"NPM_CONFIG_USERCONFIG": folder / "npmrc", "NPM_CONFIG_GLOBALCONFIG": folder / "none"}
    files |= {"PIP_CONFIG_FILE": os.devnull, "NETRC": folder / "netrc"}
    for name, value in (files | variables).items():
        monkeypatch.setenv(name, str(value))


def tarball(top, files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"{top}/{name}")
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return content.getvalue()


def wheel(name, files, entry_points=""):
    content, info = io.BytesIO(), f"{name}-1.dist-info"
    described = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{entry_points}",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(content, "w") as archive:
        for path, text in (files | described).items():
            archive.writestr(path, text)
    return content.getvalue()


def offer_python(index, files, name, filename, content):
    """`files` is the site that serves the archive."""
    link = f"{files.url}/{filename}#sha256={hashlib.sha256(content).hexdigest()}"
    index.pages[f"/simple/{name}/"] = f'<!DOCTYPE html><a href="{link}">{filename}</a>'.encode()
    files.pages[f"/{filename}"] = content


def offer_node(index, name, files, **package):
    """Returns the package's entry in a lock file."""
    package |= {"name": name, "version": "1.0.0"}
    content = tarball("package", files | {"package.json": json.dumps(package)})
    path = f"/npm/{name}/-/{name.rpartition('/')[2]}-1.0.0.tgz"
    dist = {"tarball": index.url + path, "shasum": hashlib.sha1(content).hexdigest()}
    versions = {"1.0.0": package | {"dist": dist, "hasInstallScript": "scripts" in package}}
    page = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": versions}
    index.pages |= {f"/npm/{name.replace('/', '%2f')}": json.dumps(page).encode(), path: content}
    return {"version": "1.0.0"}
