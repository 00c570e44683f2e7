"""The judge that runs on VPL's server: test the submitted program, and print the result in Moodle's format.

`vpl_evaluate.sh` packs it, and VPL then runs it in its "jail", which limits the total time and memory.
"""

import importlib
import math
import os
import re
import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.casebook import (
    DATA,
    FOLDER,
    HELPERS,
    canonical_name,
    read_casebook,
    read_data,
    read_helpers,
    with_tolerance,
)
from autograder.export import vpl_sandbox
from autograder.export.vpl_monitor import ProcessTree, polling
from autograder.judge import Judged, judge
from autograder.mending import entry
from autograder.mending.answer import Answer
from autograder.mending.mend import Mending, mend
from autograder.mending.workbenches import ProgramWorkbench
from autograder.messages import say
from autograder.model import MEMORY, CannotGrade, Casebook, Limits, Outcome, Report
from autograder.notebook import as_text
from autograder.report import report_of
from autograder.run.languages import PROGRAM_SUFFIXES, PYTHON, Language, language_of
from autograder.run.plan import Event, Files, Folder, Plan, RunCommand
from autograder.run.programs import HEAVY_LIBRARIES, Program
from autograder.run.readable import readable_paths
from autograder.run.runners import Confine, ProcessRunner
from autograder.score import needs_mending, score
from autograder.score.outputs import keeps_vpl_grade
from autograder.score.points import points, vpl_grade
from autograder.show.text import render_text
from autograder.show.where import SearchState, where_text

DEFAULT_SECONDS = 20
# The share of the activity's time limit that the program's runs may use. The rest is kept for judging, since
# VPL gives no grade at all once the limit is reached.
SHARE_FOR_RUNNING = 0.8
# Stop a program this far below the memory limit, since it keeps allocating between two checks.
SPARE_BYTES = 16 * 2**20
# The memory that a right program may need: usually, and with R or a large library. A program that uses less
# is never stopped for memory.
USUAL_BYTES, HEAVY_BYTES = 64 * 2**20, 192 * 2**20
# The memory that Java uses besides its heap, and the smallest heap in which javac works.
JVM_MB, LEAST_HEAP_MB = 45, 24
KEPT_CHARACTERS = 8000


def evaluate(folder: str, name: str, compare: str, tolerance: float | None = None) -> str:
    """Grade the submitted program, and return the comments and the grade as Moodle reads them.

    `folder` holds the unpacked judge and the cases of exercise `name`. If the program cannot be graded, the
    text has a message and no grade.
    """
    home = Path(folder)
    vpl_sandbox.hide_this_process()
    try:
        casebook = read_casebook(home / FOLDER / f"{name}.cases", compare)
        helpers = read_helpers(home.glob(f"{FOLDER}/{HELPERS}/*"))
        data = read_data(home.glob(f"{FOLDER}/{DATA}/*"))
        casebook = with_tolerance(replace(casebook, helpers=helpers, data=data), tolerance)
        shutil.rmtree(home / FOLDER)
        _import_everything(home)
        program = _submitted(name, casebook.helpers)
        answer = Answer.among(as_text(program.read_bytes()), is_python=language_of(program.name) is PYTHON)
        judged, mending = _test(casebook, program, answer)
    except CannotGrade as error:
        return _feedback(Report(name, error=str(error).replace(f"{home / FOLDER / name}.", "vpl_evaluate.")))
    minimum, maximum = _setting("VPL_GRADEMIN", 0), _setting("VPL_GRADEMAX", 10)
    # No teacher can be asked here, so only what is proven stands.
    proven = replace(score(judged, answer.code, mending), doubt="")
    worth = casebook.points or max(0, maximum - minimum)
    report = report_of(judged, program.name, answer=answer, mending=mending, earned=proven, points=worth)
    search = SearchState(is_asked=True, is_complete=mending is not None and all(mending.judged.passed))
    feedback = _feedback(report, where_text(report, search) if report.faults else ())
    if any(case.outcome.detail == MEMORY for case in report.cases) and _most_bytes() < math.inf:
        feedback += "\n" + _memory_comment("vpl.memory-limit")
    if minimum >= maximum:
        return feedback
    if keeps_vpl_grade(casebook):
        grade = vpl_grade(casebook.program_cases, judged.passed, minimum, maximum)
    else:
        grade = minimum + points(maximum - minimum, proven.share)
    mark = f"{grade:.2f}".removesuffix(".00")
    return f"{feedback}\nGrade :=>> {mark}"


def _import_everything(home: Path) -> None:
    """Load all the judge's modules and sentences now, before the student's program starts.

    On a server without Landlock that program could rewrite the judge's files, so none may be read afterwards.
    """
    for file in set(home.glob("autograder/**/*.py")) - {home / "autograder/run/windows.py"}:
        importlib.import_module(
            ".".join(file.relative_to(home).with_suffix("").parts).removesuffix(".__init__")
        )
    say("language")
    sys.path.remove(str(home))


def _setting(variable: str, default: float) -> float:
    return float(os.environ.get(variable) or default)


def _most_bytes() -> float:
    """The jail's memory limit, for the judge and the program together. VPL writes 0 for no limit."""
    return _setting("VPL_MAXMEMORY", 0) or math.inf


def _memory_comment(sentence: str) -> str:
    return f"Comment :=>>{say(sentence, megabytes=int(_most_bytes()) >> 20)}"


def _submitted(name: str, helpers: Files) -> Path:
    """Find the student's program: the file named after the exercise, else the first in a known language."""
    listed = [Path(os.environ.get(f"VPL_SUBFILE{index}", "")) for index in range(100)]
    named = [file for file in sorted(Path().iterdir()) if canonical_name(file.stem) == name]
    programs = [file for file in listed + named if file.suffix.lower() in PROGRAM_SUFFIXES and file.is_file()]
    programs = [file for file in programs if file.name not in helpers]
    if not programs:
        raise CannotGrade(say("vpl.no-program", name=name))
    return next((file for file in programs if file in named), programs[0]).absolute()


def _test(casebook: Casebook, file: Path, answer: Answer) -> tuple[Judged, Mending | None]:
    """Run the program on its cases, and mend it if its mark depends on that."""
    with _JailRunner(file.parent) as runner:
        program = Program.under(casebook, runner, Folder(file.parent), file.name)
        judged = judge(casebook, program.run_each(casebook.program_cases, Limits()))
        if not (answer.is_python and needs_mending(judged)):
            return judged, None
        workbench = ProgramWorkbench(runner, Folder(file.parent), file.name, casebook, Limits())
        return judged, mend(answer, judged, workbench)


class _JailRunner(ProcessRunner):
    """The runner used inside VPL's jail.

    It shields the judge from the program, and stops a run before the activity's time or memory is used up.
    """

    def __init__(self, submission: Path) -> None:
        # Make Node collect its garbage early. By default it lets 48 MB pile up, which counts against the
        # limit.
        super().__init__({**os.environ, "NODE_OPTIONS": "--max-semi-space-size=2"})
        self._submission = submission
        self._readable: list[str] = []
        self._processes = ProcessTree()
        # How far below the judge the student's processes start. A warm interpreter between the two is ours,
        # and must not be killed with them.
        self._program_depth = 2 if self._forks else 1
        self._has_warned = False
        self._deadline = time.monotonic() + SHARE_FOR_RUNNING * _setting("VPL_MAXTIME", DEFAULT_SECONDS)

    def to_preload(self, plan: Plan) -> Sequence[str]:
        # Preload only if memory is ample: the jail counts a library in the warm interpreter and again in its
        # fork.
        has_room = _most_bytes() >= Limits.memory_mb * 2**20
        # The search is always preloaded, because a confined process cannot read the judge's files.
        return [vpl_sandbox.__name__, *(name for name in plan.preload if has_room or name == entry.__name__)]

    def confinement(self, language: Language) -> Confine:
        self._readable = self._readable or [*readable_paths([], language.tools, []), str(self._submission)]
        return vpl_sandbox.__name__, vpl_sandbox.confine.__name__, [self._readable]

    def run(self, files: Files, plan: Plan) -> list[Event]:
        if time.monotonic() > self._deadline:
            return [Event("stopped", 0, outcome=Outcome("timeout"))]
        (action,) = plan.actions
        if isinstance(action, RunCommand):
            plan = replace(plan, actions=[replace(action, command=self._with_heap_that_fits(action.command))])
        self._stopped: Outcome | None = None
        events = []
        try:
            with polling(lambda: self._check(_bytes_needed(plan))):
                events = super().run(files, plan)
        except CannotGrade:
            # "Not started" is no error of ours if `_check` killed the program before its first event.
            if self._stopped is None:
                raise
        if self._stopped is not None:
            return [Event("stopped", 0, outcome=self._stopped)]
        return [_tidied(event) for event in events]

    def _check(self, needed: float) -> None:
        """Stop the program if time is up, or if memory runs out and it uses more than `needed` bytes."""
        used, most = self._processes.peak_bytes(), _most_bytes()
        if time.monotonic() > self._deadline:
            self._stop(Outcome("timeout"))
        elif used > most - SPARE_BYTES and self._processes.peak_bytes(self._program_depth) > needed:
            self._stop(Outcome("limit", detail=MEMORY))
        elif used > most and not self._has_warned and self._stopped is None:
            # The activity's limit is too low even for a right program. Warn, but let it run: the jail only
            # checks once a second, and may not notice.
            self._has_warned = True
            print(_memory_comment("vpl.too-little-memory"), flush=True)

    def _stop(self, outcome: Outcome) -> None:
        self._stopped = self._stopped or outcome
        self._processes.kill(self._program_depth)

    def _with_heap_that_fits(self, command: Sequence[str]) -> list[str]:
        """Lower Java's `-Xmx` to the memory that is left: Java fills its heap before it frees any."""
        room = (_most_bytes() - SPARE_BYTES - self._processes.peak_bytes()) / 2**20 - JVM_MB

        def fitted(heap: re.Match[str]) -> str:
            return f"{heap[1]}{min(int(heap[2]), max(room, LEAST_HEAP_MB)):.0f}m"

        return [re.sub(r"^((?:-J)?-Xmx)(\d+)m$", fitted, word) for word in command]


def _bytes_needed(plan: Plan) -> float:
    """How much memory a right program may need for this plan."""
    (action,) = plan.actions
    if isinstance(action, RunCommand):
        is_compiler = action.returns_files
        if is_compiler:
            return math.inf
        return HEAVY_BYTES if action.language == ".r" else USUAL_BYTES
    libraries = {module.partition(".")[0] for module in plan.preload} - {"numpy"}
    return HEAVY_BYTES if libraries.intersection(HEAVY_LIBRARIES) else USUAL_BYTES


def _tidied(event: Event) -> Event:
    """Report Java's OutOfMemoryError as the memory limit, and shorten a stopped run's output."""
    if event.kind not in ("outcome", "stopped"):
        return event
    outcome = event.outcome
    if outcome.exit_code and "java.lang.OutOfMemoryError" in outcome.stderr:
        outcome = Outcome("limit", detail=MEMORY)
    # What an endless loop printed, kept for every case, would fill the judge's own memory.
    if outcome.status in ("limit", "timeout"):
        outcome = replace(outcome, stdout=outcome.stdout[:KEPT_CHARACTERS])
    return replace(event, outcome=outcome)


def _feedback(report: Report, where: Sequence[str] = ()) -> str:
    """Write a report as a block of comments for Moodle.

    Moodle reads markers at the start of lines, and a student's output could imitate one. All markers are
    ASCII, so each line that starts with ASCII or a space is quoted with `>`. Our own headings start with a
    symbol.
    """
    headline, *others = render_text(report, where).encode(errors="replace").decode().splitlines()
    lines = ["<|--", f"-{headline}"]
    for line in filter(None, others):
        is_quoted = line[0].isascii() or line[0].isspace()
        lines.append(f">{line}" if is_quoted else line)
    return "\n".join([*lines, "--|>"])
