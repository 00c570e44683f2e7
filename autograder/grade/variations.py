"""The teacher's table of who had which variant. For VPL's variations, nothing else says it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.grade.sources import Source
from autograder.intake.names import name_words
from autograder.intake.tables import read_table
from autograder.messages import listed
from autograder.model import CannotGrade


def read_variations(path: Path, known: Collection[str]) -> dict[str, str]:
    """Read a table with a student's name and their variation on each row. It may start with headings.

    The variation is the last cell, so a name may take two columns. `known` are those of the cases files.
    """
    rows = read_table(path.read_bytes(), path.name, lambda cells: 0).rows
    if not rows:
        raise CannotGrade(f"{path} is empty.")
    variations: dict[str, str] = {}
    seen: dict[tuple[str, ...], str] = {}
    for row in rows:
        # With no heading to go by, a row with commas is read as one cell.
        cells = row.filled_cells
        *name_cells, last_cell = map(str.strip, cells if len(cells) > 1 else cells[0].rsplit(",", 1))
        name, variation = " ".join(name_cells), last_cell.lower()
        if not name or variation not in known:
            if row is rows[0] and len(rows) > 1:
                continue
            raise CannotGrade(
                f"{path}, line {row.line}: write a student's name, then one of these: {', '.join(known)}."
            )
        if seen.setdefault(name_words(name), variation) != variation:
            raise CannotGrade(f"{path}, line {row.line}: {name} already has another variation.")
        variations[name] = variation
    return variations


def with_variations(sources: Sequence[Source], table: Mapping[str, str] | None) -> list[Source]:
    """Give each copy its student's variation, if there is a table. A student that it lacks is refused."""
    if table is None:
        return list(sources)
    by_words = {name_words(name): variation for name, variation in table.items()}
    found, unknown = [], []
    for source in sources:
        sender = source.submission.sender
        variation = table.get(sender.id) or by_words.get(name_words(sender.name), "")
        if not variation and (source.kept_as or source.submission.entries):
            unknown.append(sender.name)
        found.append(replace(source, variants=(variation,) if variation else ()))
    if unknown:
        raise CannotGrade(f"Nothing was graded: the table of --variations lacks {listed(unknown)}.")
    return found
