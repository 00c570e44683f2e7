"""Read a copy's code as the student meant it: retyped cells as code, split cells joined, files apart.

Marks come from running the copy. This reading serves to repair what that run cannot grade.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PureWindowsPath

from autograder.course.assignment import Role, Slot, code_lines
from autograder.course.capytale import ANY_WRITER, MODULE_IMPORT
from autograder.messages import say
from autograder.notebook import as_python
from autograder.recovery.alignment import Placed
from autograder.run.inspection import compiles, parse

LOOKS_LIKE_CODE = re.compile(rf"^(def \w+\(|%%writefile |{ANY_WRITER}\()", re.MULTILINE)
FENCED_CODE = re.compile(r"^```.*\n((?s:.*?))^```[ \t]*$", re.MULTILINE)
# Wider than what IPython accepts: anywhere in the cell, and mistyped.
FILE_HEADER = re.compile(r"^[ \t]*%%? ?(?:writefile|file)\b[ \t]*([^\n]*)\n?", re.MULTILINE | re.IGNORECASE)
CAPYTALE_FILE = re.compile(
    rf"""^{ANY_WRITER}\(\s*["'](?P<name>[^"'\n]+)["'],\s*r?(?P<quotes>'''|\"\"\")\n?""", re.MULTILINE
)
EXPORTED_WRITEFILE = re.compile(r"^get_ipython\(\)\.run_cell_magic(\('writefile', .*\))$", re.MULTILINE)
TEST_CALL = re.compile(r"^(TestSuite\(.*\)|from autograder import TestSuite)[ \t]*$", re.MULTILINE)
STARTS_AFRESH = re.compile(r"\s*(def|import|from) ")
STATEMENT_START = re.compile(r"^(?!(?:else|elif|except|finally)\b)(?=[^\s#)\]}])", re.MULTILINE)
MOST_JOINS = 100
# A string or a bracket may hold lines that start in the margin.
MOST_PIECES_IN_A_STATEMENT = 8


@dataclass(frozen=True, eq=False)
class Statement:
    """A top-level statement. `node` is None for text that does not compile."""

    source: str
    node: ast.stmt | None
    block: "Block"


@dataclass(frozen=True, eq=False)
class Block:
    """Code that the student's kernel runs or, if `file` is set, writes to that file.

    `place` is its cell's among the laid-out cells, and `where` says it to people. `is_in_code_cell` is
    false of text and of files. `repairs` tell what had to be done to read it so.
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
        """A syntax error spoils only the statement that holds it."""
        code = as_python(self.source)
        if tree := parse(code):
            return list(self._cut(code, tree))
        statements: list[Statement] = []
        pieces = [piece for piece in STATEMENT_START.split(code) if piece.strip()]
        while pieces:
            wholes = ("".join(pieces[:size]) for size in range(1, MOST_PIECES_IN_A_STATEMENT + 1))
            size, whole = next(((n, text) for n, text in enumerate(wholes, 1) if parse(text)), (1, pieces[0]))
            tree = parse(whole)
            statements += self._cut(whole, tree) if tree else [Statement(whole.rstrip(), None, self)]
            del pieces[:size]
        return statements

    def _cut(self, code: str, tree: ast.Module) -> Iterator[Statement]:
        lines = code.split("\n")
        for node in tree.body:
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            shares_a_line = node.col_offset > 0 or ";" in lines[(node.end_lineno or first) - 1]
            text = ast.unparse(node) if shares_a_line else "\n".join(lines[first - 1 : node.end_lineno])
            yield Statement(text, node, self)


def blocks_of(placed: Sequence[Placed]) -> list[Block]:
    """The student's own code, in the copy's order."""
    blocks: list[Block] = []
    may_join, joins_tried = False, 0
    for place, item in enumerate(placed):
        found = list(_blocks_in(item, place))
        for block in found:
            joined = None
            if may_join and joins_tried < MOST_JOINS and _may_continue(blocks[-1], block):
                joins_tried += 1
                joined = _joined(blocks[-1], block)
            if joined:
                blocks[-1] = replace(joined, repairs=(*joined.repairs, say("repair.joined")))
            else:
                blocks.append(block)
            may_join = True
        if item.slot and not found and item.role not in (Role.CODE, Role.PROGRAM):
            may_join = False
    return blocks


def seen_by(test: Placed, place: int, versions: Sequence[Block]) -> int:
    """The index of the version that the test saw: the last one run before it, else the last one above it."""
    indices = range(len(versions))
    counts = [block.count for block in versions]
    if test.cell.count is not None and None not in counts:
        before = {count: n for n, count in enumerate(counts) if count is not None and count < test.cell.count}
        if before:
            return before[max(before)]
    return max([n for n in indices if versions[n].place <= place] or indices)


def _blocks_in(item: Placed, place: int) -> Iterator[Block]:
    source, is_code = item.cell.source, item.cell.kind == "code"
    is_answer = item.role in (Role.CODE, Role.PROGRAM)
    if item.is_untouched and not is_answer:
        return
    if not is_code:
        if not is_answer and (item.slot or not LOOKS_LIKE_CODE.search(source)):
            return
        source = "\n".join(FENCED_CODE.findall(source)) or source
    where = say("place.cell" if is_code else "place.text-cell", number=item.number)
    # What a cell defines under `%%timeit` is lost to the kernel, but was meant all the same.
    source = re.sub(r"\A\s*%%timeit\b.*", "", MODULE_IMPORT.sub("", source))
    block = Block(source, place, where, item.slot, item.cell.count, is_in_code_cell=is_code or is_answer)
    for part in _around_files(block):
        text = TEST_CALL.sub("", part.source)
        if part.file and text != part.source:
            yield replace(
                part, source=text, repairs=(*part.repairs, say("repair.test-in-program", file=part.file))
            )
        elif part.file or code_lines(text):
            yield replace(part, source=text)


def _around_files(block: Block) -> Iterator[Block]:
    """Part the code that writes files from the code around it."""
    source = EXPORTED_WRITEFILE.sub(_as_magic, block.source)
    if found := CAPYTALE_FILE.search(source):
        body, is_closed, after = source[found.end() :].rpartition(found["quotes"] + ")")
        code = body if is_closed else re.sub(r"""\n['")\s]*\Z""", "\n", after)
        yield replace(block, source=source[: found.start()])
        yield replace(block, source=code, file=found["name"])
        yield replace(block, source=after if is_closed else "")
        return
    above, *written = FILE_HEADER.split(source)
    repairs = (say("repair.text-above-header"),) if above.strip() and source == block.source else ()
    yield replace(block, source=above)
    for arguments, code in zip(written[::2], written[1::2], strict=True):
        words = arguments.partition("#")[0].split()
        name = " ".join(word for word in words if not word.startswith("-")).strip("\"'")
        appends = bool({"-a", "--append"} & set(words))
        yield replace(
            block, source=code, file=PureWindowsPath(name).name or ".py", appends=appends, repairs=repairs
        )


def _as_magic(call: re.Match[str]) -> str:
    tree = parse(call[1])
    texts = [str(node.value) for node in ast.walk(tree or ast.Pass()) if isinstance(node, ast.Constant)]
    return "%%{} {}\n{}".format(*texts).encode(errors="replace").decode() if len(texts) == 3 else ""


def _may_continue(first: Block, second: Block) -> bool:
    if second.file or not second.is_in_code_cell or first.place == second.place:
        return False
    return None in (first.slot, second.slot) or first.slot == second.slot


def _joined(first: Block, second: Block) -> Block | None:
    """The two as one block, if either makes no sense alone."""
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
    # A cut after a line's margin leaves that margin at the end of the first cell.
    glued = [replace(whole, source=first.source + second.source)] if first.source.endswith(" ") else []
    for joined in (whole, *glued):
        if compiles(joined.source if first.file else as_python(joined.source)):
            return joined
    may_have_a_third_piece = not first_stands_alone or whole.source.rstrip().endswith(":")
    return whole if is_indented and may_have_a_third_piece else None
