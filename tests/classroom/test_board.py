"""The board, from the grader's own run of what students have saved."""

import json
import shutil

from autograder.classroom.board import STUCK_AFTER_SECONDS
from tests.classroom.link import Link, eventually
from tests.classroom.work import ENDLESS, HOMEWORK, SKIPS_THE_FIRST, homework, stub_of
from tests.grading.copies import ROOT
from tests.subjects.copies import CLASS_LIST, answered

RECITED = "def somme(notes):\n    return {known}[tuple(notes)] if tuple(notes) in {known} else 0"


def states(link, name):
    return [cell["state"] for cell in link.row("sommes", name)["cells"].values()]


def test_who_is_stuck_on_what_and_what_to_explain(link):
    zoe, yann, wanda, vic = map(link.signed_in, ("Zoé", "Yann", "Wanda", "Vic"))
    untouched = {name: stub_of(link.course, name) for name in ("moyenne", "reponses_main", "redaction_main")}
    vic.save(HOMEWORK, homework(vic, somme=ENDLESS, **untouched))
    zoe.save(HOMEWORK, homework(zoe))
    yann.save(HOMEWORK, homework(yann, somme=SKIPS_THE_FIRST, **untouched))
    wanda.save(HOMEWORK, homework(wanda, somme="def somme(notes):\n    return sum(notes[1:])"))
    eventually(lambda: all(states(link, name) for name in ("Zoé", "Yann", "Wanda", "Vic")))
    assert states(link, "Zoé") == ["green", "green", "answered"]
    assert states(link, "Yann") == states(link, "Vic") == ["failing", "blank", "blank"]
    assert states(link, "Wanda") == ["failing", "green", "answered"], "one mistake counts once"
    assert states(link, "Ugo") == []
    assert link.row("sommes", "Vic")["cells"]["test_somme"]["topic"] == "Boucle sans fin"
    eventually(lambda: link.row("sommes", "Wanda")["is_present"] and link.row("sommes", "Yann")["is_present"])
    [shared] = link.see("board", stage="sommes")["to_explain"]
    assert (shared["names"], shared["topic"]) == (["BLANC Yann", "DIAZ Wanda"], "La boucle")
    assert "Où commence votre boucle" in shared["hint"]

    asked = {"stage": "sommes", "student": link.student("Yann")["id"], "question": "test_somme"}
    assert link.do("find_live_faults", **asked)["is_searching"]
    eventually(lambda: not link.see("live_answer", **asked)["is_searching"])
    [listing] = link.see("live_answer", **asked, with_faults="1")["listings"]
    assert (listing["text"], list(listing["faults"])) == (SKIPS_THE_FIRST, ["3"])

    # He has been at it for three minutes, and tries something else that fails too.
    with link.store.writing() as database:
        database.execute("UPDATE accounts SET arrived_at = arrived_at - 3600")
        since = "'$.test_somme.since'"
        earlier = f"json_extract(questions, {since}) - {STUCK_AFTER_SECONDS + 60}"
        database.execute(f"UPDATE progress SET questions = json_set(questions, {since}, {earlier})")
    yann.save(HOMEWORK, homework(yann, somme="def somme(notes)\n    return 0"))
    eventually(lambda: "SyntaxError" in link.row("sommes", "Yann")["cells"]["test_somme"]["hint"])
    cell = link.row("sommes", "Yann")["cells"]["test_somme"]
    assert cell["topic"] == "SyntaxError" and "def somme(notes)" in cell["hint"]
    assert cell["state"] == "stuck" and cell["minutes"] >= 3
    assert link.see("board", stage="sommes")["to_explain"] == []


def test_green_means_what_the_mark_will_say(link):
    zoe, yann, wanda, vic = map(link.signed_in, ("Zoé", "Yann", "Wanda", "Vic"))
    cases = link.desk.course.assignment("sommes").tests[0].suite.casebook.cases
    known = {tuple(notes): sum(notes) for case in cases for notes in case.arguments}
    zoe.save(HOMEWORK, homework(zoe, somme=RECITED.format(known=known)))
    forged = json.loads(homework(yann, somme=SKIPS_THE_FIRST))
    for cell in (cell for cell in forged["cells"] if cell["id"].startswith("test_")):
        cell["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": "4"}, "metadata": {}}]
    yann.save(HOMEWORK, json.dumps(forged))
    wanda.save(HOMEWORK, "no notebook")
    vic.save(HOMEWORK, homework(vic, somme="def somme(notes):\n    return sum(reversed(notes))"))
    students = {"Zoé": zoe, "Yann": yann, "Wanda": wanda, "Vic": vic}
    on_board = {name: eventually(lambda name=name: states(link, name))[0] for name in students}
    assert on_board == {"Zoé": "failing", "Yann": "failing", "Wanda": "failing", "Vic": "green"}
    for student in students.values():
        student.hand_in("sommes")
    assert [name for name in students if link.copy("sommes", name)["score"] == 6] == ["Vic"]


def test_checkpoints_are_on_the_board_and_in_no_mark(tmp_path):
    for name in ("source", "release", "casos", "exercises"):
        shutil.copytree(ROOT / name, tmp_path / name)
    link = Link(tmp_path, CLASS_LIST)
    link.change("open_stage", "05_pipeline")
    link.start()
    try:
        zoe, path = link.signed_in("Zoé"), "05_pipeline_devoir.ipynb"
        assignment = link.desk.course.assignment("05_pipeline")
        own = {name: assignment.answers[name].released for name in ("palier_afficher", "EP07_06")}
        own["predire_classe"] = "def predire_classe(*arguments):\n    return None"
        zoe.save(path, answered(zoe.get(f"/files/{path}").body, assignment, **own))
        cells = eventually(lambda: link.row("05_pipeline", "Zoé")["cells"])
        assert [cell["state"] for cell in cells.values()][:4] == ["green", "failing", "blank", "blank"]
        assert [question["id"] for question in link.see("board", stage="05_pipeline")["questions"]] == list(
            cells
        )
        assert "test_palier_lire" not in [question.id for question in assignment.questions]
    finally:
        link.kill()
