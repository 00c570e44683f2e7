"""Candidate edits of how a program reads its input."""

import ast
import re
from itertools import takewhile

from autograder.mending.candidates.editor import Editor, Rarity
from autograder.mending.edit import Splice
from autograder.model import FaultKind

READ = re.compile(r"\binput\(\)(?P<split>\.split\(\))?")


def offer_reading_edits(editor: Editor, node: ast.AST) -> None:
    """Offer the edits of one call to `input`, and of the reads that follow one statement."""
    code = editor.code
    match node:
        case ast.Call(ast.Name("input"), [prompt]):
            editor.offer(
                Rarity.OBVIOUS, FaultKind.OUTPUT, node, Splice(code.start(prompt), code.end(prompt), "")
            )
        case ast.Assign() | ast.Expr() if _reads(editor, node) and code.has_own_lines(node):
            following = editor.following(node)
            reads = list(takewhile(lambda each: _reads(editor, each), following))
            for last in reads:
                _read_one_line(editor, node, last)
            # Lines left from another program read an input that this one does not get, and may then use it.
            for last in following[: len(reads) + 1]:
                removal = Splice(code.before(node), code.after(last), "")
                editor.offer(Rarity.USUAL, FaultKind.EXTRA_STATEMENT, node, removal)


def _reads(editor: Editor, statement: ast.stmt) -> bool:
    return "input(" in editor.code.source(statement) and not isinstance(statement, ast.FunctionDef)


def _read_one_line(editor: Editor, first: ast.stmt, last: ast.stmt) -> None:
    """Mend statements that each read a line, where all their values stand on one."""
    code, start = editor.code, editor.code.before(first)
    words = Splice(start, start, f"{code.indentation(first)}_words = iter(input().split())\n")
    takes = [
        Splice(read.start(), read.end(), "list(_words)" if read["split"] else "next(_words)")
        for read in READ.finditer(code.text, start, code.end(last))
    ]
    editor.offer(Rarity.USUAL, FaultKind.READING, first, words, *takes)
