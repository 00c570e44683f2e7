"""List the small edits that are worth a try on some code. The list depends on the text alone: nothing runs.

Each module offers one family of edits. The grader lists them again to check what a search claims.
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations

from autograder.mending.answer import WORD
from autograder.mending.candidates.calls import offer_call_edits
from autograder.mending.candidates.editor import Candidate, Editor, Rarity
from autograder.mending.candidates.literals import offer_literal_edits
from autograder.mending.candidates.names import NameEdits
from autograder.mending.candidates.operators import offer_operator_edits
from autograder.mending.candidates.output import offer_output_edits
from autograder.mending.candidates.positions import offer_position_edits
from autograder.mending.candidates.statements import offer_statement_edits
from autograder.mending.candidates.vocabulary import Vocabulary
from autograder.mending.edit import Edit
from autograder.mending.parsed import ParsedCode
from autograder.model import FaultKind

# A slip of logic is taken to be repeated only if it has at most this many places.
MOST_REPEATS = 4


def candidate_edits(
    code: ParsedCode, vocabulary: Vocabulary, lines: Collection[int] | None = None
) -> list[Candidate]:
    """The candidate edits of some code, or of some of its `lines`. None rewrites a given line."""
    editor, task = Editor(code, vocabulary), vocabulary.task
    names = NameEdits(editor)
    families = [offer_operator_edits, offer_position_edits, offer_literal_edits, offer_call_edits]
    families += [offer_statement_edits] if task.function else [offer_statement_edits, offer_output_edits]
    for node in code.parents:
        if isinstance(node, ast.expr_context | ast.operator | ast.cmpop):
            continue
        if lines is not None and isinstance(node, ast.expr) and not _touches(node, lines):
            continue
        names.offer(node)
        for offer in families:
            offer(editor, node)

    given_lines = {line.rstrip() for line in task.stub.split("\n")}
    banned = {name.rpartition(".")[2] for name, reason in task.forbidden.items() if reason}
    distinct: dict[object, Candidate] = {}
    for candidate in sorted(editor.candidates, key=_order):
        edit = candidate.edit
        line = code.line_at(edit.at)
        if lines is not None and line not in lines:
            continue
        is_given = code.lines[line - 1].rstrip() in given_lines
        if is_given and edit.kind not in (FaultKind.PLACE, FaultKind.MISSING_CASE, FaultKind.RETURN):
            continue
        if all(code.text[start:end] == text for start, end, text in edit.splices):
            continue
        if not (banned and banned & _added_words(edit, code.text)):
            distinct.setdefault(edit.splices, candidate)
    single = list(distinct.values())
    return sorted([*single, *_repeated(single, code)], key=_order)


def _touches(node: ast.expr, lines: Collection[int]) -> bool:
    return any(line in lines for line in range(node.lineno, (node.end_lineno or node.lineno) + 1))


def _order(candidate: Candidate) -> tuple[object, ...]:
    """A key that orders candidates in the same way under every version of Python."""
    return candidate.rarity, candidate.edit.at, candidate.edit.splices, candidate.edit.kind


def _added_words(edit: Edit, text: str) -> set[str]:
    new = {word for splice in edit.splices for word in WORD.findall(splice.text)}
    return new - {word for start, end, _ in edit.splices for word in WORD.findall(text, start, end)}


def _repeated(candidates: Sequence[Candidate], code: ParsedCode) -> list[Candidate]:
    """Join the candidates that make the same change in several places, for a slip that is repeated.

    Mending one place of such a slip often shows no progress, as with `a[0] < b[0]` for `a[1] < b[1]`.
    """
    alike: dict[object, list[Candidate]] = defaultdict(list)
    on_one_line: dict[object, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        edit = candidate.edit
        if edit.kind in (FaultKind.PLACE, FaultKind.EXTRA_STATEMENT, FaultKind.MISSING_CASE):
            continue
        change = (change_made_by(edit, code.text), candidate.rarity == Rarity.OBVIOUS)
        alike[change].append(candidate)
        on_one_line[change, code.line_at(edit.at)].append(candidate)
    joined = {}
    groups = list(alike.values())
    for group in on_one_line.values():
        groups += [group, *map(list, combinations(group, 2))] if len(group) <= MOST_REPEATS else [group]
    for group in groups:
        if len(group) < 2:
            continue
        is_obvious = group[0].rarity == Rarity.OBVIOUS
        splices = tuple(sorted(splice for candidate in group for splice in candidate.edit.splices))
        overlap = any(first.end > second.start for first, second in zip(splices, splices[1:], strict=False))
        if (is_obvious or len(group) <= MOST_REPEATS) and not overlap:
            first, *others = sorted(candidate.edit.at for candidate in group)
            rarity = max(candidate.rarity for candidate in group) + (0 if is_obvious else 1)
            joined[splices] = Candidate(rarity, Edit(group[0].edit.kind, first, splices, tuple(others)))
    return list(joined.values())


def change_made_by(edit: Edit, text: str) -> tuple[object, ...]:
    """What an edit changes into what. Two edits that agree on this mend one repeated mistake."""
    if edit.kind is FaultKind.OUTPUT and not any(splice.text for splice in edit.splices):
        # Prompts differ from one another, and are all the same slip.
        return (edit.kind,)
    changes = [(text[start:end].replace(" ", ""), new) for start, end, new in edit.splices]
    return edit.kind, *dict.fromkeys(changes)
