"""The guards of both sandboxes, tried on files, processes and loopback servers that each test makes."""

import socket
import sys
import textwrap

import pytest

from autograder.model import OUTPUT
from autograder.run.sandbox import SANDBOXES, Sandbox, confining
from tests.grading.sandboxes import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the unconfined runs use Linux's calls")


@pytest.fixture(scope="module", params=SANDBOXES)
def sandboxes(request, root):
    with pytest.MonkeyPatch.context() as teacher:
        teacher.setenv("TEACHER_TOKEN", "hunter2")
        policy = confining(("autograder", "voisins"), root, kind=request.param)
        with policy.open() as confined, Sandbox(None) as free:
            yield confined, free


@pytest.fixture
def refused(sandboxes):
    """The code must fail when confined, and work when not: else the test would prove nothing."""

    def check(code, unharmed=lambda: True):
        confined, free = sandboxes
        outcome = run(confined, code)
        assert outcome.status == "crashed", outcome
        assert unharmed()
        assert run(free, code).status == "finished"

    return check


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
        import os, shutil, tempfile, time
        import numpy
        from voisins.donnees.pokemons import table_pokemons
        os.mkdir("data")
        numpy.save("data/a.npy", numpy.eye(2))
        shutil.copy("data/a.npy", tempfile.mkdtemp())
        time.sleep(0.01)
        print("été", len(table_pokemons), numpy.load("data/a.npy").trace(), numpy.linalg.norm([3, 4]))
    """
    assert run(sandboxes[0], code).stdout == "été 37 2.0 5.0\n"


def test_a_set_of_strings_has_the_order_that_its_author_saw(sandboxes):
    code = "print([hash(text[:size]) % 2**32 for text in ('granular' * 3, 'é€' * 9) for size in range(20)])"
    confined, free = (run(each, code + "\nprint(set('Eau Feu striée lisse'.split()))") for each in sandboxes)
    assert confined.stdout == free.stdout != ""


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


def test_the_teachers_environment_is_left_behind(sandboxes):
    code = "import os\nprint(os.environ, flush=True)\nprint(open('/proc/self/environ').read())"
    for outcome in (run(sandbox, code) for sandbox in sandboxes):
        assert "PATH" in outcome.stdout and "hunter2" not in outcome.stdout


@pytest.mark.parametrize(
    "route",
    [
        "import js; js.eval(SCRIPT)",
        "from pyodide.code import run_js; run_js(SCRIPT)",
        "import pyodide_js; pyodide_js.FS.constructor.constructor(SCRIPT)()",
        "import ctypes; ctypes.CDLL(None).emscripten_run_script(SCRIPT.encode())",
        # Pyodide's own bridges are still in memory.
        "import sys; kept = sys.modules['autograder.run.wasm.guest']._kept\n"
        "next(each for each in kept if 'Js' in type(each).__name__).constructor.constructor(SCRIPT)()",
    ],
)
def test_no_javascript_runs(sandboxes, route):
    assert run(sandboxes[0], f"SCRIPT = '1 + 1'\n{route}").status == "crashed"
    assert run(sandboxes[0], "print(1)").stdout == "1\n"


def test_a_copy_leaves_nothing_to_the_next(sandboxes):
    first = """
        import builtins, contextlib, json, os, tempfile, numpy
        builtins.left = json.left = os.environ["LEFT"] = "left"
        kept = open("left", "w+")
        for path in (tempfile.gettempdir() + "/left", "/tmp/left-by-a-copy", "/dev/shm/left-by-a-copy"):
            with contextlib.suppress(OSError):
                open(path, "w").write("left")
    """
    second = """
        import builtins, json, os, tempfile
        paths = ["left", tempfile.gettempdir() + "/left", "/tmp/left-by-a-copy", "/dev/shm/left-by-a-copy"]
        print(hasattr(builtins, "left"), hasattr(json, "left"), os.getenv("LEFT"))
        print(*map(os.path.exists, paths))
    """
    assert run(sandboxes[0], first).status == "finished"
    assert set(run(sandboxes[0], second).stdout.split()) == {"False", "None"}


def test_a_copy_finds_nothing_of_the_last_in_its_memory(sandboxes):
    search = """
        import ctypes, re, sys
        if sys.platform == "linux":
            lines = [line.split() for line in open("/proc/self/maps")]
            spans = [[int(at, 16) for at in line[0].split("-")] for line in lines if line[1].startswith("rw")]
        else:
            spans = [(1024, max(id(bytes(size)) + size for size in (2**20, 30 * 2**20)))]
        pattern = re.compile(b"s3cret-[0-9]{4}")
        print(any(pattern.search((ctypes.c_char * (end - at)).from_address(at)) for at, end in spans))
    """
    hoard = "kept = [b's3cret-%d' % 1234 * 1000 for _ in range(2000)]"
    assert run(sandboxes[0], hoard + textwrap.dedent(search)).stdout == "True\n"
    assert run(sandboxes[0], search).stdout == "False\n"


@pytest.mark.parametrize(
    "action", ["open(FILE, 'r+')", "os.chmod(FILE, 0o644); open(FILE, 'r+')", "open(FILE + '.new', 'x')"]
)
def test_libraries_cannot_be_changed(sandboxes, action):
    outcome = run(sandboxes[0], f"import os, numpy\nFILE = numpy.__file__\n{action}")
    assert outcome.crash and outcome.crash.kind in ("PermissionError", "OSError")


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "import time; time.sleep(60)",
        "import signal; signal.signal(14, signal.SIG_IGN)\nwhile True: pass",
        "sum(range(10**15))",
    ],
)
def test_time_is_bounded(sandboxes, code):
    assert run(sandboxes[0], code, seconds=0.2).status == "timeout"


@pytest.mark.parametrize(
    "code", ["while True: print('x' * 999)", "import os\nwhile True: os.write(1, bytes(999))"]
)
def test_output_is_bounded(sandboxes, code):
    outcome = run(sandboxes[0], code)
    assert (outcome.status, outcome.detail) == ("limit", OUTPUT) and len(outcome.stdout) <= 2**20


@pytest.mark.parametrize(
    "action",
    [
        "bytearray(2**29 + 2**28)",
        "import mmap; mmap.mmap(-1, 2**30)",
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
        "import resource; resource.setrlimit(resource.RLIMIT_STACK, (-1, -1))",
        "open('big', 'wb').write(bytes(2**26))",
        "open('big', 'wb').truncate(2**26)",
    ],
)
def test_memory_and_file_size_are_bounded(sandboxes, action):
    assert run(sandboxes[0], action).crash
