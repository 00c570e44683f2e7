"""Find a copy's answers by reading it: the definition of each function, and each program."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from autograder.course.assignment import Assignment
from autograder.course.slots import Role, Slot, code_lines
from autograder.intake.archives import Entry
from autograder.intake.handouts import Handouts, is_sibling
from autograder.mending.answer import defines_a_helper
from autograder.messages import say, unaccented
from autograder.notebook import as_python, as_text
from autograder.recovery.alignment import Placed, Remarks, line_owners, place_of
from autograder.recovery.blocks import Block, Statement, blocks_of, seen_by
from autograder.run.inspection import READS_INPUT, has_gaps, imported_modules, is_blank, names_read
from autograder.run.languages import PROGRAM_SUFFIXES

DEFINES_A_FUNCTION = re.compile(r"def |\w+ *= *lambda\b")
# A cell with this many lines of its own is more than a quick experiment.
MOST_TRIAL_LINES = 8


@dataclass(frozen=True, eq=False)
class Script:
    """A handed-in file other than a notebook, with its content."""

    entry: Entry
    data: bytes

    @cached_property
    def text(self) -> str:
        return as_text(self.data)

    @property
    def stem(self) -> str:
        return Path(self.entry.name).stem


@dataclass
class Work:
    """One version of what a student handed in: a notebook's cells, and the files beside it.

    `written` holds the text of each written answer that is not blank, by its cell's grade_id.
    `variant` and `stated_variant` are as in `Copy`.
    In a plain assignment, `attached` are the files in the notebook's folder, by their path from there.
    `typed_name` is the name at the top of the notebook or, failing that, of a program.
    """

    placed: list[Placed]
    scripts: Sequence[Script]
    written: dict[str, str] = field(default_factory=dict)
    remarks: Remarks = field(default_factory=Remarks)
    variant: str = ""
    stated_variant: str = ""
    attached: dict[str, bytes] = field(default_factory=dict)
    typed_name: str = ""

    @property
    def has_notebook(self) -> bool:
        return any(item.number for item in self.placed)


class _Rank(NamedTuple):
    """How likely a definition is to be the student's answer. The first fields weigh most."""

    is_surely_a_function: bool
    has_exact_name: bool
    is_in_code_cell: bool
    is_finished: bool


class Answers:
    """Says where, in one version of a student's work, the answer to each question of code is."""

    def __init__(self, work: Work, assignment: Assignment, handouts: Handouts) -> None:
        self.work, self.assignment, self._handouts = work, assignment, handouts

    @cached_property
    def function_files(self) -> list[Script]:
        """The Python files that define a function which the assignment asks for, the oldest first."""
        names = [name for slot in self.assignment.having(Role.CODE) for name in slot.functions]
        if not names:
            return []
        definition = re.compile(rf"^def ({'|'.join(names)})\(", re.MULTILINE)
        files = []
        for script in self.work.scripts:
            is_module = script.entry.suffix == ".py" and not self._handouts.program(script.stem)
            if is_module and definition.search(script.text):
                files.append(script)
        return sorted(files, key=lambda script: script.entry.modified)

    @cached_property
    def blocks(self) -> list[Block]:
        """All the student's code: that of `function_files`, then the notebook's."""
        from_files = [
            Block(script.text, -1, say("place.file", file=script.entry.label), is_in_code_cell=False)
            for script in self.function_files
        ]
        return [*from_files, *blocks_of(self.work.placed)]

    @cached_property
    def kernel_blocks(self) -> list[Block]:
        """The blocks that are meant to run in the notebook's kernel.

        A program that lost its `%%writefile` line is left out, since its functions would hide the answers
        that have the same names.
        """
        programs = []
        for slot in self.assignment.having(Role.PROGRAM):
            versions = self.programs(slot)
            if versions and not self._holds_the_only_definition(versions[0]):
                programs.append(versions[0])
        return [block for block in self.blocks if not block.file and block not in programs]

    def test_place(self, slot: Slot) -> int:
        """The position of the first test below an answer's cell, or of the last cell if there is none."""
        for test in self.assignment.tests:
            if test.slot.index > slot.index:
                return place_of(test.slot, self.work.placed)
        return len(self.work.placed) - 1

    def is_attempted(self, slot: Slot) -> bool:
        """Whether the copy holds more than the stub for an answer, in its own cell or elsewhere."""
        if slot.role is Role.PROGRAM:
            scripts = self.program_files(slot)
            return bool(self.programs(slot)) or any(not slot.is_stub(script.text) for script in scripts)
        if slot.functions:
            return any(self.definitions(name, slot) for name in slot.functions)
        return any(block.slot == slot and not slot.is_stub(block.source) for block in self.blocks)

    @cached_property
    def attempted(self) -> set[str]:
        """The names of the answers of code that the student attempted."""
        return {name for name, slot in self.assignment.answers.items() if self.is_attempted(slot)}

    def definitions(self, name: str, slot: Slot | None) -> list[Statement]:
        """The student's attempts at a function, starting with the one that counts.

        A finished definition counts before a draft. Among equals, the one that the test saw counts. Failing
        any, the stub counts if the student has begun to work around it.
        """
        attempts = [each for each in _statements_of(self.kernel_blocks) if _is_attempt(each, name, slot)]
        if not attempts:
            return _begun_stubs(self.kernel_blocks, name, slot)[:1]
        ranks = {statement: _rank(statement, name) for statement in attempts}
        best_rank = max(ranks.values())
        best = [statement for statement in attempts if ranks[statement] == best_rank]
        chosen = best[self._seen_by_test(slot, [statement.block for statement in best])]
        # The other versions are those that tie with the chosen one on the first two fields of `_Rank`: a
        # draft is one, but a namesake with other capitals, or a mere assignment, is not.
        others = [each for each in attempts if each is not chosen and ranks[each][:2] == best_rank[:2]]
        return [chosen, *others]

    def helpers_of(self, definition: Statement, slot: Slot) -> list[Statement]:
        """The student's functions from other cells that an answer calls, directly or not, sorted by name.

        The answers to other questions are left out. Of several versions, the one that the test saw is taken.
        """
        left_out = {name for each in self.assignment.having(Role.CODE) for name in each.functions}
        in_own_cell = {defined_name(each): each for each in definition.block.statements}
        versions: dict[str, list[Statement]] = {}
        for each in _statements_of(self.kernel_blocks):
            is_given = each.block.slot is not None and each.block.slot.is_stub(each.source)
            is_a_function = isinstance(each.node, ast.FunctionDef) or DEFINES_A_FUNCTION.match(each.source)
            if is_a_function and not is_given and each.block.is_in_code_cell:
                versions.setdefault(defined_name(each), []).append(each)
        reached, helpers = [definition], {}
        for caller in reached:
            called = names_read(caller.source) if caller.node else set(re.findall(r"\w+", caller.source))
            for name in sorted((called & versions.keys()) - left_out):
                left_out.add(name)
                if name in in_own_cell:
                    reached.append(in_own_cell[name])
                else:
                    seen = self._seen_by_test(slot, [each.block for each in versions[name]])
                    helpers[name] = versions[name][seen]
                    reached.append(helpers[name])
        return [helpers[name] for name in sorted(helpers)]

    def programs(self, slot: Slot) -> list[Block]:
        """The notebook's attempts at a program, starting with the one that its test saw."""
        for candidates in self._program_candidates(slot):
            if attempts := [block for block in candidates if not slot.is_stub(block.source)]:
                versions = [block for block in attempts if block.is_in_code_cell] or attempts
                chosen = versions[self._seen_by_test(slot, versions)]
                return [chosen, *(block for block in versions if block is not chosen)]
        return []

    def program_files(self, slot: Slot) -> list[Script]:
        """The handed-in files that are a program: by their name or, failing that, by their content."""
        handouts = self._handouts
        programs = [
            script
            for script in self.work.scripts
            if script.entry.suffix in PROGRAM_SUFFIXES and script.entry.name not in self.assignment.helpers
        ]
        if named := [script for script in programs if handouts.program(script.stem) == slot.name]:
            return named
        imported: set[str] = set()
        for script in programs:
            imported.update(module.partition(".")[0] for module in imported_modules(script.text))
        main_files = [script for script in programs if script.stem not in imported]
        if self.assignment.is_alone:
            if len(self.assignment.answers) > 1:
                # Only its name tells which question of an exam a program answers.
                return []
            # There is no solution to compare with, and a program may read through a helper, or read nothing.
            main_files = [script for script in main_files if not is_sibling(script.stem, slot.name)]
            return [script for script in main_files if READS_INPUT.search(script.text)] or main_files
        found = []
        for script in main_files:
            # A file that is named after another program counts only if its words leave no doubt.
            if handouts.program(script.stem) and handouts.closest_programs(script.text) != {slot.name}:
                continue
            if self._looks_like(slot, script.text):
                found.append(script)
        return found

    @cached_property
    def written_files(self) -> list[Block]:
        """Each version of each file that the notebook writes, with what `%%writefile -a` adds to it."""
        versions: list[Block] = []
        last_version: dict[str, int] = {}
        for block in self.blocks:
            if block.appends and block.file in last_version:
                index = last_version[block.file]
                versions[index] = replace(versions[index], source=f"{versions[index].source}\n{block.source}")
            elif block.file:
                last_version[block.file] = len(versions)
                versions.append(block)
        return versions

    def unused_block(self, used_code: str) -> Block | None:
        """The first block that looks like an answer, though the graded `used_code` makes no use of it."""
        used_lines = self._lines_with_helpers(used_code)
        for block in self.blocks:
            # A cell of short answers is a question's answer, however many lines it has.
            if block.slot and block.slot.role is Role.CLOSED:
                continue
            unused = code_lines(block.source) - used_lines - line_owners(self.assignment).keys()
            if len(unused) >= MOST_TRIAL_LINES or any(map(DEFINES_A_FUNCTION.match, unused)):
                return block
        return None

    def _lines_with_helpers(self, code: str) -> set[str]:
        """The lines of some code, and those of the student's functions that it names, directly or not."""
        lines, words = code_lines(code), set(re.findall(r"\w+", code))
        statements = _statements_of([block for block in self.blocks if not block.file])
        while helpers := [
            each
            for each in statements
            if defined_name(each) in words and not code_lines(each.source) <= lines
        ]:
            for helper in helpers:
                lines |= code_lines(helper.source)
                words |= set(re.findall(r"\w+", helper.source))
        return lines

    def _seen_by_test(self, slot: Slot | None, versions: Sequence[Block]) -> int:
        """The index, among the versions of an answer, of the one that its test saw."""
        if len(versions) == 1:
            return 0
        place = self.test_place(slot) if slot else len(self.work.placed) - 1
        return seen_by(self.work.placed[place], place, versions)

    def _holds_the_only_definition(self, program: Block) -> bool:
        """Whether a program in a plain cell defines a function that is asked for, and begun nowhere else."""
        if program.file:
            return False
        others = [block for block in self.blocks if block is not program and not block.file]
        elsewhere = _statements_of(others)
        for slot in self.assignment.having(Role.CODE):
            for name in slot.functions:
                is_in_program = any(_is_attempt(each, name, slot) for each in program.statements)
                is_elsewhere = any(_is_attempt(each, name, slot) for each in elsewhere)
                if is_in_program and not (is_elsewhere or _begun_stubs(others, name, slot)):
                    return True
        return False

    def _looks_like(self, slot: Slot, code: str) -> bool:
        """Whether code that does not bear a program's name is an attempt at that program."""
        if not READS_INPUT.search(code):
            return False
        if closest := self._handouts.closest_programs(code):
            return slot.name in closest
        # Code that resembles no program is taken for the only answer that earns points.
        return {test.answer for test in self.assignment.tests if test.points} == {slot}

    def _program_candidates(self, slot: Slot) -> Iterator[list[Block]]:
        """The groups of blocks in which a program may be, from the surest place to the least sure."""
        program_of = {block: self._handouts.program(Path(block.file).stem) for block in self.written_files}
        # A file with the program's exact name, then with a name that is close to it.
        yield [block for block in program_of if Path(block.file).stem == slot.name]
        yield [block for block, name in program_of.items() if name == slot.name]
        # A file with another name, written from the program's own cell, then from any cell.
        misnamed = [block for block, name in program_of.items() if name not in self.assignment.answers]
        yield [block for block in misnamed if block.slot == slot]
        yield [block for block in misnamed if not program_of[block] and self._looks_like(slot, block.source)]
        # A cell with no `%%writefile` that both reads and prints.
        plain = [
            block
            for block in self.blocks
            if not block.file and block.slot in (slot, None) and block.place >= 0
        ]
        whole = [block for block in plain if READS_INPUT.search(block.source) and "print(" in block.source]
        yield [block for block in whole if block.slot or self._looks_like(slot, block.source)]
        # A program in pieces. The piece that starts reading stands for it, and marking adds the others.
        pieces = [block for block in plain if block.place < self.test_place(slot)]
        in_own_cell = [block for block in plain if block.slot and not slot.is_stub(block.source)]
        if in_own_cell or self._looks_like(slot, "\n".join(block.source for block in pieces)):
            reading = [block for block in pieces if READS_INPUT.search(block.source)]
            yield (reading or in_own_cell)[:1]


def defined_name(statement: Statement) -> str:
    """The name of the function that a statement may define, or ""."""
    match statement.node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.Assign([ast.Name(name)], ast.Call(ast.Name(called))) if name == called:
            # `vote = vote(voisins)` tries the function, and by mistake hides it under its result.
            return ""
        case ast.Assign([ast.Name(name)], ast.Lambda() | ast.Name() | ast.Attribute() | ast.Call()):
            return name
        case None if found := re.match(r"(?:def|class) +(\w+)", statement.source):
            return found[1]
    return ""


def _statements_of(blocks: Sequence[Block]) -> list[Statement]:
    return [statement for block in blocks for statement in block.statements]


def _is_attempt(statement: Statement, name: str, slot: Slot | None) -> bool:
    """Whether a statement defines the function `name`, and is more than its stub.

    In the function's own cell or in an added one, the name may have other capitals and accents, and the
    function may be given by an assignment.
    """
    defined = defined_name(statement)
    is_in_own_or_added_cell = statement.block.slot in (slot, None)
    is_similar = unaccented(defined).casefold() == unaccented(name).casefold()
    if defined != name and not (is_in_own_or_added_cell and is_similar):
        return False
    if isinstance(statement.node, ast.Assign):
        return is_in_own_or_added_cell and (defined == name or isinstance(statement.node.value, ast.Lambda))
    if slot is not None and slot.is_stub(statement.source):
        return False
    return statement.node is None or not is_blank([statement.node])


def _begun_stubs(blocks: Sequence[Block], name: str, slot: Slot | None) -> list[Statement]:
    """The definitions of a function in its own cell, if the student has written a helper there."""
    if slot is None:
        return []
    own = [block for block in blocks if block.slot == slot]
    begun = [block for block in own if defines_a_helper(as_python(block.source), slot.released)]
    return [statement for statement in _statements_of(begun) if defined_name(statement) == name]


def _rank(statement: Statement, name: str) -> _Rank:
    node = statement.node
    return _Rank(
        # Reading cannot tell the function `vote = partial(choisir)` from the value `vote = compter(voisins)`.
        is_surely_a_function=not isinstance(node, ast.Assign) or isinstance(node.value, ast.Lambda),
        has_exact_name=defined_name(statement) == name,
        is_in_code_cell=statement.block.is_in_code_cell,
        is_finished=node is not None and not has_gaps(node),
    )
