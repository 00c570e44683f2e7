"""The options of `autograder grade`."""

import argparse
import math
from pathlib import Path

from autograder.model import CannotGrade
from autograder.options import add_judging, cases_file
from autograder.run.sandbox import SANDBOXES, UNCONFINED

# The options that mean something only with --cases.
LONE_EXERCISE_OPTIONS = ("compare", "timeout", "tolerance", "helper", "data", "name", "mark")


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def _scale(text: str) -> float:
    try:
        if 0 < (scale := float(text.replace(",", "."))) < math.inf:
            return scale
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text} is not a number above 0")


def _step(text: str) -> float:
    if (step := _scale(text)) < 0.01:
        raise argparse.ArgumentTypeError(f"{text} is under 0.01")
    return step


def parse_options(argv: list[str]) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_intermixed_args(argv)
    if options.cases and options.copies:
        parser.error("--cases takes the place of STAGE: autograder grade --cases FILE COPIES")
    elif options.cases:
        options.copies = options.stage and Path(options.stage)
    elif not options.stage:
        parser.error("name a STAGE, or give --cases FILE")
    elif given := [name for name in LONE_EXERCISE_OPTIONS if getattr(options, name) not in (None, "")]:
        raise CannotGrade(f"--{given[0]} goes with --cases. In a course, the master's test cells decide.")
    return options


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="autograder grade",
        description="Add copies to a class's gradebook, and write its marks, report and feedback.",
    )
    add = parser.add_argument
    add("stage", metavar="STAGE", nargs="?", help="the assignment, such as 05_pipeline; none with --cases")
    add(
        "copies",
        metavar="COPIES",
        type=Path,
        nargs="?",
        help="a zip, a folder or a file; default: those that the class has, and any new in submitted/",
    )
    add(
        "--class",
        dest="class_name",
        metavar="NAME",
        default="",
        help="keep this class apart, in classes/NAME/",
    )
    add("--student", metavar="NAME", type=str.strip, default="", help="whose a lone file is")
    add(
        "--roster",
        metavar="FILE",
        type=Path,
        help="the class list, as the school's software saves it; it is kept",
    )
    add(
        "--variations",
        type=Path,
        metavar="FILE",
        help="a table of students, with the VPL variation that each had, or the variant of a swapped subject",
    )
    add("--add-students", action="store_true", help="do not ask before adding many students to the class")
    add("--out", metavar="DIR", type=Path, help="default: results/STAGE, in the class's folder")
    add("--jobs", metavar="N", type=_count, help="default: one for each core")
    add(
        "--find-faults",
        action="store_true",
        help="also find the faulty lines that no mark depends on, in the whole class; it takes longer",
    )
    add("--worksheet", metavar="CSV", type=Path, help="Moodle's grading worksheet, to fill a copy of")
    add(
        "--out-of",
        metavar="N",
        type=_scale,
        help="rescale the marks, for instance to 20; it is kept for the stage",
    )
    rounding = parser.add_mutually_exclusive_group().add_argument
    rounding("--round", metavar="STEP", type=_step, help="in marks.xlsx, for instance to 0.5")
    rounding("--round-up", metavar="STEP", type=_step, help="the same, upwards")
    confinement = parser.add_mutually_exclusive_group().add_argument
    confinement(
        "--sandbox", choices=SANDBOXES, default="", help="default: linux where it passes a check, else wasm"
    )
    confinement(
        "--unconfined",
        dest="sandbox",
        action="store_const",
        const=UNCONFINED,
        help="run students' code with all of your own rights",
    )
    group = parser.add_argument_group("with no course around it (docs/own-cases.md)")
    group.add_argument(
        "--cases",
        type=cases_file,
        action="append",
        metavar="FILE",
        help="grade programs on these cases, a file or an address; repeat it for each program of an exam",
    )
    group.add_argument("--name", default="", help="the exercise's; default: that of the cases file")
    add_judging(group)
    group.add_argument(
        "--mark",
        action="append",
        metavar="STUDENT=N",
        help="your own mark, or STUDENT:PROGRAM=N in an exam; STUDENT= removes it",
    )
    return parser
