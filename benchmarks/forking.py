"""Time TestSuite on 25 cases against one fresh interpreter for each case.

    python -m benchmarks.forking

The baseline does the least that a grader can: start Python, feed it, compare. Our side includes finding
and reading the cases, starting the warm interpreter, judging and the report. The two take turns.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from autograder import TestSuite
from autograder.run.runners import SETTINGS

CASES = 25
ROUNDS = 7
PROGRAMS = {
    "plain": ("print(sum(int(word) for word in input().split()))", 3),
    "NumPy": ("import numpy as np\nprint(np.array(input().split(), dtype=int).sum())", 6),
}


def with_test_suite(program: Path) -> None:
    report = TestSuite(program, program.with_suffix(".cases")).evaluate()
    assert report.passed == CASES, report.error
    assert str(report)


def with_fresh_interpreters(program: Path) -> None:
    for n in range(CASES):
        command = [sys.executable, str(program)]
        done = subprocess.run(command, input=f"{n} 1\n", capture_output=True, text=True, env=SETTINGS)
        assert done.stdout == f"{n + 1}\n"


def seconds(action: Callable[[Path], None], program: Path) -> float:
    started = time.perf_counter()
    action(program)
    return time.perf_counter() - started


def main() -> int:
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "somme.py")
        cases = "".join(f"case={n}\ninput={n} 1\noutput={n + 1}\n" for n in range(CASES))
        program.with_suffix(".cases").write_text(cases)
        for name, (code, target) in PROGRAMS.items():
            program.write_text(code)
            rounds = [
                (seconds(with_test_suite, program), seconds(with_fresh_interpreters, program))
                for _ in range(ROUNDS)
            ]
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            missed |= theirs / ours < target
            print(f"{name}: {ours:.3f} s against {theirs:.3f} s, ratio {theirs / ours:.1f} (target {target})")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
