"""One set of tests holds the three ways of starting a program to the same verdicts."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from autograder.model import Limits, Outcome
from autograder.run import limits, runners
from autograder.run.limits import paced

ONE = "case=two\ninput=2\noutput=4\n"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="memory and orphans are handled on Linux")

RIGHT = {
    "input": "print(2 * int(input()))",
    "open(0)": "print(2 * int(open(0).read()))",
    "buffer": "import sys\nsys.stdout.buffer.write(b'%d' % (2 * int(sys.stdin.buffer.read())))",
    "main": "import __main__\nn = int(input())\nif __name__ == '__main__':\n    print(2 * __main__.n)",
    "descriptors": "import os\nos.write(1, b'%d' % (2 * int(os.read(0, 9))))",
    "devices": "print(2 * int(open('/dev/stdin').read()), file=open('/dev/stdout', 'w'))",
    "exit": "import sys\nprint(2 * int(input()))\nsys.exit(0)\nprint('never')",
    "bare exit": "print(2 * int(input()))\nexit()",
    "atexit": "import atexit\natexit.register(print, 2 * int(input()))",
    "stderr": "import sys\nprint('debug', file=sys.stderr)\nprint(2 * int(input()))",
    "closed stdout": "import sys\nprint(2 * int(input()))\nsys.stdout.close()",
    "clean folder": "import os\nassert not os.listdir()\nopen('x', 'w').close()\nprint(2 * int(input()))",
    "saved on Windows": b"\xef\xbb\xbf# \xc3\xa9\r\nprint(2 * int(input()))\r\n",
}


def verdicts(report):
    return [case.verdict for case in report.cases]


@pytest.mark.parametrize("style", RIGHT)
def test_right_programs_pass(check, every_runner, style):
    assert verdicts(check(RIGHT[style])) == ["passed", "passed"]


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("print(3)", "wrong"),
        ("import os\nos.system('echo Bonjour')\nprint(4)", "wrong"),
        ("import sys\nprint(4)\nprint('fin', file=sys.__stdout__)", "wrong"),
        ("import sys\nsys.stdout.buffer.write(b'4\\xff')", "wrong"),
        ("print(4)\n1 / 0", "crashed"),
        ("print(4)\nraise SystemExit(3)", "crashed"),
        ("print(4", "crashed"),
        ("input()\ninput()", "crashed"),
        ("while True: pass", "timeout"),
        ("while True:\n    try:\n        input()\n    except:\n        pass", "timeout"),
        ("while True: print('x' * 1000)", "limit"),
        pytest.param("x = bytearray(10**10)", "limit", marks=linux_only),
        ("def f():\n    raise NotImplementedError\nf()", "not-attempted"),
    ],
)
def test_wrong_programs_get_their_verdict(check, every_runner, code, verdict):
    report = check(code, ONE, timeout=0.3 if verdict == "timeout" else 5)
    assert verdicts(report) == [verdict]
    assert not report


def test_own_module_is_imported_anew_each_time(check, every_runner, tmp_path):
    (tmp_path / "outil.py").write_text(
        "appels = []\ndef f(n):\n    appels.append(n)\n    return 2 * sum(appels)"
    )
    assert check("from outil import f\nprint(f(int(input())))")
    (tmp_path / "outil.py").write_text("def f(n):\n    return n // 0")
    crash = check("from outil import f\nprint(f(int(input())))").cases[0].outcome.crash
    assert (crash.kind, crash.file, crash.line, crash.source) == (
        "ZeroDivisionError",
        "outil.py",
        2,
        "return n // 0",
    )


def test_no_scratch_folder_is_left(check, every_runner):
    folders = [case.outcome.stdout.strip() for case in check("import os\nprint(os.getcwd())").cases]
    assert len(set(folders)) == 2
    assert not any(map(os.path.exists, folders))


def test_a_prompt_is_named_as_the_cause(check, every_runner):
    report = check("print(2 * int(input('Un nombre ? ')))")
    assert [finding.id for finding in report.diagnosis] == ["prompt"]
    assert "Un nombre ?" in report.diagnosis[0].hint


def test_arguments_and_exit_code(check, every_runner):
    cases = "case=a\nprogram arguments=x 'y z'\nexpected exit code=3\noutput=y z\n"
    assert check("import sys\nprint(sys.argv[2])\nsys.exit(3)", cases)
    assert not check("import sys\nprint(sys.argv[2])", cases)


@pytest.mark.parametrize(
    "code",
    [
        "import threading, time\nthreading.Thread(target=lambda: (time.sleep(0.05), print('late'))).start()",
        "import threading, time\nthreading.Thread(target=time.sleep, args=[60], daemon=True).start()\nprint('a')",
        "import atexit\nclass A:\n    def __del__(self): print('del')\na = A()\natexit.register(print, 'exit')",
        "out = open(1, 'w', closefd=False)\nout.write('never flushed')",
        "import os, sys\nprint(sys.argv[1:], os.path.basename(__file__), sys.path[0] == os.path.dirname(__file__))",
        "import pickle\nclass A: pass\nprint(type(pickle.loads(pickle.dumps(A()))), __spec__, __doc__)",
        "import os\nprint('a', flush=True)\nos.system('echo b')\nprint(open('/dev/stdin').read())",
        "import sys\nprint('a')\nsys.exit('message')",
    ],
)
def test_a_program_cannot_tell_how_it_was_started(check, process_runner, code):
    outcome = check(code, ONE).cases[0].outcome
    real = subprocess.run([sys.executable, "double.py"], input="2\n", capture_output=True, text=True)
    assert real.stdout
    assert (outcome.stdout, outcome.exit_code) == (real.stdout, real.returncode)


def test_a_file_beside_the_program_takes_the_place_of_a_library(check, tmp_path):
    (tmp_path / "statistics.py").write_text("FACTOR = 2")
    assert check("import statistics\nprint(statistics.FACTOR * int(input()))")


def is_running(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return False
        except psutil.NoSuchProcess:
            return False
        time.sleep(0.05)
    return True


STRAY = "import subprocess\nprint(subprocess.Popen(['sleep', '60'], start_new_session={}).pid)"


def test_a_stray_child_is_ended(check, process_runner):
    assert not is_running(int(check(STRAY.format(False), ONE).cases[0].outcome.stdout))


@linux_only
def test_a_child_in_its_own_session_is_ended(check):
    assert not is_running(int(check(STRAY.format(True), ONE).cases[0].outcome.stdout))


@linux_only
def test_a_program_that_kills_the_warm_interpreter_ends_with_it(check):
    code = """
        import os, time
        if input() == "2":
            print(os.getpid(), flush=True)
            os.kill(os.getppid(), 9)
            time.sleep(60)
        print(10)
    """
    report = check(code)
    assert verdicts(report) == ["crashed", "passed"]
    assert not is_running(int(report.cases[0].outcome.stdout))


def test_an_interrupt_leaves_no_process(check, process_runner, tmp_path):
    code = f"""
        import os, time
        with open({str(tmp_path / "pid")!r}, "w") as file:
            file.write(str(os.getpid()))
        os.kill({os.getpid()}, {int(signal.SIGINT)})
        time.sleep(60)
    """
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            check(code, timeout=60)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert not is_running(int((tmp_path / "pid").read_text()))


@linux_only
def test_limits_can_be_set(check):
    assert check("x = bytearray(100 * 2**20)\nprint(4)", ONE)
    assert verdicts(check("x = bytearray(100 * 2**20)\nprint(4)", ONE, memory_mb=50)) == ["limit"]
    assert verdicts(check("print(' ' * 2000, 4)", ONE, output_kb=1)) == ["limit"]


@pytest.fixture
def as_on_macos(monkeypatch):
    monkeypatch.setattr(runners, "can_fork", lambda: False)
    for module in (limits, runners):
        monkeypatch.setattr(module, "COUNTS_PROCESSOR_TIME", True)


def test_off_linux_only_processor_time_counts(check, as_on_macos):
    """A process that sleeps looks there like one that waits for a core."""
    assert verdicts(check("import time\ntime.sleep(0.6)\nprint(4)", ONE, timeout=0.4)) == ["passed"]
    works = "import time\nend = time.process_time() + 0.3\nwhile time.process_time() < end: pass\nprint(4)"
    assert verdicts(check(works, ONE, timeout=0.2)) == ["timeout"]
    assert verdicts(check("import time\ntime.sleep(60)", ONE, timeout=0.05)) == ["timeout"]


def test_off_linux_a_function_is_timed_in_the_same_way(as_on_macos):
    assert limits.call_within(0.3, lambda: time.sleep(0.4)) is None
    with pytest.raises(limits.TimeUp):
        limits.call_within(0.05, lambda: exec("while True: pass"))


def spend(loops):
    def run(case, limits):
        return Outcome("timeout", seconds=limits.seconds) if case in loops else Outcome(seconds=0.01)

    return list(paced(range(40), Limits(seconds=5), run))


def test_looping_on_every_case_costs_little_more_than_one_time_out():
    assert sum(outcome.seconds for outcome in spend(range(40))) <= 6.25


def test_looping_on_some_cases_costs_those_alone():
    assert [case for case, outcome in enumerate(spend({0, 1, 7})) if outcome.status == "timeout"] == [0, 1, 7]
