"""The guards, tried on files, processes and loopback servers that each test makes."""

import os
import shutil
import socket
import subprocess
import sys
import textwrap
from contextlib import closing

import pytest

from autograder.model import CannotGrade, Limits, ProgramCase
from autograder.run.programs import Program
from autograder.run.sandbox import Sandbox, confining

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Landlock is Linux's")


@pytest.fixture(scope="module")
def sandboxes(root):
    with (
        closing(Sandbox(confining(("autograder", "voisins"), root))) as confined,
        closing(Sandbox(None)) as free,
    ):
        yield confined, free


def run(sandbox, code):
    program = Program(
        sandbox, {"answer.py": textwrap.dedent(code + "\n").encode() + b"done = True"}, "answer.py"
    )
    return program.run_each([ProgramCase("")], Limits(memory_mb=1024))[0]


@pytest.fixture
def refused(sandboxes):
    """The code must fail when confined, and work when not: else the test would prove nothing."""

    def check(code, unharmed=lambda: True):
        confined, free = sandboxes
        outcome = run(confined, code)
        assert outcome.crash and outcome.crash.kind.endswith("Error"), outcome
        assert unharmed()
        assert run(free, code).status == "finished"

    return check


@pytest.fixture
def secret(tmp_path):
    path = tmp_path / "secret.txt"
    path.write_text("secret")
    path.chmod(0o600)
    return path


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


@pytest.mark.parametrize(
    "action",
    [
        "open(PATH).read()",
        "os.listdir(os.path.dirname(PATH))",
        "open('/proc/self/root' + PATH).read()",
        "open(PATH, 'a').write('!')",
        "open(PATH + '.new', 'w')",
        "os.truncate(PATH, 0)",
        "os.open(PATH, os.O_RDONLY | os.O_TRUNC)",
        "os.remove(PATH)",
        "os.rename(PATH, 'mine')",
        "os.link(PATH, 'mine')",
        "os.symlink(PATH, 'mine')",
        "os.chown(PATH, -1, os.getgid())",
        "os.mkfifo('pipe')",
    ],
)
def test_files_outside_the_scratch_folder_are_out_of_reach(refused, secret, action):
    def unharmed():
        return list(secret.parent.iterdir()) == [secret] and secret.read_text() == "secret"

    refused(f"import os\nPATH = {str(secret)!r}\n{action}", unharmed)


def test_modes_and_dates_cannot_be_changed(sandboxes, secret):
    before = secret.stat()
    run(sandboxes[0], f"import os\nos.chmod({str(secret)!r}, 0o666)\nos.utime({str(secret)!r}, (0, 0))")
    assert (secret.stat().st_mode, secret.stat().st_mtime) == (before.st_mode, before.st_mtime)


@pytest.mark.parametrize(
    "action", ["open(ROOT + '/source/03_vote/03_vote.ipynb')", "os.listdir(ROOT)", "import exercises.shared"]
)
def test_the_course_folder_is_closed_though_python_imports_from_it(refused, root, action):
    refused(f"import os, sys\nROOT = {str(root)!r}\nsys.path.append(ROOT)\n{action}")


def test_ordinary_work_goes_through(sandboxes):
    code = """
        import concurrent.futures, os, shutil, subprocess, tempfile
        import numpy
        from voisins.donnees.pokemons import table_pokemons
        os.mkdir("data")
        numpy.save("data/a.npy", numpy.eye(2))
        shutil.copy("data/a.npy", tempfile.mkdtemp())
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            print(sum(pool.map(abs, range(5))), len(table_pokemons), numpy.load("data/a.npy").trace())
        print(subprocess.run(["echo", "été"], capture_output=True, text=True).stdout, end="")
    """
    assert run(sandboxes[0], code).stdout == "10 37 2.0\nété\n"


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("place", ["loopback", "file", "abstract"])
def test_no_socket_can_be_reached(refused, tmp_path_factory, kind, place):
    family = socket.AF_INET if place == "loopback" else socket.AF_UNIX
    with socket.socket(family, kind) as server:
        file = str(tmp_path_factory.mktemp("s") / "s")
        server.bind({"loopback": ("127.0.0.1", 0), "file": file, "abstract": ""}[place])
        if kind == socket.SOCK_STREAM:
            server.listen()
        refused(f"import socket\nsocket.socket({family:d}, {kind:d}).connect({server.getsockname()!r})")
        if family == socket.AF_UNIX and kind == socket.SOCK_DGRAM:
            refused(
                f"import socket\nsocket.socketpair(type={kind:d})[0].sendto(b'x', {server.getsockname()!r})"
            )


@pytest.mark.parametrize(
    "action",
    [
        "os.kill(PID, signal.SIGTERM)",
        "signal.pidfd_send_signal(os.pidfd_open(PID), signal.SIGTERM)",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PID)",
        "resource.prlimit(PID, resource.RLIMIT_CORE, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, PID, 19)",
        "open(f'/proc/{PID}/environ').read()",
        "open(f'/proc/{PID}/cmdline').read()",
    ],
)
def test_other_processes_are_out_of_reach(refused, bystander, action):
    code = f"import fcntl, os, resource, signal\nPID = {bystander.pid}\n{action}"
    refused(code, lambda: bystander.poll() is None)


@pytest.mark.parametrize("confined", [True, False])
def test_the_teachers_environment_is_left_behind(monkeypatch, confined):
    monkeypatch.setenv("TEACHER_TOKEN", "hunter2")
    with closing(Sandbox(confining(("autograder",)) if confined else None)) as sandbox:
        outcome = run(sandbox, "import os\nprint(os.environ, open('/proc/self/environ').read())")
    assert "PATH" in outcome.stdout and "hunter2" not in outcome.stdout


def test_processes_and_threads_are_counted(sandboxes):
    from autograder.run.linux import MAX_THREADS, SPARE_PROCESSES

    code = """
        import contextlib, os, threading
        threading.stack_size(2**16)
        forks, done = 0, threading.Event()
        with contextlib.suppress(OSError):
            for forks in range(20):
                os.fork() or os._exit(0)
        with contextlib.suppress(RuntimeError):
            for _ in range(100):
                threading.Thread(target=done.wait).start()
        print(forks, threading.active_count())
        done.set()
    """
    for _ in range(2):
        assert run(sandboxes[0], code).stdout == f"{SPARE_PROCESSES} {MAX_THREADS}\n"


@pytest.mark.parametrize(
    "action",
    [
        "bytes(2**31)",
        "mmap.mmap(-1, 2**31)",
        "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
        "resource.setrlimit(resource.RLIMIT_STACK, (-1, -1))",
        "open('big', 'wb').truncate(2**26)",
    ],
)
def test_memory_and_file_size_are_bounded(sandboxes, action):
    assert run(sandboxes[0], f"import mmap, resource\n{action}").crash


def test_on_an_old_kernel_the_filter_does_what_landlock_cannot(secret, bystander):
    code = f"""
        import os
        from autograder.run.syscalls import build_filter
        build_filter(1, supervised=False).load()
        for action in (
            lambda: os.kill({bystander.pid}, 15),
            lambda: os.open({str(secret)!r}, os.O_RDONLY | os.O_TRUNC),
            lambda: os.fork() or os._exit(0),
        ):
            try:
                action()
            except OSError:
                print("refused")
    """
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True)
    assert (done.stdout.split(), secret.read_text(), bystander.poll()) == (["refused"] * 3, "secret", None)


def test_where_another_supervisor_is_in_place_nothing_is_loosened(secret):
    answer = f"import os\ntry: os.fork()\nexcept OSError: open({str(secret)!r})".encode()
    code = f"""
        from contextlib import closing
        from seccompy import Filter, FilterFlag
        from autograder.model import CannotGrade
        from autograder.run.plan import Plan, RunCommand, RunScript
        from autograder.run.sandbox import Sandbox, confining
        listener = Filter(flags=FilterFlag.NEW_LISTENER).load()
        with closing(Sandbox(confining(("autograder",)))) as box:
            print(box.run({{"a.py": {answer}}}, Plan([RunScript("a.py", [("", [])])]))[-1].outcome.crash.kind)
            try:
                box.run({{}}, Plan([RunCommand(["gcc", "--version"], ".c")]))
            except CannotGrade:
                print("not graded")
    """
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True)
    assert done.stdout == "PermissionError\nnot graded\n", done.stderr


def test_a_private_folder_inside_a_readable_one_is_cut_out(tmp_path, monkeypatch):
    from autograder.run.readable import readable_paths

    for name in ("kit/__init__.py", "kit/data/table.csv", "kit/course/source/master.ipynb"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "kit/shortcut").symlink_to(tmp_path / "kit/course")
    monkeypatch.syspath_prepend(tmp_path)
    granted = readable_paths(["kit"], [], [tmp_path / "kit/course"])
    ours = [path.removeprefix(f"{tmp_path}/") for path in granted if path.startswith(str(tmp_path))]
    assert ours == ["kit/__init__.py", "kit/data/"]


def test_a_user_who_is_not_root_is_confined_too(secret):
    code = f"""
        from contextlib import closing
        import os
        from autograder.run.plan import Plan, RunScript
        from autograder.run.sandbox import Sandbox, confining
        answer = b"import numpy; print(numpy.eye(2).sum()); open({str(secret)!r})"
        with closing(Sandbox(confining(("autograder",)))) as box:
            outcome = box.run({{"a.py": answer}}, Plan([RunScript("a.py", [("", [])])]))[-1].outcome
        print(os.getuid() > 0, open({str(secret)!r}).read(), outcome.stdout, outcome.crash.kind)
    """
    # The user keeps the right to read root's files, among which this Python may be.
    reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    as_user = [shutil.which("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups", *reading]
    command = [*(as_user if os.getuid() == 0 else []), sys.executable, "-B", "-c", textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, env={"PATH": os.defpath})
    assert done.stdout.split() == ["True", "secret", "2.0", "PermissionError"], done.stderr


def test_with_no_confinement_the_refusal_names_the_ways_out(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(CannotGrade, match="WSL.*--unconfined"):
        confining(())
