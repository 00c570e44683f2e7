"""VPL's second stage: test the submitted program, and word the result as Moodle reads it."""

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

from autograder.casebook import FOLDER, HELPERS, canonical_name, read_casebook, read_helpers
from autograder.export import vpl_shield
from autograder.export.vpl_watch import Family, polling
from autograder.judge import Judged, judge
from autograder.messages import say
from autograder.model import MEMORY, CannotGrade, Casebook, Limits, Outcome, Report
from autograder.run.languages import PROGRAM_SUFFIXES, Language
from autograder.run.plan import Event, Files, Folder, Plan, RunCommand
from autograder.run.programs import HEAVY_LIBRARIES, Program
from autograder.run.readable import readable_paths
from autograder.run.runners import Confine, ProcessRunner
from autograder.score import grade_between, proven_score
from autograder.show.text import render_text
from autograder.suite import report_of

DEFAULT_SECONDS = 20
# The rest of the activity's time is for judging: VPL gives no grade once it has run out.
SHARE_FOR_RUNNING = 0.8
# A program goes on filling memory between two looks at it.
SPARE_BYTES = 16 * 2**20
# What a right program may need, and with R or a large library. It is never stopped for less.
USUAL_BYTES, HEAVY_BYTES = 64 * 2**20, 192 * 2**20
# What Java takes beside its heap, and the least heap in which javac works.
JVM_MB, LEAST_HEAP_MB = 45, 24
KEPT_CHARACTERS = 8000


def evaluate(folder: str, name: str, compare: str) -> str:
    """`folder` holds the judge's modules and the cases. A fault of ours gives a message and no grade."""
    home = Path(folder)
    vpl_shield.hide_this_process()
    try:
        casebook = read_casebook(home / FOLDER / f"{name}.cases", compare)
        casebook = replace(casebook, helpers=read_helpers(home.glob(f"{FOLDER}/{HELPERS}/*")))
        shutil.rmtree(home / FOLDER)
        _import_everything(home)
        program = _submitted(name, casebook.helpers)
        judged = _test(casebook, program)
    except CannotGrade as error:
        return _feedback(Report(name, error=str(error).replace(f"{home / FOLDER / name}.", "vpl_evaluate.")))
    minimum, maximum = _setting("VPL_GRADEMIN", 0), _setting("VPL_GRADEMAX", 10)
    # No teacher can be asked here, so a proposed mark stands.
    points = casebook.points or max(0, maximum - minimum)
    report = report_of(judged, program.name, earned=proven_score(judged), points=points)
    feedback = _feedback(report)
    if any(case.outcome.detail == MEMORY for case in report.cases) and _most_bytes() < math.inf:
        feedback += "\n" + _memory_comment("vpl.memory-limit")
    if minimum >= maximum:
        return feedback
    mark = f"{grade_between(judged, minimum, maximum):.2f}".removesuffix(".00")
    return f"{feedback}\nGrade :=>> {mark}"


def _import_everything(home: Path) -> None:
    """Without Landlock the program could rewrite the judge's files, so none is read after it starts."""
    for file in set(home.glob("autograder/**/*.py")) - {home / "autograder/run/windows.py"}:
        importlib.import_module(
            ".".join(file.relative_to(home).with_suffix("").parts).removesuffix(".__init__")
        )
    say("language")
    sys.path.remove(str(home))


def _setting(variable: str, default: float) -> float:
    return float(os.environ.get(variable) or default)


def _most_bytes() -> float:
    """For the judge and the program together. To the jail, 0 is no limit."""
    return _setting("VPL_MAXMEMORY", 0) or math.inf


def _memory_comment(sentence: str) -> str:
    return f"Comment :=>>{say(sentence, megabytes=int(_most_bytes()) >> 20)}"


def _submitted(name: str, helpers: Files) -> Path:
    """The file named after the exercise, else the first one submitted in a known language."""
    listed = [Path(os.environ.get(f"VPL_SUBFILE{index}", "")) for index in range(100)]
    named = [file for file in sorted(Path().iterdir()) if canonical_name(file.stem) == name]
    programs = [file for file in listed + named if file.suffix.lower() in PROGRAM_SUFFIXES and file.is_file()]
    programs = [file for file in programs if file.name not in helpers]
    if not programs:
        raise CannotGrade(say("vpl.no-program", name=name))
    return next((file for file in programs if file in named), programs[0]).absolute()


def _test(casebook: Casebook, file: Path) -> Judged:
    with _JailRunner(file.parent) as runner:
        program = Program.under(casebook, runner, Folder(file.parent), file.name)
        return judge(casebook, program.run_each(casebook.program_cases, Limits()))


class _JailRunner(ProcessRunner):
    """Keeps each run away from the judge, and within what is left of the activity's time and memory."""

    def __init__(self, submission: Path) -> None:
        # Node would let 48 MB of garbage pile up.
        super().__init__({**os.environ, "NODE_OPTIONS": "--max-semi-space-size=2"})
        self._submission = submission
        self._readable: list[str] = []
        self._family = Family()
        # The warm interpreter is not the program's: it stays, to clear up.
        self._program_depth = 2 if self._forks else 1
        self._has_warned = False
        self._deadline = time.monotonic() + SHARE_FOR_RUNNING * _setting("VPL_MAXTIME", DEFAULT_SECONDS)

    def to_preload(self, plan: Plan) -> Sequence[str]:
        # The jail counts a preloaded library twice: in the warm interpreter, and in its fork.
        has_room = _most_bytes() >= Limits.memory_mb * 2**20
        return [vpl_shield.__name__, *(plan.preload if has_room else ())]

    def confinement(self, language: Language) -> Confine:
        self._readable = self._readable or [*readable_paths([], language.tools, []), str(self._submission)]
        return vpl_shield.__name__, vpl_shield.confine.__name__, [self._readable]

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
            # It was stopped before it began.
            if self._stopped is None:
                raise
        if self._stopped is not None:
            return [Event("stopped", 0, outcome=self._stopped)]
        return [_tidied(event) for event in events]

    def _check(self, needed: float) -> None:
        used, most = self._family.peak_bytes(), _most_bytes()
        if time.monotonic() > self._deadline:
            self._stop(Outcome("timeout"))
        elif used > most - SPARE_BYTES and self._family.peak_bytes(self._program_depth) > needed:
            self._stop(Outcome("limit", detail=MEMORY))
        elif used > most and not self._has_warned and self._stopped is None:
            # No fault of the student's, and the jail, which looks once a second, may let it pass.
            self._has_warned = True
            print(_memory_comment("vpl.too-little-memory"), flush=True)

    def _stop(self, outcome: Outcome) -> None:
        self._stopped = self._stopped or outcome
        self._family.kill(self._program_depth)

    def _with_heap_that_fits(self, command: Sequence[str]) -> list[str]:
        """Java fills the heap that it is given before it collects its garbage."""
        room = (_most_bytes() - SPARE_BYTES - self._family.peak_bytes()) / 2**20 - JVM_MB

        def fitted(heap: re.Match[str]) -> str:
            return f"{heap[1]}{min(int(heap[2]), max(room, LEAST_HEAP_MB)):.0f}m"

        return [re.sub(r"^((?:-J)?-Xmx)(\d+)m$", fitted, word) for word in command]


def _bytes_needed(plan: Plan) -> float:
    (action,) = plan.actions
    if isinstance(action, RunCommand):
        return math.inf if action.returns_files else HEAVY_BYTES if action.language == ".r" else USUAL_BYTES
    libraries = {module.partition(".")[0] for module in plan.preload} - {"numpy"}
    return HEAVY_BYTES if libraries.intersection(HEAVY_LIBRARIES) else USUAL_BYTES


def _tidied(event: Event) -> Event:
    if event.kind not in ("outcome", "stopped"):
        return event
    outcome = event.outcome
    if outcome.exit_code and "java.lang.OutOfMemoryError" in outcome.stderr:
        outcome = Outcome("limit", detail=MEMORY)
    # What an endless loop printed, kept for every case, would fill the judge's own memory.
    if outcome.status in ("limit", "timeout"):
        outcome = replace(outcome, stdout=outcome.stdout[:KEPT_CHARACTERS])
    return replace(event, outcome=outcome)


def _feedback(report: Report) -> str:
    """Moodle's markers all start with ASCII, and our own lines with a symbol: the rest is quoted."""
    headline, *others = render_text(report).encode(errors="replace").decode().splitlines()
    lines = ["<|--", f"-{headline}"]
    for line in filter(None, others):
        is_quoted = line[0].isascii() or line[0].isspace()
        lines.append(f">{line}" if is_quoted else line)
    return "\n".join([*lines, "--|>"])
