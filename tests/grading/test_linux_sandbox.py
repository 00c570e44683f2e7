"""What only the Linux sandbox does, and the check that it must pass to be chosen."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy
import pytest

from autograder.model import CannotGrade, Limits
from autograder.run import sandbox
from autograder.run.kernel import Kernel
from autograder.run.plan import CallFunction, RunCell
from autograder.run.readable import portable_files, readable_paths
from tests.grading.sandboxes import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Landlock is Linux's")


@pytest.fixture(scope="module")
def confined(root):
    with sandbox.confining(("autograder",), root, kind="linux").open() as runner:
        yield runner


def test_threads_and_commands_run(confined):
    code = """
        import concurrent.futures, subprocess
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            print(sum(pool.map(abs, range(5))))
        print(subprocess.run(["echo", "été"], capture_output=True, text=True).stdout, end="")
    """
    assert run(confined, code).stdout == "10\nété\n"


def test_processes_and_threads_are_counted(confined):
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
        assert run(confined, code).stdout == f"{SPARE_PROCESSES} {MAX_THREADS}\n"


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
        from autograder.model import CannotGrade, Limits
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
    for name in ("kit/__init__.py", "kit/data/table.csv", "kit/course/source/master.ipynb"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "kit/shortcut").symlink_to(tmp_path / "kit/course")
    monkeypatch.syspath_prepend(tmp_path)
    granted = readable_paths(["kit"], [], [tmp_path / "kit/course"])
    ours = [path.removeprefix(f"{tmp_path}/") for path in granted if path.startswith(str(tmp_path))]
    assert ours == ["kit/__init__.py", "kit/data/"]
    assert sorted(portable_files(["kit"], [tmp_path / "kit/course"])) == [
        "kit/__init__.py",
        "kit/data/table.csv",
    ]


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


def test_where_landlock_denies_the_libraries_webassembly_takes_over(monkeypatch):
    assert sandbox.confining(("autograder",)).kind == "linux"

    # As under /mnt/c in WSL 2.
    def without_site_packages(*arguments):
        return [path for path in readable_paths(*arguments) if not Path(numpy.__file__).is_relative_to(path)]

    monkeypatch.setattr(sandbox, "readable_paths", without_site_packages)
    policy = sandbox.confining(("autograder",))
    assert policy.kind == "wasm" and "Permission denied" in policy.fault and "numpy" in policy.fault
    with pytest.raises(CannotGrade, match="Permission denied.*--sandbox wasm"):
        sandbox.confining(("autograder",), kind="linux")


def test_where_landlock_holds_nothing_back_webassembly_takes_over(monkeypatch):
    monkeypatch.setattr(sandbox, "readable_paths", lambda *_: ["/"])
    assert sandbox.confining(("autograder",)).fault == "it let a private file be read"


def test_a_loop_costs_its_own_case_though_the_stuck_timer_runs_ahead(confined):
    # A busy machine charges a process for more than it ran. Here the watch is slowed instead.
    code = """if True:
        from autograder.run.limits import Stopwatch
        elapsed = Stopwatch.elapsed
        Stopwatch.elapsed = lambda watch: elapsed(watch) / 10
    """
    answer = RunCell("def count(n):\n    while n: pass\n    return n")
    call = CallFunction("count", [[1], [0]], {}, {}, limits=Limits(0.1))
    result = Kernel(confined, {}, []).run([RunCell(code), answer, call])[-1]
    assert [outcome.status for outcome in result.outcomes] == ["timeout", "finished"]
