"""The launchers that a teacher double-clicks, beside a stand-in for `start.py`, then a second start."""

import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.browser.lab import PATIENCE_SECONDS, private_environment
from tests.grading.courses import term_course
from tests.systems.wine import windows, windows_path  # noqa: F401 - a fixture

LINUX, MAC = "Lancer Voisins - Linux.sh", "Lancer Voisins - Mac.command"
WINDOWS = "Lancer Voisins - Windows.bat"
STARTS = "import sys; open('started', 'w').write(' '.join(sys.argv[1:]))"
FAILS = "raise SystemExit('une panne')"


@pytest.fixture
def folder(root, tmp_path):
    """The course as an archive may leave it: an awkward name, and no file that may be run."""
    folder = tmp_path / "Cours d'été & co (1)"
    folder.mkdir()
    for name in (LINUX, MAC, WINDOWS):
        shutil.copyfile(root / name, folder / name)
    (folder / "start.py").write_text(STARTS)
    return folder


def write_program(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def programs(tmp_path):
    """The one folder of the PATH. It has no Python."""
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("sh", "dirname", "uname"):
        (programs / name).symlink_to(shutil.which(name))
    return programs


def launch(launcher, programs, **env):
    return subprocess.Popen(
        ["/bin/sh", launcher],
        cwd="/",
        env={"PATH": str(programs), **env},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def read_until_it_waits(process):
    """What a launcher printed before it asked for a key. It must stay until it gets one."""
    printed = ""
    while "Appuyez sur Entrée" not in printed:
        line = process.stdout.readline()
        assert line, printed
        printed += line
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.3)
    process.communicate("\n", timeout=60)
    assert process.returncode == 1
    return printed


@pytest.mark.parametrize("name", [LINUX, MAC])
def test_a_launcher_starts_the_desk_from_its_own_folder(folder, programs, name):
    (programs / "python3").symlink_to(sys.executable)
    with launch(folder / name, programs) as process:
        assert process.wait(60) == 0
    assert (folder / "started").read_text() == "--teacher"


@pytest.mark.parametrize("name", [LINUX, MAC])
def test_an_error_keeps_the_window_open(folder, programs, name):
    (programs / "python3").symlink_to(sys.executable)
    (folder / "start.py").write_text(FAILS)
    assert "une panne" in read_until_it_waits(launch(folder / name, programs))
    (folder / "start.py").unlink()
    assert "extrayez-la" in read_until_it_waits(launch(folder / name, programs))


def test_a_python_that_is_missing_or_too_old_is_explained(folder, programs):
    assert "Python 3.11" in read_until_it_waits(launch(folder / LINUX, programs))
    as_if_old = "import sys; sys.version_info = (3, 9); exec(sys.argv[2])"
    write_program(programs / "python3", f'exec "{sys.executable}" -c "{as_if_old}" "$@"')
    assert "trop ancien" in read_until_it_waits(launch(folder / LINUX, programs))
    assert not (folder / "started").exists()


def test_on_a_linux_desktop_the_launcher_opens_a_terminal(folder, programs):
    (programs / "python3").symlink_to(sys.executable)
    write_program(programs / "xterm", 'echo "terminal $1"; shift; exec "$@"')
    with launch(folder / LINUX, programs, DISPLAY="stand-in") as process:
        assert process.communicate(timeout=60)[0] == "terminal -e\n"
    assert (folder / "started").read_text() == "--teacher"


def test_git_gives_each_launcher_its_line_endings_and_its_permission(root):
    listed = subprocess.check_output(["git", "ls-files", "--stage", "--eol", "Lancer*"], cwd=root, text=True)
    linux, mac, batch = listed.splitlines()
    assert all(line.startswith("100755") and "eol=lf" in line for line in (linux, mac))
    assert "eol=crlf" in batch


def test_the_windows_launcher(windows, folder):  # noqa: F811
    def double_click(code, **env):
        """The key that closes the window is typed in advance."""
        (folder.parent / "key").write_text("\n")
        command = f'call "%LAUNCHER%" < {windows_path(folder.parent / "key")}'
        (folder.parent / "click.bat").write_text(command)
        env["LAUNCHER"] = windows_path(folder / WINDOWS)
        return windows.run("cmd", "/c", "click.bat", cwd=folder.parent, code=code, env=env, timeout=120)

    assert "Python 3.11" in double_click(1, WINEPATH="")
    assert "Appuyez" not in double_click(0)
    assert (folder / "started").read_text() == "--teacher"
    (folder / "start.py").write_text(FAILS)
    printed = double_click(1)
    assert "une panne" in printed and "Appuyez sur une touche" in printed
    (folder / "start.py").unlink()
    assert "Extraire tout" in double_click(1)


def test_a_second_start_shows_the_desk_that_runs(tmp_path):
    course = term_course(tmp_path / "course")
    (course / "course.toml").write_text('language = "pt"')
    opened = tmp_path / "opened"
    write_program(tmp_path / "browser", f'echo "$1" >> "{opened}"')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    env = private_environment(tmp_path) | {"BROWSER": str(tmp_path / "browser"), "JUPYTER_PORT": port}
    env.pop("AUTOGRADER_LANG", None)

    def start():
        command = [Path(sys.executable).with_name("voisins"), "--teacher", course]
        return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def wait_for_pages(count):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not opened.exists() or len(opened.read_text().split()) < count:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return opened.read_text().split()

    started = [start(), start()]
    try:
        first_page, second_page = wait_for_pages(2)
        assert first_page == second_page
        [description] = tmp_path.glob("runtime/jpserver-*.json")
        server, second = sorted(started, key=lambda each: description.name != f"jpserver-{each.pid}.json")
        assert "já está em execução" in second.communicate(timeout=60)[0]
        assert (second.returncode, server.poll()) == (0, None)

        # A desk that was killed does not stand in the way of the next one.
        server.kill()
        printed = server.communicate()[0]
        assert "Seu painel vai abrir" in printed and f":{port}/desk?token=" in printed
        started.append(start())
        assert wait_for_pages(3)[2].endswith(f"jpserver-{started[2].pid}-open.html")
    finally:
        for process in started:
            process.terminate()
            process.wait()
            process.stdout.close()
