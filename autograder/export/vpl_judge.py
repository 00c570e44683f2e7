"""VPL's second stage: test the submitted program, and word the result as Moodle reads it."""

import importlib
import os
import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.casebook import FOLDER, canonical_name, read_casebook
from autograder.export import vpl_shield
from autograder.judge import Judged, judge
from autograder.messages import say
from autograder.model import CannotGrade, Casebook, Limits, Outcome, Report
from autograder.run.languages import PROGRAM_SUFFIXES, Language
from autograder.run.plan import Event, Files, Folder, Plan
from autograder.run.programs import Program
from autograder.run.readable import readable_paths
from autograder.run.runners import Confine, ProcessRunner
from autograder.score import grade_between, score
from autograder.show.text import render_text
from autograder.suite import report_of

DEFAULT_SECONDS = 20
# The rest of the activity's time is for judging: VPL gives no grade once it has run out.
SHARE_FOR_RUNNING = 0.8


def evaluate(folder: str, name: str, compare: str) -> str:
    """`folder` holds the judge's modules and the cases. A fault of ours gives a message and no grade."""
    home = Path(folder)
    vpl_shield.hide_this_process()
    try:
        casebook = read_casebook(home / FOLDER / f"{name}.cases", compare)
        shutil.rmtree(home / FOLDER)
        _import_everything(home)
        program = _submitted(name)
        judged = _test(casebook, program)
    except CannotGrade as error:
        return _feedback(Report(name, error=str(error).replace(f"{home / FOLDER / name}.", "vpl_evaluate.")))
    minimum, maximum = _setting("VPL_GRADEMIN", 0), _setting("VPL_GRADEMAX", 10)
    # No teacher can be asked here, so a proposed mark stands.
    report = report_of(judged, program.name, earned=replace(score(judged), doubt=""))
    feedback = _feedback(replace(report, points=report.points or max(0, maximum - minimum)))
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


def _submitted(name: str) -> Path:
    """The file named after the exercise, else the first one submitted in a known language."""
    listed = [Path(os.environ.get(f"VPL_SUBFILE{index}", "")) for index in range(100)]
    named = [file for file in sorted(Path().iterdir()) if canonical_name(file.stem) == name]
    programs = [file for file in listed + named if file.suffix.lower() in PROGRAM_SUFFIXES and file.is_file()]
    if not programs:
        raise CannotGrade(say("vpl.no-program", name=name))
    return next((file for file in programs if file in named), programs[0]).absolute()


def _test(casebook: Casebook, file: Path) -> Judged:
    with _JailRunner(file.parent) as runner:
        program = Program(
            runner, Folder(file.parent), file.name, casebook.forbidden, casebook.compare == "vpl"
        )
        return judge(casebook, program.run_each(casebook.program_cases, Limits()))


class _JailRunner(ProcessRunner):
    """Keeps each run away from the judge, and gives it what is left of the activity's time, at most."""

    def __init__(self, submission: Path) -> None:
        super().__init__()
        self._submission = submission
        self._readable: list[str] = []
        self._deadline = time.monotonic() + SHARE_FOR_RUNNING * _setting("VPL_MAXTIME", DEFAULT_SECONDS)

    def to_preload(self, plan: Plan) -> Sequence[str]:
        return [vpl_shield.__name__, *plan.preload]

    def confinement(self, language: Language) -> Confine:
        self._readable = self._readable or [*readable_paths([], language.tools, []), str(self._submission)]
        return vpl_shield.__name__, vpl_shield.confine.__name__, [self._readable]

    def run(self, files: Files, plan: Plan) -> list[Event]:
        left = self._deadline - time.monotonic()
        if left <= 0:
            return [Event("stopped", 0, outcome=Outcome("timeout"))]
        (action,) = plan.actions
        limits = replace(action.limits, seconds=min(action.limits.seconds, left))
        return super().run(files, replace(plan, actions=[replace(action, limits=limits)]))


def _feedback(report: Report) -> str:
    """Moodle's markers all start with ASCII, and our own lines with a symbol: the rest is quoted."""
    headline, *others = render_text(report).encode(errors="replace").decode().splitlines()
    lines = ["<|--", f"-{headline}"]
    for line in filter(None, others):
        is_quoted = line[0].isascii() or line[0].isspace()
        lines.append(f">{line}" if is_quoted else line)
    return "\n".join([*lines, "--|>"])
