"""Every action at the desk can be undone, and copies can be moved, withdrawn and chosen."""

import threading

import pytest

from autograder.course import Course
from autograder.desk.requests import Stale
from autograder.grade.grading import grade_class
from autograder.grade.request import Request
from autograder.model import Refusal
from autograder.results import publish
from tests.grading.copies import moodle
from tests.grading.courses import (
    MASTER,
    NEXT_STAGE,
    STAGE,
    check,
    copy,
    mark_by_hand,
    query,
    write_master,
    written,
)

DRAWN = ("autograded", "submitted", "results")
HEADER = "Identifiant,Nom complet,Note,Note maximale,Dernière modification (note),Feedback par commentaires\n"


def worksheet(names, first=101):
    return HEADER + "".join(
        f"Participant{number},{name},,20,-,\n" for number, name in enumerate(names, first)
    )


def filled(teacher):
    rows = [
        line.split(",")
        for line in teacher.download("worksheet.csv").decode().replace('"', "").splitlines()[1:]
    ]
    return {row[1]: row[2] for row in rows}


@pytest.fixture
def teacher(teacher):
    teacher.drop("rendus.zip", moodle({"Ana": copy("A."), "Bob": copy("B."), "Eva": copy("E.")}))
    teacher.give("Ana", 3, "Bien.")
    teacher.give("Bob", items={"idee": True})
    return teacher


def change_scale(teacher, idee, preuve):
    items = [{"id": "idee", "text": "x", "points": idee}, {"id": "preuve", "text": "x", "points": preuve}]
    teacher.change("scale", question="pourquoi", before={"idee": 1, "preuve": 3}, items=items)


ACTIONS = {
    "mark": lambda teacher: teacher.give("Eva", "0,5", "Un\nmot."),
    "mark removed": lambda teacher: teacher.give("Ana"),
    "paper": lambda teacher: teacher.change("student", action="add", surname="Zoé", given_name=""),
    "deposit": lambda teacher: teacher.drop("tard.zip", {"Ana.ipynb": copy("A2."), "Ivo.ipynb": copy("I.")}),
    "worksheet": lambda teacher: teacher.drop("notes.csv", worksheet(["Ana", "Bob", "Eva", "Léo"])),
    "merge": lambda teacher: teacher.merge("Bob", "Ana"),
    "rename": lambda teacher: teacher.change(
        "student", action="rename", student="Ana", surname="A", given_name="B"
    ),
    "remove": lambda teacher: teacher.change("student", action="remove", student="Ana"),
    "scale": lambda teacher: change_scale(teacher, 2, 2),
    "scaling": lambda teacher: teacher.change("scaling", out_of=20, step=0.5, rounds_up=False),
    "list": lambda teacher: teacher.paste_list("Nom;Prénom\nZed;Zoé\nAna;\n"),
    "withdraw": lambda teacher: teacher.change(
        "withdraw", versions=[teacher.version("Ana")], is_withdrawn=True
    ),
    "move": lambda teacher: teacher.change(
        "move", versions=[teacher.version("Ana")], to_class="", to_student="Eva"
    ),
    "formgrader": lambda teacher: mark_by_hand(teacher.course, "Eva", "pourquoi", 2, "Vu."),
}


def state(teacher):
    """All that the teacher or Formgrader can see, but for the time that a filled worksheet bears."""
    teacher.results()
    files = {path: data for path, data in teacher.files(*DRAWN).items() if path.name != "worksheet.csv"}
    tables = [
        query(teacher.course, f"SELECT * FROM {table} ORDER BY id")
        for table in ("student", "grade", "comment")
    ]
    return teacher.view("term"), files, tables, (teacher.out / "worksheet.csv").exists()


@pytest.mark.parametrize("action", ACTIONS)
def test_an_action_is_one_entry_that_is_undone_and_redone_whole_after_a_restart(teacher, action):
    before, entries = state(teacher), len(teacher.history())
    ACTIONS[action](teacher)
    after = state(teacher)
    assert after != before and len(teacher.history()) == entries + 1

    teacher.restart()
    teacher.change("undo")
    assert state(teacher) == before
    teacher.restart()
    teacher.change("redo")
    assert state(teacher) == after


def test_a_refusal_names_the_later_entry_that_stands_in_the_way(teacher):
    deposit, first_mark, _ = (entry["id"] for entry in teacher.history())
    teacher.give("Ana", 1)
    with pytest.raises(Refusal, match="Question 2 · Pourquoi : note de 1 pour Ana"):
        teacher.change("undo", entry=first_mark)
    with pytest.raises(Refusal, match="note de 1 pour Ana"):
        teacher.change("undo", entry=deposit)
    assert teacher.prose("Ana") == ("A.", 1)

    for _ in range(4):
        teacher.change("undo")
    assert teacher.names() == []
    with pytest.raises(Refusal, match="rien à annuler"):
        teacher.change("undo")
    with pytest.raises(Refusal, match="Rétablissez-la d'abord.*rendus.zip"):
        teacher.change("redo", entry=first_mark)


def test_the_redo_key_does_not_bring_back_what_was_undone_before_the_last_action(teacher):
    undone = teacher.change("undo")["entry"]
    teacher.give("Eva", 1)
    with pytest.raises(Refusal, match="rien à rétablir"):
        teacher.change("redo")
    teacher.change("redo", entry=undone)
    assert teacher.prose("Bob") == ("B.", 1)


def test_the_undo_key_never_undoes_another_tabs_action_unseen(teacher):
    named = teacher.history()[-1]["id"]
    teacher.give("Eva", 1, "Revoyez la preuve.")
    teacher.give("Eva", 1, "Revoyez tout.")
    with pytest.raises(Refusal, match="commentaire « Revoyez tout. » pour Eva"):
        teacher.change("undo", expected=named)
    assert teacher.answer("Eva")["given"]["comment"] == "Revoyez tout."


def test_results_that_are_being_written_do_not_make_a_renamed_class_again(teacher, monkeypatch):
    teacher.grade(copy("Un."), name="Léo.ipynb", class_name="B")
    renaming = threading.Thread(target=teacher.change, args=["rename_class"], kwargs={"name": "C"})

    def rename_then_write(*arguments, write=publish.write_results):
        renaming.start()
        renaming.join(0.5)
        return write(*arguments)

    monkeypatch.setattr(publish, "write_results", rename_then_write)
    teacher.desk.publish("B", STAGE)
    renaming.join()
    assert teacher.view("start")["classes"] == ["C"]


def test_undoing_a_merge_leaves_each_late_copy_with_the_student_that_it_names(teacher):
    teacher.merge("Bob", "Ana")
    merge = teacher.history()[-1]["id"]
    teacher.drop("Bob.ipynb", copy("B2."))
    teacher.drop("devoir.ipynb", copy("A2."), student="Ana")
    teacher.change("undo", entry=merge)
    assert [teacher.prose(name) for name in ("Ana", "Bob")] == [("A2.", None), ("B2.", None)]
    teacher.regrade()
    assert [teacher.prose(name) for name in ("Ana", "Bob")] == [("A2.", None), ("B2.", None)]


def test_two_opposite_merges_never_make_a_circle(teacher):
    teacher.merge("Bob", "Ana")
    first = teacher.change("undo")["entry"]
    teacher.merge("Ana", "Bob")
    with pytest.raises(Refusal, match="« Ana » a été fusionnée avec « Bob »"):
        teacher.change("redo", entry=first)


def test_after_a_merge_each_version_brings_its_own_mark_back(teacher):
    teacher.merge("Bob", "Ana")
    seen = set()
    for version in teacher.copy("Ana")["versions"]:
        teacher.change("choose", version=version["id"])
        seen.add(teacher.prose("Ana"))
    assert seen == {("A.", 3), ("B.", 1)}


def test_a_file_dropped_under_the_wrong_student_moves_with_its_marks(teacher):
    teacher.drop("devoir.ipynb", copy("E2."), student="Ana")
    teacher.give("Ana", 2, "Pour Eva.")
    teacher.change("move", versions=[teacher.version("Ana")], to_class="", to_student="Eva")
    assert [teacher.prose(name) for name in ("Ana", "Eva")] == [("A.", 3), ("E2.", 2)]
    results = teacher.regrade()
    assert "Pour Eva." in teacher.page("Eva") and "Pour Eva." not in teacher.page("Ana")
    assert results["Ana"]["look"] == []


def test_a_moodle_number_stays_with_a_student_who_handed_in_a_classmates_file(teacher):
    teacher.drop("notes.csv", worksheet(["Ana", "Bob", "Eva"]))
    teacher.change("move", versions=[teacher.version("Ana")], to_class="", to_student="Eva")
    assert filled(teacher) == {"Ana": "", "Bob": "10", "Eva": "16"}
    teacher.drop("rendus.zip", moodle({"Ana": copy("A."), "Bob": copy("B."), "Eva": copy("E.")}))
    assert filled(teacher) == {"Ana": "", "Bob": "10", "Eva": "16"}


@pytest.mark.parametrize("undone_in", ["", "1re A (NSI)"])
def test_an_archive_in_the_wrong_class_moves_whole_and_either_class_undoes_that(teacher, undone_in):
    name = teacher.change("new_class", name="1re A (NSI)")["name"]
    teacher.change("move", versions=teacher.history()[0]["versions"], to_class=name, to_student="")
    assert teacher.names() == []
    teacher.class_name = name
    assert [teacher.prose(each) for each in teacher.names()] == [("A.", 3), ("B.", 1), ("E.", None)]
    assert teacher.regrade()["Ana"]["score"] == 5 and teacher.download("feedback-moodle.zip")

    teacher.class_name = undone_in
    teacher.change("undo")
    teacher.class_name = name
    assert teacher.names() == []
    teacher.class_name = ""
    assert [teacher.prose(each) for each in teacher.names()] == [("A.", 3), ("B.", 1), ("E.", None)]


def move_to_class(teacher, name, to_class):
    teacher.change("move", versions=[teacher.version(name)], to_class=to_class, to_student="")
    teacher.class_name = to_class


def test_a_copy_that_goes_to_another_class_and_back_is_whole_with_its_last_mark(teacher):
    teacher.change("new_class", name="B")
    move_to_class(teacher, "Ana", "B")
    teacher.give("Ana", 1)
    move_to_class(teacher, "Ana", "")
    assert teacher.prose("Ana") == ("A.", 1)
    teacher.class_name = "B"
    assert teacher.names() == []
    teacher.drop("Ana.ipynb", copy("Une vraie élève de B."))
    assert teacher.prose("Ana") == ("Une vraie élève de B.", None)


def test_a_move_is_undone_in_a_renamed_class_and_never_into_a_deleted_one(teacher):
    for name in ("B", "C"):
        teacher.change("new_class", name=name)
        move_to_class(teacher, "Ana", name)
    teacher.class_name = "B"
    teacher.class_name = teacher.change("rename_class", name="B2")["name"]
    teacher.change("delete_class")
    teacher.class_name = "C"
    with pytest.raises(Refusal, match="Restaurez"):
        teacher.change("undo")
    teacher.change("restore_class", name="B2")
    teacher.change("undo")
    teacher.class_name = "B2"
    assert teacher.prose("Ana") == ("A.", 3)


def test_a_moved_mark_neither_stays_behind_nor_replaces_the_receivers_own(teacher):
    teacher.drop("devoir.ipynb", copy("A."), student="Eva")
    teacher.give("Eva", 0, "Copié ?")
    teacher.give("Eva", 0.5, question="test_double")
    teacher.change("move", versions=[teacher.version("Eva")], to_class="", to_student="Ana")
    code_marks = [teacher.answer(name, "test_double")["given"]["points"] for name in ("Ana", "Eva")]
    assert (teacher.prose("Ana"), code_marks) == (("A.", 3), [0.5, None])


def test_marks_on_paper_under_the_wrong_student_can_be_moved(teacher):
    teacher.change("student", action="add", surname="Léo", given_name="")
    teacher.change("student", action="add", surname="Zoé", given_name="")
    teacher.give("Léo", 2)
    teacher.change("move", versions=[teacher.version("Léo")], to_class="", to_student=teacher.id_of("Zoé"))
    assert [teacher.prose(name)[1] for name in ("Léo", "Zoé")] == [None, 2]


@pytest.mark.parametrize(
    ("how", "points", "is_listed"), [("undone", 3, True), ("moved", 3, True), ("deleted", 1, False)]
)
def test_a_ticked_item_takes_its_points_away_only_if_the_teacher_deletes_it(teacher, how, points, is_listed):
    items = [{"id": "idee", "text": "x", "points": 1}, {"id": "preuve", "text": "x", "points": 3}]
    before = {"idee": 1, "preuve": 3}
    teacher.change(
        "scale", question="pourquoi", before=before, items=[*items, {"text": "Autre", "points": 2}]
    )
    scale, added = teacher.history()[-1]["id"], teacher.copy("Bob")["cards"][1]["question"]["items"][-1]["id"]
    teacher.give("Bob", items={"idee": True, added: True})
    if how == "undone":
        teacher.change("undo", entry=scale)
    elif how == "moved":
        move_to_class(teacher, "Bob", teacher.change("new_class", name="B")["name"])
    else:
        teacher.change("scale", question="pourquoi", before={**before, added: 2}, items=items)
    assert (teacher.prose("Bob")[1], bool(teacher.copy("Bob")["look"])) == (points, is_listed)


def test_a_version_that_comes_back_from_before_a_mended_test_is_listed_until_it_is_graded(teacher):
    teacher.drop("Léo.ipynb", copy("Un.", code="x * x"))
    first = teacher.version("Léo")
    teacher.drop("Léo.ipynb", copy("Deux.", code="x * x"))
    write_master(teacher.course, [*MASTER[:3], check("test_double", "assert double(3) == 6", 2), *MASTER[4:]])
    assert teacher.regrade()["Léo"]["score"] == 0
    with pytest.raises(Stale):
        teacher.change("choose", version=first)
    teacher.change("withdraw", versions=[teacher.version("Léo")], is_withdrawn=True)
    assert "avant une modification" in teacher.copy("Léo")["look"][0]
    assert [teacher.regrade()["Léo"][key] for key in ("score", "look")] == [0, []]


def test_an_earlier_submission_of_vpls_is_graded_once_the_last_is_withdrawn(teacher):
    dated = {f"Léo 7 leo/2027-01-0{day}-10-00-00/devoir.ipynb": copy(f"Jour {day}.") for day in (1, 2)}
    teacher.drop("vpl.zip", dated)
    teacher.change("withdraw", versions=[teacher.version("Léo")], is_withdrawn=True)
    assert [each["name"] for each in teacher.view("looks")["copies"]] == ["Léo"]
    teacher.regrade()
    assert teacher.prose("Léo") == ("Jour 1.", None)


def test_an_old_tab_settles_no_concern_that_it_did_not_show(teacher):
    teacher.drop("Ana.ipynb", copy("A2."))
    seen = teacher.copy("Ana")["seen_concerns"]
    teacher.drop("tard.zip", {"Ana.ipynb": "{", "Bob.ipynb": copy("B.")})
    with pytest.raises(Stale):
        teacher.change("settle", student="Ana", is_settled=True, seen=seen)


def test_a_class_that_is_renamed_while_a_terminal_grades_it_is_not_split_in_two(teacher):
    teacher.grade(copy("Un."), name="Léo.ipynb", class_name="B")

    def rename(done, total):
        if done == total:
            teacher.change("rename_class", name="C")

    with pytest.raises(Refusal, match="pas de classe « B »"):
        grade_class(
            Course(teacher.course), Request(STAGE, "B", teacher.desktop / "Léo.ipynb"), progress=rename
        )
    assert teacher.view("start")["classes"] == ["C"]


def test_a_class_is_renamed_deleted_and_restored_whole(teacher):
    teacher.class_name = teacher.change("new_class", name="2de")["name"]
    teacher.drop("Léo.ipynb", copy("L."))
    teacher.give("Léo", 4)
    teacher.change("new_class", name="Tle")
    with pytest.raises(Refusal, match="déjà une classe « Tle »"):
        teacher.change("rename_class", name="tle")

    teacher.class_name = teacher.change("rename_class", name="2de B")["name"]
    assert teacher.prose("Léo") == ("L.", 4)
    teacher.class_name = teacher.change("undo")["class"]
    assert teacher.view("start")["classes"] == ["2de", "Tle"]

    teacher.change("delete_class")
    assert [teacher.view("start")[key] for key in ("classes", "deleted_classes")] == [["Tle"], ["2de"]]
    teacher.change("new_class", name="2de")
    teacher.class_name = teacher.change("restore_class", name="2de")["name"]
    assert (teacher.class_name, teacher.prose("Léo")) == ("2de (2)", ("L.", 4))


def test_another_stages_worksheet_is_refused_even_with_a_late_copy_in_the_class(teacher):
    names = ["Ana", "Bob", "Eva", "Léo"]
    teacher.drop("Léo.ipynb", copy("L."))
    teacher.drop("notes.csv", worksheet(names))
    before = state(teacher), filled(teacher)
    refused = teacher.drop("autre.csv", worksheet(names, first=201))
    assert refused.has_failed and "le même devoir Moodle" in refused.told[0]
    assert (state(teacher), filled(teacher)) == before

    teacher.stage = NEXT_STAGE
    teacher.drop("Léo.ipynb", copy("L.", NEXT_STAGE))
    assert teacher.drop("notes.csv", worksheet(names)).has_failed


def test_a_renamed_student_whose_copy_came_late_keeps_their_row_in_moodle(teacher):
    teacher.drop("Léo.ipynb", copy("L."))
    teacher.drop("notes.csv", worksheet(["Ana", "Bob", "Eva", "Léo"]))
    teacher.give("Léo", 4)
    teacher.change(
        "student", action="rename", student=teacher.id_of("Léo"), surname="MARTIN", given_name="Léopold"
    )
    assert filled(teacher)["Léo"] == "20"
    assert "Léo_104_".encode() in teacher.download("feedback-moodle.zip")
    assert "[Note de votre enseignant : 6 sur 6.]" in teacher.download("worksheet.csv").decode()


def test_a_scale_never_leaves_a_perfect_answer_short_of_full_marks(teacher):
    with pytest.raises(Refusal, match="2,5 sur 4"):
        change_scale(teacher, 0.5, 2)
    change_scale(teacher, 2, 2)
    assert teacher.prose("Bob") == ("B.", 2)


def test_ticks_keep_their_points_and_ask_for_a_look_once_the_master_loses_their_item(teacher):
    write_master(teacher.course, [*MASTER[:-1], written("pourquoi", 4)], STAGE)
    results = teacher.results()
    assert teacher.prose("Bob") == ("B.", 1) and "à revoir" in results["Bob"]["look"][0]
    teacher.give("Bob", 1)
    assert teacher.results()["Bob"]["look"] == []


def test_a_comment_reaches_the_student_as_it_was_typed(teacher):
    teacher.give("Eva", 1, "2*3*4 et x**2 + y**2, dans __init__.\n**Revoyez** *ceci* \ud83d")
    teacher.results()
    page = teacher.page("Eva")
    assert "2*3*4 et x**2 + y**2, dans <code>__init__</code>.<br />" in page
    assert "<strong>Revoyez</strong> <em>ceci</em> ?" in page
