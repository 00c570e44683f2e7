"""`autograder export`: pack for Moodle VPL or Capytale, or make the site, a class's subjects or paper."""

import argparse
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from autograder.authoring.solutions import check_solutions
from autograder.casebook import canonical_name, case_files, read_casebook, with_tolerance
from autograder.course import Course
from autograder.course.alone import exercise_name
from autograder.course.slots import Role
from autograder.disk import write_atomically
from autograder.export.capytale import ATTACHED, stage_files
from autograder.export.site.serve import DEFAULT_FOLDER
from autograder.export.vpl import CASES, SCRIPT, activity_files, judge_script, seconds_needed
from autograder.messages import in_every_language, listed, say
from autograder.model import CannotGrade
from autograder.options import OnlyOnce, add_judging, casebook_from, cases_file
from autograder.subject import Shows


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    if options.platform == "vpl" and options.cases:
        _export_judge(options)
    elif options.platform == "vpl":
        if options.helper or options.data or options.tolerance is not None or not options.name:
            raise CannotGrade(
                "Name a program of the course, whose master sets its helpers, data and tolerance, "
                "or give --cases FILE."
            )
        _export_vpl(Course.around(), canonical_name(options.name), options.compare or "strict", options.out)
    elif options.platform in ("subjects", "paper"):
        # Imported late: this loads nbgrader, which takes seconds, and the other exports may not need it.
        from autograder.export import class_command

        class_command.main(options)
    elif options.platform == "site":
        course = Course.around()
        _export_site(course, options.stages, options.out or course.root / DEFAULT_FOLDER)
    else:
        _export_capytale(Course.around(), options.stage, options.out)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="autograder export", description="See docs/platforms.md.")
    platforms = parser.add_subparsers(dest="platform", required=True)
    vpl = platforms.add_parser("vpl", help="a program exercise, as a Moodle VPL activity")
    vpl.add_argument("name", metavar="NAME", nargs="?", default="", help="such as EP07_06")
    vpl.add_argument(
        "--cases",
        type=cases_file,
        action=OnlyOnce,
        metavar="FILE",
        help="our judge alone, for an existing activity",
    )
    add_judging(vpl, timeout=False)
    capytale = platforms.add_parser("capytale", help="a stage's lesson and assignment, for Capytale")
    capytale.add_argument("stage", metavar="STAGE", help="such as 03_vote")
    site = platforms.add_parser("site", help="the students' material, as a static site: see docs/site.md")
    site.add_argument("--stages", metavar="A,B", help="such as 01_distances,02_voisins or 1,2; default: all")
    site.add_argument("--out", type=Path, metavar="DIR", help="default: export/site")
    subjects = platforms.add_parser("subjects", help="a notebook for each student: see docs/subjects.md")
    subjects.add_argument(
        "--report",
        choices=list(map(str, Shows)),
        help="what a test shows; it is kept. Default: examples if there are variants, else all",
    )
    paper = platforms.add_parser("paper", help="a stage's lesson and subject, as pages to read and to print")
    paper.add_argument("--large", action="store_true", help="for dyslexic and low-vision readers")
    in_their_place = paper.add_mutually_exclusive_group()
    in_their_place.add_argument("--answers", action="store_true", help="the model answers instead")
    in_their_place.add_argument("--feedback", action="store_true", help="the class's feedback instead")
    for platform, choice in ((subjects, subjects), (paper, in_their_place)):
        platform.add_argument("stage", metavar="STAGE", help="such as controle")
        platform.add_argument(
            "--class", dest="class_name", metavar="NAME", help="for each student of this class"
        )
        platform.add_argument("--roster", type=Path, metavar="FILE", help="the class's list; it is kept")
        choice.add_argument("--make-up", action="store_true", help="another variant for each student")
    for platform, default in (
        (vpl, "export/vpl/NAME"),
        (capytale, "export/capytale/STAGE"),
        (subjects, "classes/NAME/export/subjects/STAGE"),
        (paper, "export/paper/STAGE"),
    ):
        platform.add_argument("--out", type=Path, metavar="DIR", help=f"default: {default}")
    return parser


def _export_vpl(course: Course, name: str, compare: str, out: Path | None) -> None:
    masters = [each for each in course.assignments_with(name) if each.answers[name].role is Role.PROGRAM]
    if not masters:
        programs = []
        for assignment in course.readable_assignments.values():
            if not assignment.declares_variants:
                programs += [slot.name for slot in assignment.having(Role.PROGRAM)]
        known = ", ".join(dict.fromkeys(programs))
        raise CannotGrade(f"no program is named {name}, and VPL tests programs only: {known}")
    course.check_releasable(masters[-1].stage)
    casebook = read_casebook(_built(course.root, name)[0], compare)
    check_solutions(masters[-1])
    for test in masters[-1].tests:
        if test.suite and test.answer and test.answer.name == name:
            asked = test.suite.casebook
            casebook = with_tolerance(replace(casebook, data=asked.data), asked.tolerance)
    files = activity_files(masters[-1], casebook)
    _write(files, out or course.root / "export" / "vpl" / name, SCRIPT)
    page, stub, *execution = files
    print(
        "In a new VPL activity:\n"
        f"  1. Full description: paste the source of {page}.\n"
        f"  2. Requested files: add {stub}.\n"
        f"  3. Execution files: upload {' and '.join(execution)}. Keep neither when running.\n"
        "  4. Execution options: allow evaluation and automatic grading; leave the evaluator unset.\n"
        f"  5. Maximum execution time: {seconds_needed(casebook.program_cases)} s or more."
    )
    reference = "|".join(in_every_language("vpl.course-reference"))
    if references := re.findall(reference, files[page], re.IGNORECASE):
        print(f"Reread the statement: it refers to the course ({', '.join(dict.fromkeys(references))}).")


def _export_judge(options: argparse.Namespace) -> None:
    """Export our judge alone, for a VPL activity that the teacher already has.

    The teacher's cases file is copied unchanged, so that it keeps its variations.
    """
    casebook = replace(casebook_from(options.cases, options), name=exercise_name(options.cases, options.name))
    hints = [file for file in [options.cases.with_suffix(".json")] if file.is_file()]
    folder = options.out or Path("export", "vpl", casebook.name)
    files = {SCRIPT: judge_script(casebook, hints)}
    if not ((folder / CASES).exists() and (folder / CASES).samefile(options.cases)):
        files[CASES] = options.cases.read_bytes().decode("utf-8", "surrogateescape")
    _write(files, folder, SCRIPT, is_quiet=True)
    print(say("vpl.existing", folder=folder, seconds=seconds_needed(casebook.program_cases)))
    if casebook.helpers:
        print(say("vpl.existing.helpers", count=len(casebook.helpers), files=listed(casebook.helpers)))
    if casebook.compare == "strict":
        print(say("vpl.existing.strict"))


def _export_capytale(course: Course, stage: str, out: Path | None) -> None:
    _write(capytale_files(course, stage), out or course.root / "export" / "capytale" / stage, ATTACHED)
    print(f"On Capytale, make a Python notebook activity of each notebook, and attach {ATTACHED} to it.")


def capytale_files(course: Course, stage: str) -> dict[str, str]:
    """The text of each file to upload to Capytale, by name. A stage that is not ready for it is refused."""
    if stage not in course.buildable:
        raise CannotGrade(f"no stage is named {stage}. Stages: {', '.join(course.buildable)}")
    course.check_releasable(stage)
    master = course.buildable[stage]
    for name in master.answers:
        if master.points(name) is not None:
            _built(course.root, name)
    check_solutions(master)
    return stage_files(course, master)


def _export_site(course: Course, names: str | None, out: Path) -> None:
    # Imported late: these load nbgrader, which takes seconds, and the other exports may not need it.
    from autograder.export.site.build import export_site
    from autograder.export.site.material import chosen_stages

    stages = chosen_stages(course, names)
    export_site(course, stages, out)
    print(f"wrote {out}, with {', '.join(stages)}\nTo open it: autograder serve {shlex.quote(str(out))}")


def _built(root: Path, name: str) -> list[Path]:
    """The files that hold an exercise's cases. Raise CannotGrade if they have not been built."""
    if files := case_files(root, name):
        return files
    raise CannotGrade(f"{name} has no cases: run `autograder build`")


def _write(files: Mapping[str, str], folder: Path, marker: str, *, is_quiet: bool = False) -> None:
    """Write an export's files into `folder`, and refuse to overwrite anything but an earlier export.

    An exported stub such as `EP07_06.py` has the same name as someone's real program. An earlier export is
    recognised by the file named `marker`.
    """
    taken = [name for name in files if (folder / name).exists()]
    # A teacher may have written their own `vpl_evaluate.sh`. Ours says which command made it.
    is_foreign = SCRIPT in taken and b"autograder export vpl" not in (folder / SCRIPT).read_bytes()
    if taken and (marker not in taken or is_foreign):
        raise CannotGrade(f"{folder / taken[0]} exists and is not from an export: choose another --out")
    try:
        for name, text in files.items():
            write_atomically(folder / name, text.encode("utf-8", "surrogateescape"))
            if not is_quiet:
                print("wrote", folder / name)
    except OSError as error:
        raise CannotGrade(f"cannot write in {folder}: {error.strerror}") from None
