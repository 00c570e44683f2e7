"""Read a copy's code as the student meant it: retyped cells as code, split cells joined, files apart.

Marks come from running the copy as it is. These blocks serve to repair a copy that fails when so run.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PureWindowsPath

from autograder.course.capytale import ANY_WRITER, MODULE_IMPORT
from autograder.course.slots import Role, Slot, code_lines
from autograder.messages import say
from autograder.notebook import as_python
from autograder.recovery.alignment import Placed
from autograder.run.inspection import compiles, parse

LOOKS_LIKE_CODE = re.compile(rf"^(def \w+\(|%%writefile |{ANY_WRITER}\()", re.MULTILINE)
FENCED_CODE = re.compile(r"^```.*\n((?s:.*?))^```[ \t]*$", re.MULTILINE)
# A `%%writefile` line, also where IPython would refuse it: below the cell's first line, or mistyped.
FILE_HEADER = re.compile(r"^[ \t]*%%? ?(?:writefile|file)\b[ \t]*([^\n]*)\n?", re.MULTILINE | re.IGNORECASE)
# The start of the call that stands for `%%writefile` in Capytale.
CAPYTALE_FILE = re.compile(
    rf"""^{ANY_WRITER}\(\s*["'](?P<name>[^"'\n]+)["'],\s*r?(?P<quotes>'''|\"\"\")\n?""", re.MULTILINE
)
# A `%%writefile` cell as Jupyter exports it to a script.
EXPORTED_WRITEFILE = re.compile(r"^get_ipython\(\)\.run_cell_magic(\('writefile', .*\))$", re.MULTILINE)
TEST_CALL = re.compile(r"^(TestSuite\(.*\)|from autograder import TestSuite)[ \t]*$", re.MULTILINE)
# A cell that starts so is not the rest of the cell above.
STARTS_AFRESH = re.compile(r"\s*(def|import|from) ")
# The start of a line at which a top-level statement may begin.
STATEMENT_START = re.compile(r"^(?!(?:else|elif|except|finally)\b)(?=[^\s#)\]}])", re.MULTILINE)
# Each try at joining two cells compiles them, so a copy gets a limited number.
MOST_JOINS = 100
# A string or a bracket may hold lines that start in the margin, and that look like new statements.
MOST_PIECES_IN_A_STATEMENT = 8


@dataclass(frozen=True, eq=False)
class Statement:
    """A top-level statement. `node` is None for text that does not compile."""

    source: str
    node: ast.stmt | None
    block: "Block"


@dataclass(frozen=True, eq=False)
class Block:
    """A stretch of the student's code, which the kernel runs or, if `file` is set, writes to that file.

    `place` is the position of its cell in `Work.placed`, or -1 for a handed-in file, and `where` is the
    message that says so to people. `count` is its cell's execution count. `is_in_code_cell` is false for code
    that was found in a text cell or in a file. `repairs` are the messages that say how it was mended.
    """

    source: str
    place: int
    where: str
    slot: Slot | None = None
    count: int | None = None
    file: str = ""
    appends: bool = False
    is_in_code_cell: bool = True
    repairs: tuple[str, ...] = ()

    @property
    def is_python(self) -> bool:
        return not self.file or self.file.lower().endswith(".py")

    @cached_property
    def statements(self) -> list[Statement]:
        """The block's top-level statements. A syntax error spoils only the statement that holds it."""
        code = as_python(self.source)
        if tree := parse(code):
            return list(self._statements_in(code, tree))
        statements: list[Statement] = []
        pieces = [piece for piece in STATEMENT_START.split(code) if piece.strip()]
        while pieces:
            # Take the fewest pieces that compile together. If none do, the first one has the error.
            for size in range(1, MOST_PIECES_IN_A_STATEMENT + 1):
                text = "".join(pieces[:size])
                if tree := parse(text):
                    statements += self._statements_in(text, tree)
                    del pieces[:size]
                    break
            else:
                statements.append(Statement(pieces.pop(0).rstrip(), None, self))
        return statements

    def _statements_in(self, code: str, tree: ast.Module) -> Iterator[Statement]:
        """The statements of code that compiles, each with its own text where it has lines to itself."""
        lines = code.split("\n")
        for node in tree.body:
            first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            last_line = node.end_lineno or first_line
            shares_a_line = node.col_offset > 0 or ";" in lines[last_line - 1]
            text = ast.unparse(node) if shares_a_line else "\n".join(lines[first_line - 1 : last_line])
            yield Statement(text, node, self)


def blocks_of(placed: Sequence[Placed]) -> list[Block]:
    """The student's own code in the copy's order, with the pieces of a split cell joined again."""
    blocks: list[Block] = []
    may_join, joins_tried = False, 0
    for place, item in enumerate(placed):
        blocks_in_cell = list(_blocks_in(item, place))
        for block in blocks_in_cell:
            joined = None
            if may_join and joins_tried < MOST_JOINS and _may_continue(blocks[-1], block):
                joins_tried += 1
                joined = _joined(blocks[-1], block)
            if joined:
                blocks[-1] = replace(joined, repairs=(*joined.repairs, say("repair.joined")))
            else:
                blocks.append(block)
            may_join = True
        # Two pieces of one cell never have a statement, a test or a given cell between them.
        if item.slot and not blocks_in_cell and item.role not in (Role.CODE, Role.PROGRAM):
            may_join = False
    return blocks


def seen_by(test: Placed, place: int, versions: Sequence[Block]) -> int:
    """The index of the version that a test saw: the last one run before it, or else the last one above it."""
    counts = [block.count for block in versions if block.count is not None]
    if test.cell.count is not None and len(counts) == len(versions):
        run_before = [(count, index) for index, count in enumerate(counts) if count < test.cell.count]
        if run_before:
            return max(run_before)[1]
    above = [index for index, block in enumerate(versions) if block.place <= place]
    return above[-1] if above else len(versions) - 1


def _blocks_in(item: Placed, place: int) -> Iterator[Block]:
    """The student's code in one cell, less the calls to the tests."""
    source = _students_code(item)
    if not source:
        return
    is_code = item.cell.kind == "code"
    is_answer = item.role in (Role.CODE, Role.PROGRAM)
    where = say("place.cell" if is_code else "place.text-cell", number=item.number)
    block = Block(source, place, where, item.slot, item.cell.count, is_in_code_cell=is_code or is_answer)
    for part in _split_at_files(block):
        text = TEST_CALL.sub("", part.source)
        if part.file and text != part.source:
            repair = say("repair.test-in-program", file=part.file)
            yield replace(part, source=text, repairs=(*part.repairs, repair))
        elif part.file or code_lines(text):
            yield replace(part, source=text)


def _students_code(item: Placed) -> str:
    """What a cell holds as code, whatever its type. That is "" for prose, and for the teacher's own cells."""
    source = item.cell.source
    is_answer = item.role in (Role.CODE, Role.PROGRAM)
    if item.is_untouched and not is_answer:
        return ""
    if item.slot and is_answer and item.cell.is_as_released and not item.slot.is_stub(source):
        # This is the stub of an earlier release, whose code the teacher has changed since.
        return ""
    if item.cell.kind != "code":
        if not is_answer and (item.slot or not LOOKS_LIKE_CODE.search(source)):
            return ""
        source = "\n".join(FENCED_CODE.findall(source)) or source
    # The kernel forgets what a cell defines under `%%timeit`, but the student meant it all the same.
    return re.sub(r"\A\s*%%timeit\b.*", "", MODULE_IMPORT.sub("", source))


def _split_at_files(block: Block) -> Iterator[Block]:
    """Split a cell into one block for each file that it writes, and blocks for the code around those."""
    source = EXPORTED_WRITEFILE.sub(_as_magic, block.source)
    if call := CAPYTALE_FILE.search(source):
        yield replace(block, source=source[: call.start()])
        rest = source[call.end() :]
        body, closing, after = rest.rpartition(call["quotes"] + ")")
        if closing:
            yield replace(block, source=body, file=call["name"])
            yield replace(block, source=after)
        else:
            # The student damaged the line that closes the call: drop what is left of it.
            line_end = rest.find("\n", len(rest.rstrip("'\") \t\r\n")))
            yield replace(block, source=rest[: line_end + 1] if line_end >= 0 else rest, file=call["name"])
        return
    above, *headers_and_bodies = FILE_HEADER.split(source)
    was_exported = source != block.source
    repairs = (say("repair.text-above-header"),) if above.strip() and not was_exported else ()
    yield replace(block, source=above)
    for arguments, body in zip(headers_and_bodies[::2], headers_and_bodies[1::2], strict=True):
        words = arguments.partition("#")[0].split()
        path = " ".join(word for word in words if not word.startswith("-")).strip("\"'")
        appends = "-a" in words or "--append" in words
        # A Windows path reads both kinds of slash. A header with no name still writes a Python file.
        file = PureWindowsPath(path).name or ".py"
        yield replace(block, source=body, file=file, appends=appends, repairs=repairs)


def _as_magic(call: re.Match[str]) -> str:
    """Turn an exported `run_cell_magic('writefile', name, body)` back into the cell that it was."""
    tree = parse(call[1])
    texts = [str(node.value) for node in ast.walk(tree or ast.Pass()) if isinstance(node, ast.Constant)]
    if len(texts) != 3:
        return ""
    magic, arguments, body = texts
    # A string literal can hold half a surrogate pair, which no file can.
    return f"%%{magic} {arguments}\n{body}".encode(errors="replace").decode()


def _may_continue(first: Block, second: Block) -> bool:
    """Whether, by their places alone, the second block could be the rest of the first."""
    if second.file or not second.is_in_code_cell or first.place == second.place:
        return False
    return first.slot is None or second.slot is None or first.slot == second.slot


def _joined(first: Block, second: Block) -> Block | None:
    """Two blocks as one, if either makes no sense alone. Otherwise None."""
    whole = replace(first, source=f"{first.source}\n{second.source}", slot=first.slot or second.slot)
    if not first.is_python:
        is_unclosed = first.source.count("{") > first.source.count("}")
        return whole if is_unclosed or (second.slot and second.slot == first.slot) else None
    is_indented = second.source.lstrip("\n").startswith((" ", "\t"))
    first_stands_alone = compiles(as_python(first.source))
    second_stands_alone = STARTS_AFRESH.match(second.source) or (
        not is_indented and compiles(as_python(second.source))
    )
    if first_stands_alone and second_stands_alone:
        return None
    candidates = [whole]
    if first.source.endswith(" "):
        # Splitting a cell just after a line's margin leaves that margin at the end of the first piece.
        candidates.append(replace(whole, source=first.source + second.source))
    for candidate in candidates:
        if compiles(candidate.source if first.file else as_python(candidate.source)):
            return candidate
    # Code that does not compile yet may still do so with the next cell.
    may_have_a_third_piece = not first_stands_alone or whole.source.rstrip().endswith(":")
    return whole if is_indented and may_have_a_third_piece else None
