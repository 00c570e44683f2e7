"""Put a group of alike copies into words, for the class report and for the desk."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from autograder.course.assignment import Assignment
from autograder.gradebook.final import FinalCopy
from autograder.messages import say
from autograder.results.alike import Group
from autograder.results.alike.links import MASTER, master_text


def shown_groups(
    groups: Sequence[Group], copies: Sequence[FinalCopy], assignment: Assignment
) -> list[dict[str, Any]]:
    """Each group as plain data: its students' `names`, `notes` on what they share, and the alike `cells`.

    A cell lists its `versions`. Answers with the same text are one version, so a large group stays short.
    """
    by_id = {final.student.id: final for final in copies}
    slots = {slot.name: slot for slot in assignment.slots}
    shown = []
    for group in groups:
        cells = []
        for cell, authors in group.authors_by_cell.items():
            names_by_text: dict[str, list[str]] = defaultdict(list)
            for author in authors:
                if author == MASTER:
                    names_by_text[master_text(slots[cell])].append(say("alike.master"))
                else:
                    names_by_text[by_id[author].copy.answers.get(cell, "")].append(by_id[author].name)
            versions = [{"names": sorted(names), "text": text} for text, names in names_by_text.items()]
            cells.append({"id": cell, "title": assignment.label_of(slots[cell]), "versions": versions})
        notes = []
        if group.like_master:
            notes.append(say("alike.like-master"))
        if group.shares_a_fault:
            notes.append(say("alike.same-fault"))
        names = sorted(by_id[student].name for student in group.students)
        shown.append({"names": names, "notes": notes, "cells": cells})
    return shown
