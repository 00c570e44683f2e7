"""Make the files that a teacher uploads to a Moodle VPL activity: statement, stub, cases and our judge."""

import math
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import mistune

from autograder.casebook import DATA, FOLDER, HELPERS, case_files
from autograder.course.assignment import Assignment
from autograder.course.capytale import without_links
from autograder.export import bundle
from autograder.messages import in_every_language, language, say
from autograder.model import CannotGrade, Casebook, ProgramCase
from autograder.notebook import Cell
from autograder.vpl.casefile import MAX_INPUT_LINE_BYTES, format_cases

SCRIPT, CASES = "vpl_evaluate.sh", "vpl_evaluate.cases"
# To estimate an activity's time limit. VPL's own evaluators divide it equally between the cases, in whole
# seconds, and take about 5 ms to send each line of input.
_SECONDS_PER_CASE = 2
_SECONDS_PER_LINE = 0.006
# Our judge also needs time to mend a failing program, however few the cases are.
_LEAST_SECONDS = 60
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[A-ZÀ-Ý*`])")
_FENCED = re.compile(r"(^```.*?^```)", re.MULTILINE | re.DOTALL)
# The entry point of `vpl_execution`, the archive that VPL runs. It unpacks the judge first, because the
# judge's child processes need real files to import.
_MAIN = b"""\
import os, sys, tempfile, zipfile

archive, name, compare, tolerance, language = sys.argv
with tempfile.TemporaryDirectory(prefix="judge-", ignore_cleanup_errors=True) as folder:
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(folder)
    os.remove(archive)
    sys.path[0] = folder
    from autograder.export.vpl_judge import evaluate
    from autograder.messages import use_language

    use_language(language)
    print(evaluate(folder, name, compare, None if tolerance == "None" else float(tolerance)))
"""


def activity_files(assignment: Assignment, casebook: Casebook) -> dict[str, str]:
    """The text of each file of a new activity, by name: the statement, the stub, the cases and the judge."""
    # Imported late: this loads nbgrader, which takes seconds, and a mistyped name should be refused at once.
    from autograder.authoring.release import released_cells

    name = casebook.name
    cells = released_cells(assignment)
    position = [cell.grade_id for cell in cells].index(name)
    hints = [file for file in case_files(assignment.root, name) if file.suffix == ".json"]
    script = judge_script(replace(casebook, helpers=assignment.helpers), hints)
    file = cells[position].written_file
    return {
        f"{name}.html": _statement(file, cells[:position], casebook.forbidden),
        Path(file).name: cells[position].body.rstrip() + "\n",
        CASES: format_cases(casebook.program_cases),
        SCRIPT: script,
    }


def judge_script(casebook: Casebook, hints: Sequence[Path]) -> str:
    """The text of `vpl_evaluate.sh`: a shell script with our judge embedded in it as an archive.

    The archive also holds the exercise's helper modules and data, and the JSON file of its `hints`, if any.
    """
    name = casebook.name
    _check_limits(name, casebook.program_cases)
    judge = bundle.library(Path(), ["autograder.export.vpl_judge"]) | {"__main__.py": _MAIN}
    judge.pop(f"autograder/export/{SCRIPT}")
    judge |= {f"{FOLDER}/{name}.json": file.read_bytes() for file in hints}
    judge |= {f"{FOLDER}/{HELPERS}/{file}": content for file, content in casebook.helpers.items()}
    judge |= {f"{FOLDER}/{DATA}/{file}": content for file, content in casebook.data.items()}
    script = Path(__file__).with_name(SCRIPT).read_text(encoding="utf-8")
    blanks = {
        "NAME": name,
        "COMPARE": casebook.compare,
        "TOLERANCE": str(casebook.tolerance),
        "LANGUAGE": language(),
        "ARCHIVE": bundle.packed(judge),
    }
    blanks |= {"NO_PYTHON": shlex.quote(say("vpl.no-python")), "NO_CASES": shlex.quote(say("vpl.no-cases"))}
    return re.sub("@([A-Z_]+)@", lambda blank: blanks[blank[1]], script)


def seconds_needed(cases: Sequence[ProgramCase]) -> int:
    """The shortest time limit in which our judge, and VPL's own evaluators, can run all these cases."""
    typing = max(case.input.count("\n") for case in cases) * _SECONDS_PER_LINE
    return max(_LEAST_SECONDS, len(cases) * (_SECONDS_PER_CASE + math.ceil(typing)))


def _check_limits(name: str, cases: Sequence[ProgramCase]) -> None:
    for case in cases:
        if any(len(line) > MAX_INPUT_LINE_BYTES for line in case.input.encode().split(b"\n")):
            raise CannotGrade(
                f"{name}, case {case.name!r}: VPL would cut an input line at {MAX_INPUT_LINE_BYTES} bytes"
            )


def _statement(file: str, cells_above: Sequence[Cell], forbidden: Mapping[str, str]) -> str:
    """The exercise's statement as HTML, made from the Markdown cells above its answer cell."""
    name = Path(file).stem
    text = "\n\n".join(_statement_cells(name, cells_above))
    # Replace the notebook's title, whose question number and points mean nothing in Moodle.
    text = re.sub(r"\A\s*#+ .*", f"## {say('vpl.title', name=name)}", text)
    pieces = _FENCED.split(text)
    pieces[::2] = [_without_notebook(without_links(prose)) for prose in pieces[::2]]
    closing: str = say("vpl.hand-in", file=file)
    # Name the banned libraries again if the sentence that did so has just been removed.
    packages = sorted({module.partition(".")[0] for module, reason in forbidden.items() if reason})
    if untold := [f"`{package}`" for package in packages if f"`{package}`" not in "".join(pieces)]:
        closing += " " + say("vpl.forbidden", names=f" {say('vpl.nor')} ".join(untold))
    body = mistune.create_markdown(escape=False, plugins=["table", "math"])(
        "".join(pieces) + "\n\n" + closing
    )
    return f'<meta charset="utf-8">\n<div lang="{say("language")}">\n{body}</div>\n'


def _statement_cells(name: str, cells_above: Sequence[Cell]) -> list[str]:
    """The text of the Markdown cells that state an exercise.

    They start at the last heading that names the exercise, or else at the last heading, and go down to its
    answer.
    """
    texts = [
        cell.source for cell in cells_above if cell.kind == "markdown" and not cell.nbgrader.get("solution")
    ]
    headings = [index for index, text in enumerate(texts) if re.match(r"#{1,2} ", text)]
    named = [index for index in headings if name in texts[index].partition("\n")[0]]
    return texts[(named or headings or [0])[-1] :]


def _without_notebook(prose: str) -> str:
    """Remove the sentences that speak of cells, simulators and other things that only the notebook has."""
    about_the_notebook = re.compile("|".join(in_every_language("vpl.notebook-words")), re.IGNORECASE)
    lines = []
    for line in prose.split("\n"):
        kept = [sentence for sentence in _SENTENCE_END.split(line) if not about_the_notebook.search(sentence)]
        if kept:
            lines.append(" ".join(kept))
    return "\n".join(lines)
