"""Other scenarios for a copy whose answer does not work where it stands.

A repair finds the code that the student meant: in another cell, under another name, or in several pieces.
It never corrects that code.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.course.slots import Role, Slot, differ_in_code
from autograder.course.suites import Test
from autograder.intake.archives import latest
from autograder.marking.scenarios import CodeCell, Scenario, cell_to_run, given_cell
from autograder.messages import say
from autograder.notebook import as_python
from autograder.recovery.alignment import Remarks, place_of
from autograder.recovery.answers import Answers, defined_name
from autograder.recovery.blocks import Block, Statement
from autograder.run.inspection import names_read
from autograder.run.languages import PROGRAM_SUFFIXES
from autograder.run.plan import Files, is_simple_name

# How many cells below a program are tried as its continuation.
MOST_PIECES = 6


def function_repair(test: Test, answers: Answers, was_broken: bool) -> Scenario | None:
    """Another scenario for a test on functions or variables, or None if none is worth trying.

    The scenario has three phases. First all the copy's code runs, past any error, to define what the answer
    may need. Then the code above the test runs again, so that its values prevail over later ones. Last comes
    the definition of the answer. `was_broken` says that the test found no working answer at its first run.
    """
    slot, place = test.answer, place_of(test.slot, answers.work.placed)
    names = slot.functions if slot else []
    if test.suite:
        names = [test.suite.target]
    chosen = {name: found[0] for name in names if (found := answers.definitions(name, slot))}
    if any(definition.node is None for definition in chosen.values()):
        return None
    # A cell that the student added may define the answer in a way that only running it shows.
    has_added_code = any(block.slot is None for block in answers.kernel_blocks)
    if not (chosen or has_added_code or (slot and answers.is_attempted(slot))):
        return None
    # The answer may call earlier ones, which may need a repair of their own.
    definitions = (_earlier_definitions(slot, answers) if slot else {}) | chosen
    blocks = [definition.block for definition in definitions.values()]
    is_displaced = any(block.repairs or not 0 <= block.place <= place for block in blocks)
    if not (was_broken or is_displaced):
        return None
    cells = list(_compiling_cells(answers))
    steps = [code for _, code, _ in cells]
    steps += [code for at, code, is_stub in cells if at <= place and not is_stub]
    for name, definition in definitions.items():
        steps.append(CodeCell(_defining_code(name, definition), slot, keeps_going=True))
    remarks = Remarks()
    for name, definition in chosen.items():
        _explain_definition(name, definition, test, answers, remarks)
    if not remarks.lines:
        remarks.repair(say("repair.other-cells", name=answers.assignment.question(test.id).label))
    return Scenario([*steps, test], remarks=remarks)


def _earlier_definitions(slot: Slot, answers: Answers) -> dict[str, Statement]:
    """The definition of each function that answers an earlier question, if it compiles."""
    definitions = {}
    for earlier in answers.assignment.having(Role.CODE):
        if earlier.index >= slot.index:
            continue
        for name in earlier.functions:
            found = answers.definitions(name, earlier)
            if found and found[0].node:
                definitions[name] = found[0]
    return definitions


def _compiling_cells(answers: Answers) -> Iterator[tuple[int, CodeCell, bool]]:
    """For each cell: its place, its statements that compile, and whether it is an untouched stub."""
    placed = answers.work.placed
    checks = {place_of(test.slot, placed): test.check for test in answers.assignment.tests}
    for place in range(-1, len(placed)):
        for block in answers.kernel_blocks:
            if block.place == place:
                is_stub = block.slot is not None and block.slot.is_answer and block.slot.is_stub(block.source)
                cell = CodeCell(_compiling_source(block.statements), block.slot, keeps_going=True)
                yield place, cell, is_stub
        if place < 0 or not (slot := placed[place].slot):
            continue
        if slot.role is Role.GIVEN:
            yield place, given_cell(slot), False
        elif slot.role is Role.ILLUSTRATION and placed[place].is_untouched:
            if code := cell_to_run(placed[place], answers):
                yield place, code, False
        elif checks.get(place):
            # A teacher's test code may define names for the next one.
            yield place, CodeCell(checks[place], keeps_going=True), False


def _compiling_source(statements: Sequence[Statement]) -> str:
    return "\n".join(statement.source for statement in statements if statement.node)


def _defining_code(name: str, definition: Statement) -> str:
    """The code that defines a function under `name`, with any later line like `vote = partial(vote, ...)`."""
    typed = defined_name(definition)
    statements = definition.block.statements
    wrappers = []
    for later in statements[statements.index(definition) + 1 :]:
        assigns_the_name = isinstance(later.node, ast.Assign) and defined_name(later) == typed
        if assigns_the_name and typed in names_read(later.source):
            wrappers.append(later)
    return _compiling_source([definition, *wrappers]) + f"\n{name} = {typed}"


def _explain_definition(
    name: str, definition: Statement, test: Test, answers: Answers, remarks: Remarks
) -> None:
    """Add to `remarks` why this definition had to be looked for."""
    block = definition.block
    for repair in block.repairs:
        remarks.repair(repair)
    others = [
        each for other in answers.kernel_blocks for each in other.statements if defined_name(each) == name
    ]
    if (typed := defined_name(definition)) != name:
        remarks.repair(say("repair.function-name", typed=typed, name=name))
    elif differ_in_code(each.source for each in answers.definitions(name, test.answer)):
        remarks.repair(say("repair.several-functions", name=name, where=block.where), is_concern=True)
    elif not block.is_in_code_cell or block.place > place_of(test.slot, answers.work.placed):
        remarks.repair(say("repair.function-elsewhere", name=name, where=block.where))
    elif len(others) > 1:
        remarks.repair(say("repair.stub-left", name=name))


def program_repairs(test: Test, answers: Answers, left: Files, passes_none: bool) -> Iterator[Scenario]:
    """Other programs that the student may have meant, the likeliest first.

    `left` holds the files that the cells wrote. `passes_none` says that their program passed no case.
    """
    if not (slot := test.answer):
        return
    if versions := answers.programs(slot):
        modules = {
            block.file: block.source.encode() for block in answers.written_files if is_simple_name(block.file)
        }
        yield from _from_cells(slot, versions, answers, {**modules, **left}, passes_none)
        return
    # No cell holds the program, so it is taken from a file that was handed in.
    scripts = [script for script in answers.program_files(slot) if not slot.is_stub(script.text)]
    if not scripts:
        return
    newest = latest([script.entry for script in scripts])
    script = next(script for script in scripts if script.entry is newest)
    remarks, label = Remarks(), newest.label
    if len(scripts) > 1:
        differ = len({script.text for script in scripts}) > 1
        remarks.note(
            say("version.program", number=len(scripts), name=slot.name, file=label), is_concern=differ
        )
    if answers.work.has_notebook:
        remarks.repair(say("repair.file-beside", name=slot.name, file=label))
    elif script.stem != slot.name and len(scripts) == 1 and not answers.assignment.is_alone:
        remarks.note(say("version.renamed", file=label, name=slot.name))
    file = slot.name + newest.suffix
    # One program of an exam may import another.
    others = {
        each.entry.name: each.data
        for each in answers.work.scripts
        if is_simple_name(each.entry.name) and each not in scripts
    }
    beside = {**others, **left} if answers.assignment.is_alone else left
    yield Scenario(file=file, files={**beside, file: script.data}, remarks=remarks)


def _from_cells(
    slot: Slot, versions: Sequence[Block], answers: Answers, files: Files, passes_none: bool
) -> Iterator[Scenario]:
    """The program's own cell alone, then joined with the cells that may hold its helpers or its end."""
    program = versions[0]
    suffix = Path(program.file).suffix.lower()
    file = slot.name + (suffix if suffix in PROGRAM_SUFFIXES else ".py")

    def scenario(above: str, below: Sequence[Block]) -> Scenario:
        """The program with this helper code above it, and these cells below it."""
        remarks = _explain_program(slot, versions)
        if below:
            is_past_test = any(program.place < answers.test_place(slot) < piece.place for piece in below)
            message_id = "repair.pieces-around-test" if is_past_test else "repair.pieces"
            remarks.repair(say(message_id, name=slot.name), is_concern=is_past_test)
        if above:
            remarks.repair(say("repair.program-helpers", name=slot.name))
        if not remarks.lines:
            remarks.repair(say("repair.program-elsewhere", name=slot.name, where=program.where))
        own = program.source if program.file else _as_program(program)
        source = "\n".join(filter(None, [above, own, *map(_as_program, below)]))
        return Scenario(file=file, files={**files, file: source.encode()}, remarks=remarks)

    yield scenario("", [])
    if not (passes_none and program.is_python):
        return
    others, pieces = [], []
    for block in answers.kernel_blocks:
        may_belong_to_it = block.slot in (slot, None) and block not in versions
        if may_belong_to_it and block.place >= 0 and not slot.is_stub(block.source):
            others.append(block)
            if block.place > program.place and all(statement.node for statement in block.statements):
                pieces.append(block)
    pieces = pieces[:MOST_PIECES]
    # A cell in which the student tried things out looks like a piece of the program. So the first few pieces
    # are tried, and then all of them but one.
    choices = [
        *(pieces[:count] for count in range(len(pieces) + 1)),
        *([piece for piece in pieces if piece is not trial] for trial in pieces),
    ]
    for below in dict.fromkeys(map(tuple, choices)):
        if below:
            yield scenario("", below)
        if helpers := _helpers([block for block in others if block not in below]):
            yield scenario(helpers, below)


def _as_program(block: Block) -> str:
    """A cell's code without its IPython magics, which a program cannot run."""
    return re.sub(r"(?m)^([ \t]*)get_ipython\(\)\.\w+\(.*\)$", r"\1pass", as_python(block.source))


def _helpers(blocks: Sequence[Block]) -> str:
    """The imports, definitions and constants of these cells, without the code that tries them out."""

    def is_helper(node: ast.stmt | None) -> bool:
        if isinstance(node, ast.Assign):
            is_constant = not any(isinstance(part, ast.Call | ast.Name) for part in ast.walk(node.value))
            return is_constant or isinstance(node.value, ast.Lambda)
        return isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)

    return _compiling_source([each for block in blocks for each in block.statements if is_helper(each.node)])


def _explain_program(slot: Slot, versions: Sequence[Block]) -> Remarks:
    """The remarks that say why the program was not found where it should be."""
    program, remarks = versions[0], Remarks()
    for repair in program.repairs:
        remarks.repair(repair)
    if differ_in_code(block.source for block in versions):
        remarks.repair(say("repair.several-programs", name=slot.name, where=program.where), is_concern=True)
    if not program.file:
        remarks.repair(say("repair.no-header", name=slot.name, where=program.where))
    elif program.file != slot.master.written_file:
        remarks.repair(say("repair.file-name", file=program.file, name=slot.name))
    return remarks
