"""Where a copy's answers seem to be, by reading it: each function's definition, and each program."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from autograder.course.assignment import Assignment, Role, Slot, code_lines
from autograder.intake.archives import Entry
from autograder.intake.handouts import Handouts, is_sibling
from autograder.messages import say, unaccented
from autograder.notebook import as_text
from autograder.recovery.alignment import Placed, Remarks, line_owners, place_of
from autograder.recovery.blocks import Block, Statement, blocks_of, seen_by
from autograder.run.inspection import has_gaps, imported_modules, is_blank
from autograder.run.languages import PROGRAM_SUFFIXES

READS_INPUT = re.compile(
    r"\binput\(|\bstdin\b|\bopen\(0\)|\bscanf\b|\bcin\b|System\.in\b|readFileSync|readline"
)
# A cell with this many lines of its own is more than a trial.
MOST_TRIAL_LINES = 8


@dataclass(frozen=True, eq=False)
class Script:
    """A file that was handed in, and is no notebook."""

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
    """One version of what a student handed in: a notebook's cells, and the files beside it."""

    placed: list[Placed]
    scripts: Sequence[Script]
    written: dict[str, str] = field(default_factory=dict)
    remarks: Remarks = field(default_factory=Remarks)

    @property
    def has_notebook(self) -> bool:
        return any(item.number for item in self.placed)


class Answers:
    def __init__(self, work: Work, assignment: Assignment, handouts: Handouts) -> None:
        self.work, self.assignment, self._handouts = work, assignment, handouts

    @cached_property
    def blocks(self) -> list[Block]:
        """The notebook's code, after that of the scripts that define one of the functions asked for."""
        names = "|".join(name for slot in self.assignment.having(Role.CODE) for name in slot.functions)
        scripts = [
            Block(script.text, -1, say("place.file", file=script.entry.label), is_in_code_cell=False)
            for script in sorted(self.work.scripts, key=lambda script: script.entry.modified)
            if names
            and script.entry.suffix == ".py"
            and not self._handouts.program(script.stem)
            and re.search(rf"^def ({names})\(", script.text, re.MULTILINE)
        ]
        return [*scripts, *blocks_of(self.work.placed)]

    @cached_property
    def kernel_blocks(self) -> list[Block]:
        """Those meant for the kernel. A program that lost its `%%writefile` keeps its names to itself."""
        programs = [
            versions for slot in self.assignment.having(Role.PROGRAM) if (versions := self.programs(slot))
        ]
        apart = [versions[0] for versions in programs if not self._holds_the_only_definition(versions[0])]
        return [block for block in self.blocks if not block.file and block not in apart]

    def test_place(self, slot: Slot) -> int:
        """Where the first test below this answer runs."""
        tests = (test.slot for test in self.assignment.tests if test.slot.index > slot.index)
        test = next(tests, None)
        return place_of(test, self.work.placed) if test else len(self.work.placed) - 1

    def is_attempted(self, slot: Slot) -> bool:
        if slot.role is Role.PROGRAM:
            scripts = self.program_files(slot)
            return bool(self.programs(slot)) or any(not slot.is_stub(script.text) for script in scripts)
        if slot.functions:
            return any(self.definitions(name, slot) for name in slot.functions)
        return any(block.slot == slot and not slot.is_stub(block.source) for block in self.blocks)

    @cached_property
    def attempted(self) -> set[str]:
        return {name for name, slot in self.assignment.answers.items() if self.is_attempted(slot)}

    def definitions(self, name: str, slot: Slot | None) -> list[Statement]:
        """The real attempts at this function, the one that counts first.

        That is a finished one before a draft and, among equals, the one that its test saw.
        """
        statements = [statement for block in self.kernel_blocks for statement in block.statements]
        real = [each for each in statements if _is_attempt(each, name, slot)]
        if not real:
            return []
        ranks = {statement: _rank(statement, name) for statement in real}
        best = [statement for statement in real if ranks[statement] == max(ranks.values())]
        chosen = best[self._seen_by_test(slot, [statement.block for statement in best])]
        return [
            chosen,
            *(each for each in real if each is not chosen and ranks[each][:2] >= ranks[chosen][:2]),
        ]

    def programs(self, slot: Slot) -> list[Block]:
        """The notebook's attempts at this program, the one that its test saw first."""
        for candidates in self._program_candidates(slot):
            if attempts := [block for block in candidates if not slot.is_stub(block.source)]:
                versions = [block for block in attempts if block.is_in_code_cell] or attempts
                chosen = versions[self._seen_by_test(slot, versions)]
                return [chosen, *(block for block in versions if block is not chosen)]
        return []

    def program_files(self, slot: Slot) -> list[Script]:
        """The handed-in files that are this program: by their name or, failing that, by their content."""
        handouts = self._handouts
        programs = [
            script
            for script in self.work.scripts
            if script.entry.suffix in PROGRAM_SUFFIXES and script.entry.name not in self.assignment.helpers
        ]
        if named := [script for script in programs if handouts.program(script.stem) == slot.name]:
            return named
        imported = {
            module.partition(".")[0] for script in programs for module in imported_modules(script.text)
        }
        mains = [script for script in programs if script.stem not in imported]
        if self.assignment.is_alone:
            # There is no solution to compare with, and a program may read through a helper, or read nothing.
            mains = [script for script in mains if not is_sibling(script.stem, slot.name)]
            return [script for script in mains if READS_INPUT.search(script.text)] or mains
        return [
            script
            for script in mains
            if self._looks_like(slot, script.text)
            and (not handouts.program(script.stem) or handouts.closest_programs(script.text) == {slot.name})
        ]

    @cached_property
    def written_files(self) -> list[Block]:
        """Each version of each file that the notebook writes, with what `%%writefile -a` adds to it."""
        files: list[Block] = []
        latest: dict[str, int] = {}
        for block in self.blocks:
            if block.appends and block.file in latest:
                first = files[latest[block.file]]
                files[latest[block.file]] = replace(first, source=f"{first.source}\n{block.source}")
            elif block.file:
                latest[block.file] = len(files)
                files.append(block)
        return files

    def unused_block(self, used_code: str) -> Block | None:
        """A cell that looks like an answer, though the code that was graded makes no use of it."""
        statements = [statement for block in self.blocks if not block.file for statement in block.statements]
        used, words = code_lines(used_code), set(re.findall(r"\w+", used_code))
        for _ in statements:
            helpers = [
                each
                for each in statements
                if defined_name(each) in words and not code_lines(each.source) <= used
            ]
            if not helpers:
                break
            for helper in helpers:
                used |= code_lines(helper.source)
                words |= set(re.findall(r"\w+", helper.source))
        for block in self.blocks:
            unused = code_lines(block.source) - used - line_owners(self.assignment).keys()
            if len(unused) >= MOST_TRIAL_LINES or any(
                re.match(r"def |\w+ *= *lambda\b", line) for line in unused
            ):
                return block
        return None

    def _seen_by_test(self, slot: Slot | None, versions: Sequence[Block]) -> int:
        place = self.test_place(slot) if slot else len(self.work.placed) - 1
        return seen_by(self.work.placed[place], place, versions) if len(versions) > 1 else 0

    def _holds_the_only_definition(self, program: Block) -> bool:
        others = [
            s for block in self.blocks if block is not program and not block.file for s in block.statements
        ]
        return not program.file and any(
            any(_is_attempt(each, name, slot) for each in program.statements)
            and not any(_is_attempt(each, name, slot) for each in others)
            for slot in self.assignment.having(Role.CODE)
            for name in slot.functions
        )

    def _looks_like(self, slot: Slot, code: str) -> bool:
        """Whether code that does not bear this program's name is an attempt at it."""
        if not READS_INPUT.search(code):
            return False
        closest = self._handouts.closest_programs(code)
        graded = {test.answer for test in self.assignment.tests if test.points}
        return slot.name in closest or (graded == {slot} and not closest)

    def _program_candidates(self, slot: Slot) -> Iterator[list[Block]]:
        """Where the program may be, from the surest place to the least sure."""
        stands_for = {block: self._handouts.program(Path(block.file).stem) for block in self.written_files}
        yield [block for block in stands_for if Path(block.file).stem == slot.name]
        yield [block for block, name in stands_for.items() if name == slot.name]
        misnamed = [block for block, name in stands_for.items() if name not in self.assignment.answers]
        yield [block for block in misnamed if block.slot == slot]
        yield [block for block in misnamed if not stands_for[block] and self._looks_like(slot, block.source)]
        plain = [
            block
            for block in self.blocks
            if not block.file and block.slot in (slot, None) and block.place >= 0
        ]
        whole = [block for block in plain if READS_INPUT.search(block.source) and "print(" in block.source]
        yield [block for block in whole if block.slot or self._looks_like(slot, block.source)]
        # What is left is a program in pieces: its other cells are added to the one that starts reading.
        pieces = [block for block in plain if block.place < self.test_place(slot)]
        own = [block for block in plain if block.slot and not slot.is_stub(block.source)]
        if own or self._looks_like(slot, "\n".join(block.source for block in pieces)):
            yield ([block for block in pieces if READS_INPUT.search(block.source)] or own)[:1]


def defined_name(statement: Statement) -> str:
    """The name of the function that a statement may define, or ""."""
    match statement.node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.Assign([ast.Name(name)], ast.Call(ast.Name(called))) if name == called:
            # `vote = vote(voisins)` is a trial that hides the function.
            return ""
        case ast.Assign([ast.Name(name)], ast.Lambda() | ast.Name() | ast.Attribute() | ast.Call()):
            return name
        case None if found := re.match(r"def +(\w+)", statement.source):
            return found[1]
    return ""


def _is_attempt(statement: Statement, name: str, slot: Slot | None) -> bool:
    """`Vote` may stand for `vote`, in its own cell or in an added one."""
    defined = defined_name(statement)
    is_at_home = statement.block.slot in (slot, None)
    if defined != name and not (is_at_home and unaccented(defined).casefold() == unaccented(name).casefold()):
        return False
    if isinstance(statement.node, ast.Assign):
        return is_at_home and (defined == name or isinstance(statement.node.value, ast.Lambda))
    is_stub = slot is not None and slot.is_stub(statement.source)
    return not is_stub and not (statement.node and is_blank([statement.node]))


def _rank(statement: Statement, name: str) -> tuple[bool, ...]:
    node = statement.node
    # Nothing tells `vote = partial(choisir)` from `vote = compter(voisins)`.
    is_surely_a_function = not isinstance(node, ast.Assign) or isinstance(node.value, ast.Lambda)
    is_finished = node is not None and not has_gaps(node)
    return is_surely_a_function, defined_name(statement) == name, statement.block.is_in_code_cell, is_finished
