"""`start.py` in a small stand-in for the course, whose packages are on a school's mirror alone."""

import hashlib
import json
import os
import shutil
import ssl
import subprocess
import sys
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from uv import find_uv_bin

from autograder import CannotGrade
from autograder.run import downloads

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it takes openssl, and uv for Linux")

PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import shutil
def build_editable(folder, *_, **__):
    shutil.copy("cours-1-py3-none-any.whl", folder)
    return "cours-1-py3-none-any.whl"
"""
NEEDS = "".join(
    f"Provides-Extra: {extra}\nRequires-Dist: {name}; extra == '{extra}'\n"
    for extra, name in [("teacher", "bureau"), ("dev", "outil")]
)


def write_wheel(folder, name, files, metadata="", tag="py3-none-any"):
    folder.mkdir(parents=True, exist_ok=True)
    files = files | {
        f"{name}-1.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n{metadata}",
        f"{name}-1.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{name}-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-1-{tag}.whl", "w") as wheel:
        for path, content in files.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = 0o100755 << 16
            wheel.writestr(member, content)


@pytest.fixture
def mirror(tmp_path):
    """It also answers as a proxy does, for any host, and from its own files."""
    folder = tmp_path / "mirror"
    write_wheel(folder / "bureau", "bureau", {"voisins.py": "print('le cours')"})
    write_wheel(folder / "outil", "outil", {"pytest.py": "print('les tests')"})
    write_wheel(folder / "uv", "uv", {"uv-1.data/scripts/uv": Path(find_uv_bin()).read_bytes()})

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return f"{folder}{urlsplit(path).path}"

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.address = folder, f"127.0.0.1:{server.server_port}"
        server.open = threading.Thread(target=server.serve_forever, daemon=True).start
        yield server
        server.shutdown()


@pytest.fixture
def start(root, tmp_path):
    clone = tmp_path / "Mon cours d'été"
    write_wheel(clone, "cours", {}, NEEDS)
    shutil.copy(root / "start.py", clone)
    for name, text in {"pyproject.toml": PROJECT, "backend.py": BACKEND, "requirements.txt": ""}.items():
        (clone / name).write_text(text)

    def run(settings, *arguments, code=0):
        (tmp_path / "pip.conf").write_text(f"[global]\nretries = 0\n{settings}")
        env = {"PATH": os.defpath, "HOME": str(tmp_path), "PIP_CONFIG_FILE": str(tmp_path / "pip.conf")}
        command = [sys.executable, clone / "start.py", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=300)
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr

    run.clone = clone
    return run


def open_with_own_certificate(mirror, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "école.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=ecole -addext subjectAltName=IP:127.0.0.1"
    options = ["-addext", "basicConstraints=CA:FALSE", "-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *options], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    mirror.socket = context.wrap_socket(mirror.socket, server_side=True)
    mirror.open()
    return certificate


def test_a_mirror_with_its_own_certificate(start, mirror, tmp_path):
    certificate = open_with_own_certificate(mirror, tmp_path)
    index = f"index-url = https://{mirror.address}/\n"

    refused = start(index, code=1)
    assert "certificat" in refused and "docs/systems.md" in refused and "Traceback" not in refused
    first = start(f"{index}cert = {certificate}")
    assert "le cours" in first and "avec pip" not in first
    assert list(start.clone.glob(".venv/**/pytest.py")) == []
    assert start("no-index = yes") == "le cours\n"
    assert "les tests" in start(f"{index}cert = {certificate}", "test")
    assert start("no-index = yes", "test") + start("no-index = yes") == "les tests\nle cours\n"


def test_a_proxy(start, mirror):
    """Only the proxy can answer for a host under `.invalid`."""
    mirror.open()
    settings = f"proxy = http://{mirror.address}\n[install]\nindex-url = http://ecole.invalid/\n"
    printed = start(f"{settings}trusted-host = ecole.invalid")
    assert "le cours" in printed and "avec pip" not in printed


def test_two_starts_at_once_install_once(start, mirror):
    mirror.open()
    with ThreadPoolExecutor() as pool:
        printed = list(pool.map(start, [f"index-url = http://{mirror.address}/"] * 2))
    assert all("le cours" in each for each in printed)
    assert sorted("Installation dans .venv" in each for each in printed) == [False, True]


def test_pip_takes_over_on_a_mirror_that_lacks_uv(start, mirror):
    shutil.rmtree(mirror.folder / "uv")
    mirror.open()
    printed = start(f"index-url = http://{mirror.address}/")
    assert "avec pip" in printed and "le cours" in printed


def test_the_network_is_not_blamed_for_a_package_that_this_machine_lacks(start, mirror):
    shutil.rmtree(mirror.folder / "bureau")
    write_wheel(mirror.folder / "bureau", "bureau", {}, tag="py3-none-win_amd64")
    mirror.open()
    printed = start(f"index-url = http://{mirror.address}/", code=1)
    assert "bureau" in printed and "pour cette machine" in printed and "Internet" not in printed


def test_deno_trusts_the_certificate_that_pip_was_given(mirror, tmp_path, monkeypatch):
    deno, version = downloads.deno(), downloads.PYODIDE.partition("@")[2]
    (tmp_path / "package").mkdir()
    (tmp_path / "package/pyodide.asm.wasm").write_text("stand-in")
    (tmp_path / "package/package.json").write_text(json.dumps({"name": "pyodide", "version": version}))
    (tmp_path / "package/index.js").write_text("")
    with tarfile.open(mirror.folder / "p.tgz", "w:gz") as archive:
        archive.add(tmp_path / "package", "package")
    digest = hashlib.sha1((mirror.folder / "p.tgz").read_bytes()).hexdigest()
    release = {"version": version, "dist": {"tarball": f"https://{mirror.address}/p.tgz", "shasum": digest}}
    listing = {"name": "pyodide", "versions": {version: release}, "dist-tags": {"latest": version}}
    (mirror.folder / "pyodide").write_text(json.dumps(listing))
    certificate = open_with_own_certificate(mirror, tmp_path)

    (tmp_path / "real cache").mkdir()
    (tmp_path / "cache").symlink_to(tmp_path / "real cache")
    environment = {
        "PATH": os.defpath,
        "HOME": str(tmp_path),
        "PIP_CONFIG_FILE": str(tmp_path / "pip.conf"),
        "NPM_CONFIG_REGISTRY": f"https://{mirror.address}/",
        downloads.CACHE_VARIABLE: str(tmp_path / "cache"),
    }
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(downloads, "deno", lambda: deno)
    with pytest.raises(CannotGrade, match="UnknownIssuer"):
        downloads.pyodide()
    (tmp_path / "pip.conf").write_text(f"[global]\ncert = {certificate}\n")
    assert downloads.pyodide().parent == tmp_path / "real cache"
