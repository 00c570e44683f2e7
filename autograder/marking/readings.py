"""The ways to run a copy: as its student did, and the repairs for what that cannot grade."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.assignment import Assignment, Role, Slot, Test, code_lines
from autograder.course.capytale import MODULE, MODULE_IMPORT, WRITERS
from autograder.intake.archives import latest
from autograder.messages import say
from autograder.notebook import as_python
from autograder.recovery.alignment import Placed, Remarks, place_of
from autograder.recovery.answers import Answers, defined_name
from autograder.recovery.blocks import Block, Statement
from autograder.run.inspection import names_bound, names_read
from autograder.run.languages import PROGRAM_SUFFIXES
from autograder.run.plan import Files, is_plain

MOST_PIECES = 6
# What a copy from Capytale needs of the module that was attached to it.
CAPYTALE_MODULE = f"""\
def _write(name, text):
    with open(name, "w", encoding="utf-8") as file:
        file.write(text.removeprefix("\\n"))

{" = ".join(WRITERS)} = _write
"""


@dataclass(frozen=True)
class Code:
    """A cell to run, as Python."""

    python: str
    slot: Slot | None = None
    keeps_going: bool = False


@dataclass(frozen=True, eq=False)
class Reading:
    """Cells with the tests in their places or, for a program, its `file` among `files`.

    `remarks` are what to say if this reading is the one that counts.
    """

    steps: Sequence[Code | Test] = ()
    file: str = ""
    files: Files = field(default_factory=dict)
    remarks: Remarks = field(default_factory=Remarks)


def as_run(answers: Answers) -> Reading:
    """*Restart and Run All*, with the master's tests."""
    placed = answers.work.placed
    tests = {place_of(test.slot, placed): test for test in answers.assignment.tests}
    steps: list[Code | Test] = []
    typed = "\n".join(item.cell.source for item in placed)
    if MODULE_IMPORT.search(typed) or any(writer in typed for writer in WRITERS):
        steps.append(Code(f"from {MODULE} import {', '.join(WRITERS)}"))
    for place, item in enumerate(placed):
        if code := _code_of(item, answers):
            steps.append(code)
        if place in tests:
            steps.append(tests[place])
    return Reading(steps)


def starting_files(answers: Answers) -> Files:
    """The notebook's folder. A program that lies there is left out: it is what some earlier run wrote."""
    assignment = answers.assignment
    programs = [script for slot in assignment.having(Role.PROGRAM) for script in answers.program_files(slot)]
    beside = {
        script.entry.name: script.data
        for script in answers.work.scripts
        if script not in programs and is_plain(script.entry.name)
    }
    return {**beside, **assignment.files, f"{MODULE}.py": CAPYTALE_MODULE.encode()}


def _code_of(item: Placed, answers: Answers) -> Code | None:
    slot, source = item.slot, item.cell.source
    if slot and slot.role is Role.GIVEN and item.is_untouched:
        return _given(slot)
    if item.cell.kind != "code" or (item.role is Role.TEST and item.is_untouched):
        return None
    if slot and slot.role is Role.ILLUSTRATION and code_lines(source) <= code_lines(slot.master.source):
        # Simulators are slow to load and change nothing, unless the student borrows one of their names.
        own_code = (block.source for block in answers.blocks if not block.file and block.slot != slot)
        if names_bound(as_python(source)).isdisjoint(
            name for code in own_code for name in names_read(as_python(code))
        ):
            return None
    return Code(as_python(source), slot)


def _given(slot: Slot) -> Code:
    return Code(as_python(slot.master.source), slot)


def kernel_repair(test: Test, answers: Answers, was_broken: bool) -> Reading | None:
    """Another way to get to a test on functions or variables, if there is one worth trying.

    All the copy's code runs, past its errors, for what the answer lacked. The code above the test runs again,
    so that what the test saw prevails, and last of all the definition that counts.
    """
    slot, place = test.answer, place_of(test.slot, answers.work.placed)
    names = slot.functions if slot else []
    if test.suite:
        names = [test.suite.target]
    chosen = {name: found[0] for name in names if (found := answers.definitions(name, slot))}
    if any(definition.node is None for definition in chosen.values()):
        return None
    # An added cell may bind the name in a way that reading does not tell.
    has_added_code = any(block.slot is None for block in answers.kernel_blocks)
    if not (chosen or has_added_code or (slot and answers.is_attempted(slot))):
        return None
    # The answer may call earlier ones, which may need a repair of their own.
    earlier = {
        name: found[0]
        for each in answers.assignment.having(Role.CODE)
        for name in each.functions
        if slot and each.index < slot.index and (found := answers.definitions(name, each)) and found[0].node
    }
    blocks = [definition.block for definition in (earlier | chosen).values()]
    is_displaced = any(block.repairs or not 0 <= block.place <= place for block in blocks)
    if not (was_broken or is_displaced):
        return None
    cells = list(_mended_cells(answers))
    steps = [code for _, code, _ in cells]
    steps += [code for at, code, is_stub in cells if at <= place and not is_stub]
    steps += [
        Code(_defining(name, each), slot, keeps_going=True) for name, each in (earlier | chosen).items()
    ]
    remarks = Remarks()
    for name, definition in chosen.items():
        _explain_definition(name, definition, test, answers, remarks)
    if not remarks.lines:
        remarks.repair(say("repair.other-cells", name=answers.assignment.question(test.id).name))
    return Reading([*steps, test], remarks=remarks)


def _mended_cells(answers: Answers) -> Iterator[tuple[int, Code, bool]]:
    """Each cell's place, its code less what does not compile, and whether it is a mere stub."""
    placed = answers.work.placed
    checks = {place_of(test.slot, placed): test.check for test in answers.assignment.tests}
    for place in range(-1, len(placed)):
        for block in answers.kernel_blocks:
            if block.place == place:
                is_stub = block.slot is not None and block.slot.is_answer and block.slot.is_stub(block.source)
                yield place, Code(_sound(block.statements), block.slot, keeps_going=True), is_stub
        if place < 0 or not (slot := placed[place].slot):
            continue
        if slot.role is Role.GIVEN:
            yield place, _given(slot), False
        elif slot.role is Role.ILLUSTRATION and placed[place].is_untouched:
            if code := _code_of(placed[place], answers):
                yield place, code, False
        elif checks.get(place):
            # A teacher's test code may define names for the next one.
            yield place, Code(checks[place], keeps_going=True), False


def _sound(statements: Sequence[Statement]) -> str:
    return "\n".join(statement.source for statement in statements if statement.node)


def _defining(name: str, definition: Statement) -> str:
    """The definition, and what wraps it further down its cell, as `vote = partial(vote, ...)` does."""
    typed = defined_name(definition)
    statements = definition.block.statements
    wrappers = [
        each
        for each in statements[statements.index(definition) + 1 :]
        if isinstance(each.node, ast.Assign)
        and defined_name(each) == typed
        and typed in names_read(each.source)
    ]
    return _sound([definition, *wrappers]) + f"\n{name} = {typed}"


def _explain_definition(
    name: str, definition: Statement, test: Test, answers: Answers, remarks: Remarks
) -> None:
    block = definition.block
    for repair in block.repairs:
        remarks.repair(repair)
    others = [
        each for other in answers.kernel_blocks for each in other.statements if defined_name(each) == name
    ]
    if (typed := defined_name(definition)) != name:
        remarks.repair(say("repair.function-name", typed=typed, name=name))
    elif len({frozenset(code_lines(each.source)) for each in answers.definitions(name, test.answer)}) > 1:
        remarks.repair(say("repair.several-functions", name=name, where=block.where), look=True)
    elif not block.is_in_code_cell or block.place > place_of(test.slot, answers.work.placed):
        remarks.repair(say("repair.function-elsewhere", name=name, where=block.where))
    elif len(others) > 1:
        remarks.repair(say("repair.stub-left", name=name))


def with_solutions(reading: Reading, test: Test, solved: Sequence[Slot]) -> Reading:
    """The same run up to this test, which then finds the master's functions of these answers.

    They get a namespace of their own, so that their helpers and the student's cannot clash.
    """
    source = "\n".join(as_python(slot.solution) for slot in solved)
    names = [name for slot in solved for name in slot.functions]
    code = (
        f"exec({source!r}, _solved := dict(globals()))\n"
        f"globals().update({{name: _solved[name] for name in {names!r}}})"
    )
    return Reading([*reading.steps[: reading.steps.index(test)], Code(code), test])


def as_masters_variant(assignment: Assignment, test: Test, code: str) -> Reading:
    """The master with other code for this test's answer, such as a listed mistake."""
    assert test.suite
    if test.is_on_a_program:
        file = f"{test.suite.casebook.name}.py"
        return Reading(file=file, files={**assignment.files, file: code.encode()})
    above = [slot for slot in assignment.having(Role.GIVEN, Role.CODE) if slot.index < test.slot.index]
    return Reading([*(Code(as_python(slot.solution), slot) for slot in above), Code(as_python(code)), test])


def program_repairs(test: Test, answers: Answers, left: Files, passes_none: bool) -> Iterator[Reading]:
    """Other programs that the student may have meant, likeliest first. `left` is what the cells wrote."""
    if not (slot := test.answer):
        return
    if versions := answers.programs(slot):
        modules = {
            block.file: block.source.encode() for block in answers.written_files if is_plain(block.file)
        }
        yield from _from_cells(slot, versions, answers, {**modules, **left}, passes_none)
        return
    scripts = [script for script in answers.program_files(slot) if not slot.is_stub(script.text)]
    if not scripts:
        return
    newest = latest([script.entry for script in scripts])
    script = next(script for script in scripts if script.entry is newest)
    remarks, label = Remarks(), newest.label
    if len(scripts) > 1:
        differ = len({script.text for script in scripts}) > 1
        remarks.note(say("version.program", number=len(scripts), name=slot.name, file=label), look=differ)
    if answers.work.has_notebook:
        remarks.repair(say("repair.file-beside", name=slot.name, file=label))
    elif script.stem != slot.name and len(scripts) == 1 and not answers.assignment.is_alone:
        remarks.note(say("version.renamed", file=label, name=slot.name))
    file = slot.name + newest.suffix
    yield Reading(file=file, files={**left, file: script.data}, remarks=remarks)


def _from_cells(
    slot: Slot, versions: Sequence[Block], answers: Answers, files: Files, passes_none: bool
) -> Iterator[Reading]:
    program = versions[0]
    suffix = Path(program.file).suffix.lower()
    file = slot.name + (suffix if suffix in PROGRAM_SUFFIXES else ".py")

    def reading(above: str, below: Sequence[Block]) -> Reading:
        remarks = _explain_program(slot, versions)
        if below:
            is_past_test = any(program.place < answers.test_place(slot) < piece.place for piece in below)
            message_id = "repair.pieces-around-test" if is_past_test else "repair.pieces"
            remarks.repair(say(message_id, name=slot.name), look=is_past_test)
        if above:
            remarks.repair(say("repair.program-helpers", name=slot.name))
        if not remarks.lines:
            remarks.repair(say("repair.program-elsewhere", name=slot.name, where=program.where))
        own = program.source if program.file else _as_program(program)
        source = "\n".join(filter(None, [above, own, *map(_as_program, below)]))
        return Reading(file=file, files={**files, file: source.encode()}, remarks=remarks)

    yield reading("", [])
    if not (passes_none and program.is_python):
        return
    others = [
        block for block in answers.kernel_blocks if block.slot in (slot, None) and block not in versions
    ]
    others = [block for block in others if block.place >= 0 and not slot.is_stub(block.source)]
    pieces = [
        block for block in others if block.place > program.place and all(s.node for s in block.statements)
    ]
    pieces = pieces[:MOST_PIECES]
    # A trial looks like a piece, be it among the real ones or after them.
    choices = [
        *(pieces[:count] for count in range(len(pieces) + 1)),
        *([piece for piece in pieces if piece is not trial] for trial in pieces),
    ]
    for below in dict.fromkeys(map(tuple, choices)):
        if below:
            yield reading("", below)
        if helpers := _helpers([block for block in others if block not in below]):
            yield reading(helpers, below)


def _as_program(block: Block) -> str:
    """A cell's code without its magics, which no program can run."""
    return re.sub(r"(?m)^([ \t]*)get_ipython\(\)\.\w+\(.*\)$", r"\1pass", as_python(block.source))


def _helpers(blocks: Sequence[Block]) -> str:
    """The imports, definitions and constants of other cells, without their trials."""

    def is_helper(node: ast.stmt | None) -> bool:
        if isinstance(node, ast.Assign):
            return isinstance(node.value, ast.Lambda) or not any(
                isinstance(n, ast.Call | ast.Name) for n in ast.walk(node.value)
            )
        return isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)

    return _sound([each for block in blocks for each in block.statements if is_helper(each.node)])


def _explain_program(slot: Slot, versions: Sequence[Block]) -> Remarks:
    program, remarks = versions[0], Remarks()
    for repair in program.repairs:
        remarks.repair(repair)
    if len({frozenset(code_lines(block.source)) for block in versions}) > 1:
        remarks.repair(say("repair.several-programs", name=slot.name, where=program.where), look=True)
    if not program.file:
        remarks.repair(say("repair.no-header", name=slot.name, where=program.where))
    elif program.file != slot.master.written_file:
        remarks.repair(say("repair.file-name", file=program.file, name=slot.name))
    return remarks
