"""Turn a master as it is written into the one that is used: one variant, with the questions that it takes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from autograder.course.composition import Composed, compose
from autograder.course.media import worded_for
from autograder.course.placeholders import filled_in
from autograder.course.variants import code_for_variant, declared, declaring_cell
from autograder.model import CannotGrade
from autograder.notebook import Cell


def expand(
    stage: str,
    written: Sequence[Cell],
    variant: int,
    is_on_paper: bool,
    cells_of: Callable[[str], Sequence[Cell]],
) -> Composed:
    """Expand the `written` cells of a master. `cells_of` gives those of a stage that it takes from.

    In a master that has no variants and takes no question, `{{ x }}` is mere text.
    """
    declaration = declaring_cell(written)
    own = [cell for cell in written if cell is not declaration]
    own = _rewritten(
        own, lambda cell: cell.source if cell.kind == "code" else worded_for(cell.source, is_on_paper)
    )
    composed = compose(stage, own, cells_of, is_on_paper)
    if not (declaration or composed.taken):
        return composed
    varying = declared(declaration.source, variant).values if declaration else {}
    own = _rewritten(
        own, lambda cell: code_for_variant(cell, varying) if cell.kind == "code" else cell.source
    )
    own = _rewritten(own, lambda cell: filled_in(cell.source, {**composed.totals, **varying}))
    # The totals were needed to fill in the master's own cells, which are now put together again.
    return compose(stage, own, cells_of, is_on_paper)


def _rewritten(cells: Sequence[Cell], new_source: Callable[[Cell], str]) -> list[Cell]:
    """The cells with a new text each. An error names the cell."""
    rewritten = []
    for cell in cells:
        try:
            rewritten.append(replace(cell, source=new_source(cell)))
        except CannotGrade as error:
            raise CannotGrade(f"cell {cell.grade_id or cell.id}: {error}") from None
    return rewritten
