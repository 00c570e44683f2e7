"""List the small edits that are worth a try on some code. The list depends on the text alone: nothing runs.

Each module offers one family of edits. The grader lists them again to check what a search claims.
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations, pairwise

from autograder.mending.answer import WORD
from autograder.mending.candidates.calls import offer_call_edits
from autograder.mending.candidates.editor import Candidate, Editor, Rarity
from autograder.mending.candidates.literals import offer_literal_edits
from autograder.mending.candidates.loops import offer_loop_edits
from autograder.mending.candidates.names import NameEdits
from autograder.mending.candidates.operators import offer_operator_edits
from autograder.mending.candidates.output import offer_output_edits
from autograder.mending.candidates.positions import offer_position_edits
from autograder.mending.candidates.reading import offer_reading_edits
from autograder.mending.candidates.statements import offer_statement_edits
from autograder.mending.candidates.vocabulary import Vocabulary
from autograder.mending.edit import Edit
from autograder.mending.parsed import ParsedCode
from autograder.model import FaultKind

# A slip of logic is taken to be repeated only if it has at most this many places.
MOST_REPEATS = 4
ADDED_BY_REPEATING = 0.5
# Edits of these kinds add or move whole lines, which says too little to call two of them the same.
NEVER_REPEATED = (FaultKind.PLACE, FaultKind.EXTRA_STATEMENT, FaultKind.MISSING_CASE, FaultKind.READING)


def candidate_edits(
    code: ParsedCode, vocabulary: Vocabulary, lines: Collection[int] | None = None
) -> list[Candidate]:
    """The candidate edits of some code, or of some of its `lines`. None rewrites a given line."""
    editor, task = Editor(code, vocabulary), vocabulary.task
    names = NameEdits(editor)
    families = [offer_operator_edits, offer_position_edits, offer_literal_edits, offer_call_edits]
    families += [offer_loop_edits, offer_statement_edits]
    if not task.function:
        families += [offer_reading_edits, offer_output_edits]
    for node in code.parents:
        if isinstance(node, ast.expr_context | ast.operator | ast.cmpop):
            continue
        if lines is not None and not _may_offer_edits_at(node, lines):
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
    return sorted(_with_repeats(list(distinct.values()), code), key=_order)


def _may_offer_edits_at(node: ast.AST, lines: Collection[int]) -> bool:
    # A function's definition may be moved for the sake of a line that calls it.
    if isinstance(node, ast.FunctionDef) or not isinstance(node, ast.expr | ast.stmt):
        return True
    return any(line in lines for line in range(node.lineno, (node.end_lineno or node.lineno) + 1))


def _order(candidate: Candidate) -> tuple[object, ...]:
    """A key that orders candidates in the same way under every version of Python."""
    return (
        candidate.rarity,
        candidate.edit.at,
        candidate.edit.splices,
        candidate.edit.kind,
        candidate.edit.also_at,
    )


def _added_words(edit: Edit, text: str) -> set[str]:
    new = {word for splice in edit.splices for word in WORD.findall(splice.text)}
    return new - {word for start, end, _ in edit.splices for word in WORD.findall(text, start, end)}


def _with_repeats(candidates: Sequence[Candidate], code: ParsedCode) -> list[Candidate]:
    """These candidates, and those that make one of their changes in several places, for a repeated slip.

    Mending one place of such a slip often shows no progress, as with `a[0] < b[0]` for `a[1] < b[1]`.
    An obvious slip is only ever mended in all its places at once.
    """
    listed = []
    alike: dict[object, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        if candidate.edit.kind in NEVER_REPEATED:
            listed.append(candidate)
        else:
            change = change_made_by(candidate.edit, code.text)
            alike[change, candidate.rarity == Rarity.OBVIOUS].append(candidate)
    for group in alike.values():
        if len(group) == 1:
            listed += group
        elif group[0].rarity == Rarity.OBVIOUS:
            listed += _joined(group, Rarity.OBVIOUS) or group
        else:
            listed += group
            for places in _likely_places(group, code):
                listed += _joined(places, ADDED_BY_REPEATING + max(candidate.rarity for candidate in places))
    return listed


def _likely_places(group: list[Candidate], code: ParsedCode) -> set[tuple[Candidate, ...]]:
    """The places in which one slip may have been made: all of them, all those of a line, or two of these."""
    by_line: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in group:
        by_line[code.line_at(candidate.edit.at)].append(candidate)
    sets = {tuple(group)} if len(group) <= MOST_REPEATS else set()
    for on_line in by_line.values():
        if 1 < len(on_line) <= MOST_REPEATS:
            sets.update([tuple(on_line), *combinations(on_line, 2)])
    return sets


def _joined(group: Sequence[Candidate], rarity: float) -> list[Candidate]:
    """The one candidate that makes all these edits, or none if two of them overlap."""
    splices = tuple(sorted(splice for candidate in group for splice in candidate.edit.splices))
    if any(first.end > second.start or first == second for first, second in pairwise(splices)):
        return []
    first_place, *others = sorted(candidate.edit.at for candidate in group)
    return [Candidate(rarity, Edit(group[0].edit.kind, first_place, splices, tuple(others)))]


def change_made_by(edit: Edit, text: str) -> tuple[object, ...]:
    """What an edit changes into what. Two edits that agree on this mend one repeated mistake."""
    if edit.kind is FaultKind.OUTPUT and not any(splice.text for splice in edit.splices):
        # Prompts and titles differ from one another, and are all the same slip.
        return (edit.kind,)
    changes = [(text[start:end].replace(" ", ""), new) for start, end, new in edit.splices]
    return edit.kind, *dict.fromkeys(changes)
