"""What students make of their subjects."""

import json

from autograder.course.scales import keys_of
from autograder.course.slots import Role, solution_of

CLASS_LIST = "Nom;Prénom\n" + "".join(
    f"{name}\n"
    for name in ("ARNAUD;Zoé", "BLANC;Yann", "COSTA;Xavier", "DIAZ;Wanda", "ÉLIE;Vic", "FAURE;Ugo")
)


def answered(subject, assignment, **own):
    """A subject with the right answers of this variant or assignment, but for the `own` texts, by cell."""
    notebook = json.loads(subject)
    answers = {}
    for slot in assignment.slots:
        if slot.role is Role.WRITTEN:
            answers[slot.name] = "J'ai suivi la règle de l'énoncé."
        elif slot.role is Role.CLOSED:
            answers[slot.name] = _closed_answers(assignment, slot)
        elif slot.is_answer:
            magic = slot.master.source.removesuffix(slot.master.body)
            answers[slot.name] = magic + solution_of(slot.master)
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id", cell.get("id"))
        cell["source"] = (answers | own).get(name, cell["source"])
    return json.dumps(notebook)


def _closed_answers(assignment, slot):
    typed = "".join(f"{name} = {key.value!r}\n" for name, key in keys_of(assignment)[slot].items())
    return typed + slot.given_code
