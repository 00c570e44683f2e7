"""Handing in, closing times, a test's variants, and the feedback that comes back."""

import json
import time

import pytest

from autograder.classroom.filing import Filer
from autograder.classroom.openings import GRACE_SECONDS
from autograder.course import Course
from autograder.desk.requests import Stale
from autograder.grade.grading import grade_class
from autograder.grade.request import Request
from autograder.model import Refusal
from tests.classroom.link import CLASS, eventually
from tests.classroom.work import HOMEWORK, LESSON, SKIPS_THE_FIRST, TEST, homework
from tests.subjects.copies import answered


def test_each_hand_in_is_a_version_and_the_last_counts(link):
    zoe = link.signed_in("Zoé")
    assert "rien écrit" in zoe.hand_in("sommes").json["sentence"]
    right, wrong = homework(zoe), homework(zoe, somme=SKIPS_THE_FIRST)
    receipts = []
    for work in (right, wrong, wrong, right):
        zoe.save(HOMEWORK, work)
        receipts.append(zoe.hand_in("sommes").json["receipt"])
    assert receipts[0] == receipts[3] != receipts[1] == receipts[2]
    copy = link.copy("sommes", "Zoé")
    assert (len(copy["versions"]), copy["score"], copy["look"]) == (2, 6, [])
    assert link.row("sommes", "Zoé")["hand_in"]["receipt"] == receipts[0]
    eventually((link.course / "classes" / CLASS / "results/sommes/marks.xlsx").exists)

    # The teacher's Ctrl+Z passes over the copies that came after their last action.
    link.do("student", action="add", surname="GRAND", given_name="Tom")
    zoe.save(HOMEWORK, wrong)
    zoe.hand_in("sommes")
    score = link.copy("sommes", "Zoé")["score"]
    assert "GRAND" in link.do("undo")["text"]
    assert link.copy("sommes", "Zoé")["score"] == score < 6
    zoe.save(HOMEWORK, right)
    zoe.hand_in("sommes")
    assert link.copy("sommes", "Zoé")["score"] == 6 and "GRAND" in link.do("redo")["text"]


def test_a_copy_has_the_students_own_module(link):
    zoe = link.signed_in("Zoé")
    zoe.save(
        HOMEWORK,
        homework(zoe, somme="from calculs import ajouter\ndef somme(notes):\n    return ajouter(notes)"),
    )
    zoe.save("calculs.py", "from outils.sommes import ajouter\n")
    zoe.save(
        "outils/sommes.py", "def ajouter(notes):\n    return sum(notes, int(open('./mon zéro.txt').read()))\n"
    )
    zoe.save("mon zéro.txt", "0")
    zoe.save("journal.txt", "rien à voir")
    zoe.hand_in("sommes")
    copy = link.copy("sommes", "Zoé")
    assert set(copy["versions"][0]["label"].split(", ")) == {
        HOMEWORK,
        "calculs.py",
        "sommes.py",
        "mon zéro.txt",
    }


def test_a_module_that_changes_after_the_closing_changes_no_mark(link):
    zoe = link.signed_in("Zoé")
    zoe.save(
        HOMEWORK,
        homework(zoe, somme="from calculs import ajouter\ndef somme(notes):\n    return ajouter(notes)"),
    )
    zoe.save("calculs.py", "def ajouter(notes):\n    return sum(notes)\n")
    link.close("sommes")
    eventually(lambda: link.stage("sommes")["handed_in"])
    assert link.copy("sommes", "Zoé")["score"] == 6
    assert zoe.save("calculs.py", "# for the next stage").status == 200
    link.kill()
    Filer(link.store).catch_up(link.desk.gradebook(CLASS))
    assert len(link.copy("sommes", "Zoé")["versions"]) == 1


def test_a_collected_start_does_not_replace_a_file_that_the_teacher_dropped(link, tmp_path):
    zoe = link.signed_in("Zoé")
    zoe.save(HOMEWORK, homework(zoe, somme=SKIPS_THE_FIRST))
    (tmp_path / HOMEWORK).write_text(homework(zoe))
    grade_class(link.desk.course, Request("sommes", CLASS, tmp_path / HOMEWORK, student="ARNAUD Zoé"))
    link.close("sommes")
    eventually(lambda: link.stage("sommes")["handed_in"])
    copy = link.copy("sommes", "Zoé")
    assert (copy["score"], len(copy["versions"])) == (6, 2) and "ramassée par le lien" in copy["look"][0]


def test_work_that_waited_on_another_computer_does_not_replace_later_work(link):
    monday, tuesday = link.signed_in("Zoé"), link.signed_in("Zoé")
    start, finished = homework(monday, somme=SKIPS_THE_FIRST), homework(monday)
    tuesday.save(HOMEWORK, finished)
    link.close("sommes")
    assert monday.save(HOMEWORK, start).status == 423 and link.row("sommes", "Zoé")["late"]["is_stale"]
    link.change("open_stage", "sommes")
    beside = eventually(lambda: [path for path in monday.state["files"] if path != HOMEWORK])
    assert [monday.get(f"/link/work/{path}").text for path in (HOMEWORK, *beside)] == [finished, start]
    link.close("sommes")
    assert monday.get(f"/link/work/{beside[0]}").status == 423 and beside[0] in monday.state["withheld"]


def test_a_stage_is_hidden_for_a_test_and_shown_again_still_closed(with_a_lesson, link):
    zoe = link.signed_in("Zoé")
    zoe.save(HOMEWORK, homework(zoe))
    zoe.save(LESSON, zoe.get(f"/files/{LESSON}").body)
    link.close("sommes")
    eventually(lambda: link.stage("sommes")["handed_in"] and link.copy("sommes", "Zoé"))
    link.change("release_stage", "sommes", is_released=True)
    paths = [f"/files/{LESSON}", f"/link/work/{LESSON}", "/link/answers/sommes", f"/files/{HOMEWORK}"]
    for change, statuses in [("hide_stage", [404, 423, 404, 404]), ("show_stage", [200, 200, 200, 404])]:
        link.change(change, "sommes")
        assert [zoe.get(path).status for path in paths] == statuses


def test_the_closing_collects_and_asks_about_what_changed_or_came_late(link):
    zoe, yann, wanda, vic = map(link.signed_in, ("Zoé", "Yann", "Wanda", "Vic"))
    right, wrong = homework(zoe), homework(zoe, somme=SKIPS_THE_FIRST)
    for student in (zoe, yann, wanda, vic):
        student.save(HOMEWORK, wrong)
    yann.hand_in("sommes")
    yann.save(HOMEWORK, right)
    link.change("close_stage", "sommes")
    assert zoe.save(HOMEWORK, right).status == 200, "her last keystrokes were on their way"
    with pytest.raises(Refusal, match="15 secondes"):
        link.change("release_stage", "sommes", is_released=True)
    link.let_pass("sommes", GRACE_SECONDS)
    for student in (wanda, vic):
        late = student.save(HOMEWORK, right)
        assert (late.status, late.json["is_kept_apart"]) == (423, True)
    eventually(
        lambda: link.row("sommes", "Yann")["hand_in"]["is_current"] and link.stage("sommes")["handed_in"] == 4
    )

    assert (link.copy("sommes", "Zoé")["score"], link.copy("sommes", "Zoé")["look"]) == (6, [])
    changed = link.copy("sommes", "Yann")
    assert (changed["score"], len(changed["versions"])) == (6, 2) and "après avoir été rendu" in changed[
        "look"
    ][0]
    assert (
        link.copy("sommes", "Wanda")["score"] < 6 and link.see("before_release", stage="sommes")["late"] == 2
    )
    asked = {"stage": "sommes", "student": link.student("Wanda")["id"]}
    [[before, after]] = link.see("late_work", **asked)["changes"]
    assert before == SKIPS_THE_FIRST and "in notes:" in after
    link.do("judge_late", **asked, is_accepted=True, came_at=link.row("sommes", "Wanda")["late"]["time"])
    assert link.copy("sommes", "Wanda")["score"] == 6

    link.change("reopen_stage", "sommes", minutes={link.student("Vic")["id"]: "10"})
    eventually(lambda: vic.get(f"/link/work/{HOMEWORK}").text == right)
    assert zoe.get(f"/link/work/{HOMEWORK}").status == 423


def test_what_closes_while_the_link_is_off_is_collected_too(link):
    zoe = link.signed_in("Zoé")
    zoe.save(HOMEWORK, homework(zoe))
    link.kill()
    link.close("sommes")
    Filer(link.store).catch_up(link.desk.gradebook(CLASS))
    assert link.copy("sommes", "Zoé")["score"] == 6


def test_a_test_from_its_opening_to_its_model_answers(link):
    zoe, yann, absent = map(link.signed_in, ("Zoé", "Yann", "Wanda"))
    assert zoe.get(f"/files/{TEST}").status == 404 and "interro" not in zoe.get("/course.json").text
    extra = {link.student("Yann")["id"]: "20 min", link.student("Zoé")["id"]: ""}
    link.change("open_stage", "interro", closes_at=time.time() + 3600, minutes=extra)
    subjects = {student: student.get(f"/files/{TEST}").text for student in (zoe, yann)}
    [packed] = [cell for cell in json.loads(subjects[zoe])["cells"] if "use_subject" in cell["source"]]
    assert packed["metadata"]["jupyter"]["source_hidden"]
    assert "ARNAUD Zoé" in subjects[zoe] and "BLANC Yann" in subjects[yann]
    closings = [student.state["stages"]["interro"]["closes_at"] for student in (zoe, yann)]
    assert closings[1] - closings[0] == pytest.approx(1200)

    link.do("hand_out", stage="interro", is_make_up=False, shows="nothing")
    eventually(lambda: 'use_subject(\\"nothing' in zoe.get(f"/files/{TEST}").text)

    test = Course(link.course).assignment("interro")
    given = link.see("subjects", stage="interro")["students"]
    variants = {zoe: test.in_variant(given[0]["first"]), yann: test.in_variant(given[1]["first"])}
    assert variants[zoe] != variants[yann]
    zoe.save(TEST, answered(subjects[zoe], variants[zoe]))
    eventually(lambda: link.row("interro", "Zoé")["cells"].get("test_admis") == {"state": "green"})
    link.let_pass("interro", 3600 + GRACE_SECONDS)
    assert zoe.get(f"/files/{TEST}").status == 404
    assert (
        yann.save(TEST, answered(subjects[yann], variants[yann])).status
        == yann.hand_in("interro").status
        == 200
    )
    with pytest.raises(Refusal, match="encore"):
        link.change("release_stage", "interro", is_released=True)

    link.close("interro")
    eventually(lambda: link.stage("interro")["handed_in"] == 2)
    assert [link.copy("interro", name)["look"] for name in ("Zoé", "Yann")] == [[], []]
    assert zoe.get("/link/answers/interro").status == 404
    link.change("release_stage", "interro", is_released=True)
    for student, variant in variants.items():
        assert (
            f"Le total vaut {sum(variant.varying_values['NOTES'])}"
            in student.get("/link/answers/interro").text
        )
    assert "ARNAUD Zoé" in zoe.get("/link/feedback/interro").text
    assert absent.get("/link/answers/interro").status == 404

    link.change("reopen_stage", "interro", minutes={link.student("Wanda")["id"]: 55})
    assert json.loads(absent.get(f"/files/{TEST}").body)["cells"]
    assert zoe.get("/link/answers/interro").status == zoe.get(f"/files/{TEST}").status == 404


def test_mistakes_at_the_desk_change_nothing(closed_link):
    link, zoe = closed_link, closed_link.student("Zoé")["id"]
    hidden = link.stage("sommes")["opening"]
    for asked, cause in [
        ({"closes_at": time.time() - 60}, "déjà passée"),
        ({"minutes": {zoe: "20"}}, "heure de fermeture"),
        ({"closes_at": time.time() + 60, "minutes": {zoe: "vingt"}}, "nombre de minutes"),
    ]:
        with pytest.raises(Refusal, match=cause):
            link.change("open_stage", "sommes", **asked)
    assert link.stage("sommes")["opening"] == hidden
    link.change("open_stage", "sommes")
    # A second tab still shows it hidden.
    with pytest.raises(Stale):
        link.do("hide_stage", stage="sommes", before=hidden)
