"""Read an assignment from its master, the teacher's solved notebook: its cells, questions and tests."""

import ast
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

from autograder.casebook import FOLDER, canonical_name, read_casebook, read_data, read_helpers, with_tolerance
from autograder.course.composition import Composed
from autograder.course.expansion import expand
from autograder.course.preparation import HIDDEN_TESTS, MARK_SCHEME, SOLUTIONS, cleared, with_autotests
from autograder.course.sections import STATED_POINTS
from autograder.course.settings import Settings
from autograder.course.slots import Role, Slot, role_of
from autograder.course.suites import Suite, Test, calls_the_grader, only_suite_call, without_suite
from autograder.course.variants import VARIANTS, declared, declaring_cell
from autograder.fetching import is_address
from autograder.messages import concatenated, say
from autograder.model import CannotGrade, Limits, Refusal
from autograder.notebook import Cell, NotANotebook, Notebook, as_python, headings, read_notebook
from autograder.run.execute import run_trusted
from autograder.run.inspection import parse
from autograder.run.languages import HELPER_SUFFIXES
from autograder.suite import TestSuite

USE_CASES = re.compile(r"^[^#\n]*\buse_cases\(", re.MULTILINE)
CHECKPOINT = re.compile(r"\s*TestSuite\(.*\)\.run\(\)\s*")
# What a cell may use in an assignment that was written for nbgrader. The seconds are nbgrader's own default.
PLAIN_LIMITS = Limits(seconds=30, memory_mb=4096, output_kb=32 * 1024)


class NotBuilt(CannotGrade):
    """A test cell refers to cases that `autograder build` has not made yet."""


@dataclass(frozen=True)
class Question:
    """A cell that carries points: a test or, if `manual`, an answer that the teacher marks.

    `id` is the cell's `grade_id`, which the gradebook uses. `name` is the same without its `test_` prefix.
    """

    id: str
    name: str
    title: str
    maximum: float
    manual: bool
    has_a_title: bool = True

    @property
    def label(self) -> str:
        """What people call the question: its title without the points that it states, or else its name."""
        return STATED_POINTS.sub("", self.title) if self.has_a_title else self.name


@dataclass(frozen=True, eq=False)
class Assignment:
    """One assignment of a course. All of it is read from its master, `NOTEBOOK.ipynb`, on first use.

    If the master has variants, `variant` names one of them. With none named, the first stands for them all.
    If it `is_on_paper`, its texts have the wording that the master gives for paper.
    `takers` are the stages that are being read and take questions from this one.
    If it `asks_checkpoints`, each `TestSuite` that the master does not grade is a question with no points.
    """

    settings: Settings
    stage: str
    notebook: str
    variant: str = field(default="", kw_only=True)
    is_on_paper: bool = field(default=False, kw_only=True)
    takers: tuple[str, ...] = field(default=(), kw_only=True)
    asks_checkpoints: bool = field(default=False, kw_only=True)
    # True for a LoneAssignment, which is a cases file outside any course.
    is_alone: ClassVar[bool] = False

    @property
    def root(self) -> Path:
        return self.settings.root

    @property
    def folder(self) -> Path:
        return self.settings.folder("source", self.stage)

    @property
    def parts(self) -> Sequence["Assignment"]:
        """This assignment's notebooks, each as an Assignment of its own."""
        return [self]

    def name_of(self, part: "Assignment", grade_id: str) -> str:
        """The name that a cell of one of `parts` has in the whole assignment."""
        return grade_id

    @cached_property
    def written(self) -> Notebook:
        """The master's file, as the teacher wrote it."""
        return read_course_notebook(self.folder / f"{self.notebook}.ipynb")

    @cached_property
    def expanded(self) -> Composed:
        """The cells of the master's file, for this variant and with the questions that it takes."""
        cells = self.written.cells
        try:
            return expand(self.stage, cells, int(self.variant or 1), self.is_on_paper, self._cells_to_take)
        except CannotGrade as error:
            message = concatenated([self._path, error.message], ": ")
            raise Refusal(message, error.sentence if isinstance(error, Refusal) else "") from None

    def _cells_to_take(self, stage: str) -> Sequence[Cell]:
        if stage in (self.stage, *self.takers):
            raise CannotGrade(f"{stage} would take questions from itself.")
        if stage not in self.settings.notebooks("source", stage):
            raise CannotGrade(f"it takes a question from {stage}, but no assignment has that name.")
        origin = Assignment(
            self.settings, stage, stage, is_on_paper=self.is_on_paper, takers=(*self.takers, self.stage)
        )
        if origin.declares_variants:
            raise CannotGrade(f"the questions of {stage} have variants, and cannot be taken.")
        return origin.expanded.cells

    @cached_property
    def origins(self) -> list["Assignment"]:
        """The assignments from which this one takes questions."""
        stages = dict.fromkeys(taken.origin for taken in self.expanded.taken)
        return [Assignment(self.settings, stage, stage) for stage in stages]

    @cached_property
    def taken_ids(self) -> set[str]:
        """The `grade_id` of each cell that is written in another master."""
        return {cell.grade_id for taken in self.expanded.taken for cell in taken.section.cells} - {""}

    @cached_property
    def declares_variants(self) -> bool:
        """Whether the master has a `variants` cell. A lone exercise has none, though it may have variants."""
        try:
            return declaring_cell(self.written.cells) is not None
        except CannotGrade:
            return (self.root / VARIANTS / self.stage).is_dir()

    @cached_property
    def variants(self) -> Mapping[str, "Assignment"]:
        """One `Assignment` for each variant, under "1", "2" and so on. Empty if the master has none."""
        # `self.master` is read first, so that an error in the `variants` cell names the master's file.
        declaration = declaring_cell(self.written.cells) if self.declares_variants and self.master else None
        count = declared(declaration.source, 1).count if declaration else 0
        variants = {str(number): replace(self, variant=str(number)) for number in range(1, count + 1)}
        for variant in variants.values():
            # They all share this mapping, so that each variant's master and cases are read once.
            vars(variant)["variants"] = variants
        return variants

    @property
    def other_variants(self) -> list["Assignment"]:
        """The master's variants but for this one."""
        return [
            each for each in self.variants.values() if self.declares_variants and each.variant != self.variant
        ]

    @property
    def every_variant(self) -> list["Assignment"]:
        """The assignment's variants or, if it has none, itself."""
        return list(self.variants.values()) or [self]

    def in_variant(self, name: str) -> "Assignment":
        """The variant of this name. For no name, or one that the master no longer has, the assignment."""
        return self.variants.get(name, self) if name and name != self.variant else self

    @property
    def varying_values(self) -> Mapping[str, Any]:
        """What the master's `variants` cell sets for this variant, by name."""
        declaration = declaring_cell(self.written.cells)
        return declared(declaration.source, int(self.variant or 1)).values if declaration else {}

    @property
    def cases_home(self) -> Path:
        """The folder whose `casos/` holds this assignment's generated cases."""
        return (
            self.root / VARIANTS / self.stage / (self.variant or "1") if self.declares_variants else self.root
        )

    def cases_home_of(self, name: str) -> Path:
        """The folder whose `casos/` holds an exercise's cases. A taken question's stay where they are."""
        return self.root if name in self.taken_ids else self.cases_home

    @cached_property
    def master(self) -> Notebook:
        """The teacher's solved notebook. If it cannot be read, CannotGrade says why."""
        own = replace(self.written, cells=self.expanded.cells)
        header, footer = (
            read_course_notebook(path).cells if path else []
            for path in map(self.settings.added_notebook, ("header", "footer"))
        )
        cells = [_as_a_question(cell) for cell in own.cells] if self.asks_checkpoints else own.cells
        return replace(own, cells=[*header, *cells, *footer])

    @cached_property
    def with_checkpoints(self) -> "Assignment":
        """The assignment as the class link's board follows it: students get stuck on checkpoints too."""
        return self if self.declares_variants or len(self.parts) > 1 else replace(self, asks_checkpoints=True)

    @cached_property
    def is_plain(self) -> bool:
        """Whether the master was written for nbgrader alone. Its copies then get nbgrader's marks."""
        code = "\n".join(cell.source for cell in self.master.cells if cell.kind == "code")
        return not calls_the_grader(code)

    @property
    def cell_limits(self) -> Limits:
        """The limits of each cell of a copy, and of a teacher's own test code."""
        limits = PLAIN_LIMITS if self.is_plain else Limits()
        return replace(limits, seconds=self.settings.timeout or limits.seconds)

    @property
    def fault(self) -> str:
        """Why the master cannot be read, such as a git conflict in its file. Empty if it can."""
        try:
            _ = self.master
        except CannotGrade as error:
            return error.message
        return ""

    @property
    def master_or_release(self) -> Notebook:
        """The master or, while it is damaged, the students' version of it that was last built."""
        if self.fault and self.release_file.is_file():
            return read_course_notebook(self.release_file)
        return self.master

    @property
    def release_file(self) -> Path:
        """Where the build writes the students' version."""
        folder = self.cases_home if self.declares_variants else self.settings.folder("release", self.stage)
        return folder / f"{self.notebook}.ipynb"

    @cached_property
    def slots(self) -> list[Slot]:
        """A Slot for each cell of the master, in order.

        The students' text comes from `release/` if it is there.
        """
        try:
            released = {
                cell.grade_id or cell.id: cell for cell in read_course_notebook(self.release_file).cells
            }
        except CannotGrade:
            released = {}
        released.pop("", None)
        slots = []
        for index, (cell, heading) in enumerate(
            zip(self.master.cells, headings(self.master.cells), strict=True)
        ):
            released_cell = released.get(cell.grade_id or cell.id)
            text = released_cell.source if released_cell else self._as_released(cell)
            slots.append(Slot(index, role_of(cell), cell, text, heading or self.stage))
        return slots

    def _as_released(self, cell: Cell) -> str:
        """The text that nbgrader would release for a cell. It is empty if a secret region is not closed."""
        try:
            return cleared(cell, self.settings, SOLUTIONS, HIDDEN_TESTS, MARK_SCHEME)
        except CannotGrade:
            return ""

    def restored(self, slot: Slot) -> str:
        """The text that nbgrader puts back in a locked cell before it runs a copy, hidden tests included."""
        return self._cleared(slot, self._instantiated[slot.index], SOLUTIONS)

    @cached_property
    def _instantiated(self) -> list[str]:
        try:
            return with_autotests(self.master.cells, self.master.kernel, self.folder, self.settings)
        except CannotGrade as error:
            raise CannotGrade(f"{self._path}: {error}") from None

    def _cleared(self, slot: Slot, source: str, step: tuple[str, str]) -> str:
        try:
            return cleared(replace(slot.master, source=source), self.settings, step)
        except CannotGrade as error:
            raise CannotGrade(f"{self.place(slot)}: {error}") from None

    def having(self, *roles: Role) -> list[Slot]:
        """The slots that have any of these roles, in the notebook's order."""
        return [slot for slot in self.slots if slot.role in roles]

    @property
    def title(self) -> str:
        return self.slots[0].heading.replace("`", "")

    @cached_property
    def answers(self) -> dict[str, Slot]:
        """The cells in which students write a function or a program, by their `grade_id`."""
        return {slot.name: slot for slot in self.having(Role.CODE, Role.PROGRAM)}

    def solution(self, name: str) -> str:
        return self.answers[name].solution

    def namespace(self) -> dict[str, Any]:
        """Run the master's given cells and solutions, and return the names that they define."""
        namespace = self.empty_namespace()
        for slot in self.having(Role.GIVEN, Role.CODE):
            self.run(slot, namespace)
        return namespace

    @staticmethod
    def empty_namespace() -> dict[str, Any]:
        """The global variables with which to start running a master's cells."""
        namespace: dict[str, Any] = {"__name__": "__main__"}

        @cache
        def get_ipython() -> object:
            # IPython is slow to import, and few masters have a magic.
            from autograder.run.shell import Shell

            return Shell(namespace)

        namespace["get_ipython"] = get_ipython
        return namespace

    def run(self, slot: Slot, namespace: dict[str, Any]) -> None:
        """Run the solution of a master's cell in `namespace`, in this process.

        A `%%writefile` cell is skipped.
        """
        if not slot.master.written_file:
            try:
                run_trusted(as_python(slot.solution), f"<{self.stage}:{slot.index}>", namespace)
            except Exception as error:
                raise CannotGrade(f"{self.place(slot)} raises {error!r}") from None

    @cached_property
    def questions(self) -> list[Question]:
        """The cells that carry points, in order.

        Each is titled after its section, plus its name if needed.
        """
        graded = [slot for slot in self.slots if slot.master.is_graded]
        names = Counter(slot.name.removeprefix("test_") for slot in graded)
        headings = Counter(slot.heading for slot in graded)
        questions = []
        for slot in graded:
            name = slot.name.removeprefix("test_")
            name = name if names[name] == 1 else slot.name
            title = slot.heading if headings[slot.heading] == 1 else f"{slot.heading} ({name})"
            questions.append(
                Question(
                    slot.name,
                    name,
                    title.replace("`", ""),
                    slot.master.points,
                    slot.role is not Role.TEST,
                    slot.heading != self.stage,
                )
            )
        return questions

    def label_of(self, slot: Slot) -> str:
        """What people call an answer cell: the label of the first question at or below it."""
        places = {each.name: each.index for each in self.slots}
        below = (question.label for question in self.questions if places[question.id] >= slot.index)
        return next(below, slot.name)

    def question(self, grade_id: str) -> Question:
        return next(question for question in self.questions if question.id == grade_id)

    @property
    def maximum(self) -> float:
        return sum(question.maximum for question in self.questions)

    def points(self, name: str) -> float | None:
        """The points of the cell that tests the exercise `name`, or None if no cell does.

        Unlike `tests`, this does not load the cases, so the build can call it before they exist.
        """
        call = re.compile(rf"TestSuite\(\s*[\"']?{re.escape(name)}\b")
        return next(
            (slot.master.points for slot in self.having(Role.TEST) if call.search(slot.master.source)), None
        )

    @cached_property
    def tests(self) -> list[Test]:
        """A Test for each test cell, in order. Raises NotBuilt if the cases of one are missing."""
        if not (self.master.language or "python").lower().startswith("python"):
            raise CannotGrade(
                f"{self._path} is in {self.master.language}. Only Python notebooks can be graded."
            )
        return [self.test(slot) for slot in self.having(Role.TEST)]

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The teacher's files that a copy runs beside, by their path in the assignment's folder.

        Those that the course's settings let students edit are the students' own to hand in.
        """
        editable = self.settings.config.Autograde.exclude_overwriting.get(self.stage, ())
        return {name: data for name, data in self.masters_files.items() if name not in editable}

    @cached_property
    def masters_files(self) -> dict[str, bytes]:
        """The files of the release and, as in nbgrader, today's version of those beside the master.

        Left out are the cases, and any solved program that someone left there by running the notebook. Where
        this grader makes the releases, they also leave out the files that hold a solution.
        """
        release = self.release_file.parent
        is_built_by_us = self.settings.is_ours or not self.is_plain
        solved = {slot.master.written_file for slot in self.having(Role.PROGRAM)}
        files = {name: data for origin in self.origins for name, data in origin.masters_files.items()}
        is_released = is_built_by_us and self.release_file.is_file() and not self.declares_variants
        for folder in [release] if is_released else [release, self.folder]:
            for path in folder.rglob("*"):
                inside = path.relative_to(folder)
                is_left_out = path.suffix == ".ipynb" or path.name in solved or path.parent == folder / FOLDER
                if path.is_file() and not (is_left_out or any(map(self.settings.ignores, inside.parts))):
                    files[inside.as_posix()] = path.read_bytes()
        return {
            name: data for name, data in files.items() if not (is_built_by_us and b"BEGIN SOLUTION" in data)
        }

    @cached_property
    def helpers(self) -> dict[str, bytes]:
        """The teacher's modules beside the master, by file name.

        Students get them, and programs may import them.
        """
        written = {slot.master.written_file for slot in self.slots}
        beside = sorted(self.folder.glob("*.*"))
        own = read_helpers(
            path for path in beside if path.suffix.lower() in HELPER_SUFFIXES and path.name not in written
        )
        return {name: data for origin in self.origins for name, data in origin.helpers.items()} | own

    def place(self, slot: Slot) -> str:
        """Where a cell is, in words for an error message: "source/03_vote, cell vote"."""
        return f"{self._path}, cell {slot.name or slot.index + 1}"

    @property
    def _path(self) -> str:
        folder = f"{self.settings.directory('source').name}/{self.stage}"
        if self.variant:
            return f"{folder}, variant {self.variant}"
        return folder if self.notebook == self.stage else f"{folder}/{self.notebook}.ipynb"

    def _folder_of(self, grade_id: str) -> Path:
        """The folder of the master in which a cell is written."""
        for taken in self.expanded.taken:
            if any(cell.grade_id == grade_id for cell in taken.section.cells):
                return Assignment(self.settings, taken.origin, taken.origin)._folder_of(grade_id)
        return self.folder

    def test(self, slot: Slot) -> Test:
        """Analyse a test cell: load its cases, and find the answer that it tests.

        That answer is the last one above that defines what the suite names, or else simply the last one
        above.
        """
        full_code = self.restored(slot)
        shown_code = self._cleared(slot, full_code, HIDDEN_TESTS)
        above = [each for each in self.answers.values() if each.index < slot.index]
        if self.is_plain:
            return Test(slot, above[-1] if above else None, slot.master.points, None, shown_code, full_code)
        full, shown = parse(as_python(full_code)), parse(as_python(shown_code))
        if not (full and shown):
            raise CannotGrade(f"{self.place(slot)}: this test is not plain Python.")
        try:
            found = only_suite_call(full)
            suite = self._suite(*found, slot) if found else None
        except (ValueError, TypeError, IndexError):
            raise CannotGrade(f"{self.place(slot)}: TestSuite takes a name, then literal options.") from None
        except CannotGrade as error:
            raise type(error)(concatenated([self.place(slot), error.message], ": ")) from None
        tested = Path(suite.target).stem if suite else None
        named = [each for each in above if tested in (*each.functions, Path(each.master.written_file).stem)]
        answer = (named or above)[-1] if above else None
        if suite and answer and not suite.casebook.guide.stub:
            # Cases that were written by hand, or built by an earlier release, do not hold the stub.
            guide = replace(suite.casebook.guide, stub=answer.released)
            suite = replace(suite, casebook=replace(suite.casebook, guide=guide))
        return Test(slot, answer, slot.master.points, suite, without_suite(shown), without_suite(full))

    def _suite(self, call: ast.Call, is_asserted: bool, slot: Slot) -> Suite:
        """Read the arguments of a `TestSuite(...)` call without running it, and load its cases."""
        first, *others = call.args
        is_function = isinstance(first, ast.Name)
        target = first.id if isinstance(first, ast.Name) else Path(ast.literal_eval(first)).name
        options: dict[str, Any] = {
            str(option.arg): ast.literal_eval(option.value) for option in call.keywords
        }
        asked = TestSuite(target, *map(ast.literal_eval, others), **options)
        # Students and the grader must read the same cases, and the grader reads this call alone.
        if is_address(asked.cases) or any(
            USE_CASES.search(slot.master.source) for slot in self.having(Role.GIVEN, Role.TEST)
        ):
            raise CannotGrade(
                "keep the cases file beside the master, and name it here with cases=. "
                "A master takes neither an address nor use_cases()."
            )
        file = canonical_name(Path(target).stem) + (".json" if is_function else ".cases")
        path, folder = self.cases_home_of(Path(file).stem) / FOLDER, self._folder_of(slot.name)
        if asked.cases is None and not (path / file).exists():
            module = f"exercises/{Path(file).stem}.py"
            raise NotBuilt(
                f"{(path / file).relative_to(self.root).as_posix()} is missing. "
                f"`autograder build` makes it, from a module such as {module}."
            )
        if asked.cases is not None:
            beside = folder / asked.cases
            path = beside if beside.exists() else self.root / asked.cases
        casebook = read_casebook(path / file if asked.cases is None or path.is_dir() else path, asked.compare)
        named = read_helpers(folder / helper for helper in asked.helpers)
        casebook = replace(casebook, helpers=self.helpers | named)
        if is_function and (asked.data or asked.tolerance is not None):
            raise CannotGrade(say("suite.programs-only"))
        data = read_data(map(Path, asked.data), folder)
        casebook = with_tolerance(replace(casebook, data=data), asked.tolerance)
        return Suite(target, casebook, asked.limits, is_asserted, asked.cases is None)


def _as_a_question(cell: Cell) -> Cell:
    """A checkpoint's cell, made a test with no points. Any other cell is returned as it is."""
    if cell.kind != "code" or cell.is_graded or not (cell.grade_id and CHECKPOINT.fullmatch(cell.source)):
        return cell
    return replace(cell, metadata={"nbgrader": {**cell.nbgrader, "grade": True, "points": 0}})


def read_course_notebook(path: Path) -> Notebook:
    """Read a master, a release or a lesson. Any fault raises CannotGrade, with the file's path."""
    try:
        return read_notebook(path.read_bytes(), str(path))
    except OSError as error:
        raise CannotGrade(f"{path}: {error.strerror}.") from error
    except NotANotebook as error:
        raise CannotGrade(*error.args) from error
