"""Faulty lines, edits and ticks, as the teacher and each student are shown them."""

import html
import json
import random
import re
import shutil
import zipfile
import zlib

import pytest

from autograder.desk.edits import edits_between
from tests.grading.copies import (
    Copy,
    code,
    grade,
    moodle,
    new_course,
    program,
    read_results,
    solution,
    text,
    write_folder,
)
from tests.grading.courses import query
from tests.grading.faulty_votes import (
    LAST_ON_A_TIE,
    MARKUP,
    RIGHT,
    STAGE,
    TWO_MISTAKES,
    VOTE,
    WRITTEN,
    faulty_class,
)
from tests.grading.teacher import Teacher


def teacher_in(folder):
    teacher = Teacher(folder, is_new=False)
    teacher.stage = STAGE
    return teacher


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    new_course(folder / "course")
    teacher_in(folder).grade(faulty_class(), STAGE)
    return folder


@pytest.fixture
def teacher(graded, tmp_path):
    """A teacher whose class has just been graded."""
    return teacher_in(shutil.copytree(graded, tmp_path / "own"))


def words(page):
    text = re.sub(r"(?s)<style.*?</style>|<[^>]+>", " ", page)
    return " ".join(html.unescape(text).split())


def page_of(teacher, name):
    return teacher.download(f"student/{teacher.id_of(name)}").decode()


def lines_of(row):
    return [(fault["line"], fault["kind"], fault["mistake"]) for fault in row["faults"]]


def drawn(edits):
    """The desk's edits as text, with what changes between brackets."""
    shown = []
    for line in (line for edit in edits for line in edit["lines"]):
        text = "".join(f"[{piece}]" if is_changed else piece for piece, is_changed in line["pieces"])
        shown.append((line["number"], text.strip()))
    return shown


def stored_results(teacher):
    rows = query(teacher.course, "SELECT id, content FROM record_result")
    return {row_id: json.loads(zlib.decompress(content)) for row_id, content in rows}


# results.json


def test_each_faulty_line_is_listed(teacher):
    results = teacher.results()
    assert results["Ada"]["faults"] == [
        {"question": "vote", "line": 5, "kind": "place", "mistake": "stale-record"},
        {"question": "vote", "line": 8, "kind": "condition", "mistake": "last-class"},
    ]
    assert lines_of(results["Dan"]) == [(3, "syntax", ""), (11, "spelling", "")]
    assert [results[name]["faults"] for name in ("Bob", "Eve", "Fred")] == [[], [], []]


def test_a_proposal_is_scaled_and_lasts_while_the_code_waits(teacher):
    proposed = teacher.answer("Eve", VOTE)["proposed"]
    assert 0 < proposed < 5
    results = teacher.grade(faulty_class("Eve"), STAGE, scaling={"out_of": 100})
    assert results["Eve"]["proposed"] == {"vote": 5 * proposed} and results["Ada"]["proposed"] == {}
    teacher.give("Eve", 1, question=VOTE)
    assert teacher.results()["Eve"]["proposed"] == {}


# The desk


def test_the_desk_has_the_lines_and_the_edits(teacher):
    answer = teacher.answer("Dan", VOTE)
    [listing] = answer["texts"]
    assert listing["faults"].keys() == {3, 11} and listing["faults"][3] == "une erreur de syntaxe"
    assert drawn(answer["edits"])[:2] == [(3, "for classe in classes"), (None, "for classe in classes[:]")]
    assert not answer["may_find_faults"]
    right = teacher.answer("Fred", VOTE)
    assert right["texts"] == [{"text": RIGHT, "is_code": True, "faults": {}}] and right["edits"] == []


@pytest.mark.parametrize(
    ("cell", "mended", "expected"),
    [
        ("a\nif x >= y:", "a\nif x > y:", [(2, "if x >[=] y:"), (None, "if x > y:")]),
        ("f(etiqettes)", "f(etiquettes)", [(1, "f(etiqettes)"), (None, "f(etiq[u]ettes)")]),
        ("range(k)", "range(int(k))", [(1, "range(k)"), (None, "range([int(]k)[)]")]),
        ("a\nb\nc", "a\nc", [(2, "[b]")]),
        ("a\n", "import b\na\n", [(None, "[import b]")]),
    ],
)
def test_an_edit_is_shown_down_to_its_characters(cell, mended, expected):
    edits = [{"lines": list(map(vars, edit.lines))} for edit in edits_between(cell, mended)]
    assert drawn(edits) == expected


def test_the_shown_edits_turn_any_cell_into_its_mended_text():
    rng = random.Random(0)
    for _ in range(300):
        cell, mended = ("".join(rng.choices(["a", "ab", " ", "\n", "(", "é"], k=12)) + "z" for _ in range(2))
        lines = cell.split("\n")
        for edit in reversed(edits_between(cell, mended)):
            texts = [(line.number, "".join(text for text, _ in line.pieces)) for line in edit.lines]
            removed = [text for number, text in texts if number]
            span = slice(edit.above, edit.above + len(removed))
            assert lines[span] == removed
            lines[span] = [text for number, text in texts if not number]
        assert "\n".join(lines) == mended


def test_lines_are_those_of_the_tested_cell_among_others(teacher):
    copy = Copy(STAGE).set("vote", "\n" + TWO_MISTAKES).before("vote", code("essai = ['a', 'b']"))
    teacher.grade(moodle({"Gil": copy}, first=200), STAGE)
    other, tested = teacher.answer("Gil", VOTE)["texts"]
    assert other == {"text": "essai = ['a', 'b']", "is_code": True, "faults": {}}
    assert [tested["text"].split("\n")[line - 1].strip() for line in tested["faults"]] == [
        "voix = 0",
        "if voix >= record:",
    ]


def test_a_program_is_shown_once_and_numbered_as_its_student_sees_it(teacher):
    cell = solution(STAGE, "EP07_01").replace("print(", "prnt(", 1)
    files = {"Gil": Copy(STAGE).set("EP07_01", cell), "Hal": {"EP07_01.py": cell.partition("\n")[2]}}
    results = teacher.grade(moodle(files, first=200), STAGE)
    in_file = 1 + program(STAGE, "EP07_01").partition("print(")[0].count("\n")
    for name, line in [("Gil", in_file + 1), ("Hal", in_file)]:
        assert [fault["line"] for fault in results[name]["faults"]] == [line]
        [listing] = teacher.answer(name, "test_EP07_01")["texts"]
        assert "prnt(" in listing["text"].split("\n")[line - 1] and list(listing["faults"]) == [line]


def test_a_program_is_not_looked_for_in_a_text_that_quotes_it(teacher):
    cell = solution(STAGE, "EP07_01").replace("print(", "prnt(", 1)
    copy = Copy(STAGE).set("EP07_01", cell).before("EP07_01", text(f"Mon programme :\n\n\n{cell}"))
    [fault] = teacher.grade(moodle({"Gil": copy}, first=200), STAGE)["Gil"]["faults"]
    assert "prnt(" in cell.split("\n")[fault["line"] - 1]


def test_a_mended_mark_is_overruled_like_any_other(teacher):
    mended = teacher.results()["Dan"]["questions"]["vote"]
    assert 0 < mended < 5 and "Points :" in words(page_of(teacher, "Dan"))
    teacher.give("Dan", 1, question=VOTE)
    page = page_of(teacher, "Dan")
    assert teacher.results()["Dan"]["questions"]["vote"] == 1
    assert "Ligne 3, à revoir" in words(page) and "Points :" not in words(page)
    teacher.give("Dan", 5, question=VOTE)
    assert "Ligne 3, à revoir" not in words(page_of(teacher, "Dan"))
    teacher.change("undo")
    teacher.change("undo")
    assert teacher.results()["Dan"]["questions"]["vote"] == mended


# Finding the lines on request


def test_a_search_adds_the_lines_and_changes_nothing_else(teacher):
    teacher.give("Bob", 4, "Presque.", question=VOTE)
    teacher.give("Ada", 1, question=VOTE)
    teacher.change("undo")
    before, history = teacher.results(), teacher.history()
    versions, card = query(teacher.course, "SELECT * FROM record_version"), teacher.answer("Bob", VOTE)
    assert card["may_find_faults"] and card["edits"] == []

    assert not teacher.find_faults("Bob").has_failed
    after, found = teacher.results(), teacher.answer("Bob", VOTE)
    assert lines_of(after["Bob"]) == [(8, "condition", "last-class")]
    assert after | {"Bob": after["Bob"] | {"faults": []}} == before
    assert drawn(found["edits"]) == [(8, "if voix >[=] record:"), (None, "if voix > record:")]
    assert not found["may_find_faults"] and (found["seen"], found["given"]) == (card["seen"], card["given"])
    assert "Ligne 8, à revoir : une condition" in words(teacher.page("Bob"))
    assert teacher.history() == history and query(teacher.course, "SELECT * FROM record_version") == versions

    teacher.change("redo")
    assert teacher.results()["Ada"]["questions"]["vote"] == 1
    for _ in history:
        teacher.change("undo")
    assert teacher.names() == []


def test_a_search_moves_no_mark_even_if_the_tests_have_changed(teacher):
    master = teacher.course / "source" / STAGE / f"{STAGE}.ipynb"
    notebook = json.loads(master.read_bytes())
    [cell] = [
        each for each in notebook["cells"] if each["metadata"].get("nbgrader", {}).get("grade_id") == VOTE
    ]
    cell["source"] = "assert " + "".join(cell["source"]).split("\n")[-1]
    master.write_text(json.dumps(notebook))
    before = teacher.results()["Bob"]["questions"]
    teacher.find_faults("Bob")
    assert teacher.results()["Bob"]["questions"] == before != teacher.regrade()["Bob"]["questions"]


def test_a_search_tells_of_files_that_are_lost(teacher):
    shutil.rmtree(teacher.course / "versions")
    search = teacher.find_faults("Bob")
    assert search.has_failed and "Bob" in search.told[0]
    assert teacher.answer("Bob", VOTE)["may_find_faults"]


def test_the_command_finds_the_lines_of_the_whole_class_for_good(teacher):
    before, history = teacher.results(), teacher.history()
    done = grade(teacher.course, STAGE, "--find-faults")
    assert done.returncode == 0, done.stderr
    after = read_results(teacher.out)
    assert lines_of(after["Bob"]) == [(8, "condition", "last-class")]
    assert after | {"Bob": after["Bob"] | {"faults": []}} == before and teacher.history() == history
    assert teacher.regrade() == after


def test_the_command_finds_the_lines_of_a_lone_exercise(tmp_path):
    cases = [f"case=c{n}\ninput={n} {n * n % 7}\noutput={max(n, n * n % 7) - 1}\n" for n in range(1, 12)]
    faulty = (
        "a, b = map(int, input().split())\nif a < b:\n    best = a\nelse:\n    best = b\nprint(best - 1)\n"
    )
    write_folder(tmp_path, {"max.cases": "\n".join(cases), "copies/Ada.py": faulty})
    done = grade(tmp_path, "--cases", "max.cases", "copies", "--out", "out")
    assert done.returncode == 0, done.stderr
    before = read_results(tmp_path / "out")["Ada"]
    done = grade(tmp_path, "--cases", "max.cases", "copies", "--out", "out", "--find-faults")
    assert done.returncode == 0, done.stderr
    after = read_results(tmp_path / "out")["Ada"]
    assert (after["score"], after["proposed"]) == (before["score"], before["proposed"])
    [fault] = after["faults"]
    assert fault["kind"] == "condition"
    assert f"if a < b: Ligne {fault['line']}, à revoir" in words(
        (tmp_path / "out/feedback/Ada.html").read_text()
    )


def test_found_lines_do_not_pass_to_the_next_version(teacher):
    teacher.find_faults("Bob")
    later = Copy(STAGE).set("vote", "# Je refais.\n" + LAST_ON_A_TIE)
    assert teacher.grade(later, STAGE, "devoir.ipynb", student="Bob")["Bob"]["faults"] == []
    teacher.find_faults("Bob")
    assert lines_of(teacher.results()["Bob"]) == [(9, "condition", "last-class")]


# The class report


def test_students_are_grouped_by_fault(teacher):
    results = teacher.results()
    assert results["Ada"]["mistakes"] == ["last-class", "stale-record"]
    assert results["Bob"]["mistakes"] == ["last-class"]
    assert results["Cleo"]["mistakes"] == ["fault:syntax"]
    assert results["Dan"]["mistakes"] == ["fault:spelling", "fault:syntax"]
    report = (teacher.out / "report.html").read_text("utf-8")
    to_teach = words(report.partition('id="to-teach"')[2].partition("</section>")[0])
    assert "Égaler le record suffit-il pour prendre la tête ? 2 élèves : Ada , Bob" in to_teach
    example = re.escape(f"if etiquette == classe # {MARKUP}")
    assert re.search(rf"erreur de syntaxe .*? Par exemple : {example} 2 élèves : Cleo , Dan", to_teach)
    assert MARKUP not in report


def test_a_fault_counts_as_its_listed_mistake_behind_a_wrong_callee(teacher):
    vote = TWO_MISTAKES.replace("    # Je compte les voix.", "    element_majoritaire(etiquettes)")
    copy = (
        Copy(STAGE)
        .set("vote", vote)
        .set("element_majoritaire", "def element_majoritaire(v):\n    return v[0]")
    )
    mistakes = teacher.grade(moodle({"Gil": copy}, first=200), STAGE)["Gil"]["mistakes"]
    assert {"last-class", "stale-record"} <= set(mistakes)


def test_a_heading_and_its_hint_are_true_of_all_the_students_under_them(teacher):
    votes = {
        "Gil": "def vote(etiquettes, classes):\n    return etiquettes[99]",
        "Hal": "def vote(etiquettes, classes):\n\n\n    return classes[99]",
        "Ida": "def vote(etiquettes, classes):\n    print(10**7 * 'a')\n    return classes[0]",
        "Jo": "def vote(etiquettes, classes):\n    return 'ours'",
    }
    copies = {name: Copy(STAGE).set("vote", vote) for name, vote in votes.items()}
    teacher.grade(moodle(copies, first=200), STAGE)
    report = (teacher.out / "report.html").read_text("utf-8")
    to_teach = words(report.partition('id="to-teach"')[2].partition("</section>")[0])
    for heading, students in [
        ("Le code qui s'arrête sur une erreur", r"Erreur : IndexError\. 2 élèves : Gil , Hal"),
        ("Le code qui dépasse une limite", "1 élève : Ida"),
        ("Les erreurs qui ne sont pas propres", "1 élève : Jo"),
    ]:
        assert re.search(rf"{heading}(?:(?!élève).)*{students}", to_teach)


# The student's page


@pytest.mark.parametrize(
    ("language", "label"),
    [
        ("fr", "Ligne 6, à revoir : une erreur de syntaxe"),
        ("en", "Line 6, to check: a syntax error"),
        ("pt", "Linha 6, a rever: um erro de sintaxe"),
    ],
)
def test_a_student_sees_their_own_answers_as_text(teacher, monkeypatch, language, label):
    monkeypatch.setenv("AUTOGRADER_LANG", language)
    page = page_of(teacher, "Cleo")
    assert f"if etiquette == classe # {MARKUP} {label}" in words(page)
    assert f"Cleo pense que 2**3 {MARKUP}" in words(page) and MARKUP not in page


def test_no_edit_reaches_a_student(teacher):
    teacher.find_faults("Bob")
    teacher.results()
    with zipfile.ZipFile(teacher.out / "feedback-moodle.zip") as archive:
        in_moodle = {name: archive.read(name) for name in archive.namelist()}
    sent = teacher.files("autograded", "submitted", f"results/{STAGE}/feedback") | in_moodle
    for name, mended_line in [("Bob", "voix > record"), ("Dan", "return elue"), ("Dan", "in classes:")]:
        own = [html.unescape(content.decode()) for path, content in sent.items() if name in str(path)]
        assert len(own) >= 4 and not any(mended_line in text for text in own)


def test_a_page_quotes_only_the_items_that_its_student_has_earned(teacher):
    assert "acquis" not in words(page_of(teacher, "Ada"))
    teacher.give("Ada", items={"nombreux": True, "feu_sur_5": True}, question=WRITTEN)
    shown = words(page_of(teacher, "Ada"))
    assert (
        "✘ non acquis Critère nº 1 du barème 0 / 0,5 ✔ acquis Les Feu sont les plus nombreux. 0,5 / 0,5 "
        "✘ non acquis Critère nº 3 du barème 0 / 0,5 ✔ acquis Réponse courte type_k1 0,25 / 0,25 "
        "✘ non acquis Réponse courte type_k5 0 / 0,25 ✔ acquis Réponse courte feu_sur_5 0,5 / 0,5"
    ) in shown
    assert not re.search("isolé|au plus 9|qui domine", shown)

    teacher.give("Ada", 2, question=WRITTEN)
    assert "acquis" not in words(page_of(teacher, "Ada"))


def test_an_item_that_takes_points_off_shows_only_where_it_is_ticked(teacher):
    items = teacher.view("question", question=WRITTEN)["question"]["items"]
    before, reproach = {item["id"]: item["points"] for item in items}, {"text": MARKUP, "points": -0.25}
    teacher.change("scale", question=WRITTEN, before=before, items=[*items, {"id": "", **reproach}])
    items = teacher.view("question", question=WRITTEN)["question"]["items"]
    [added] = [item["id"] for item in items if item["is_added"]]
    teacher.give("Ada", items={"nombreux": True, added: True}, question=WRITTEN)
    teacher.give("Bob", items={"nombreux": True}, question=WRITTEN)
    page = page_of(teacher, "Ada")
    assert f"✘ retiré {MARKUP} -0,25" in words(page).replace("−", "-") and MARKUP not in page
    assert "retiré" not in words(page_of(teacher, "Bob"))


# The record


def test_results_stored_with_no_faults_still_open(teacher):
    before = teacher.results()
    for row_id, result in stored_results(teacher).items():
        for mark in result["marks"]:
            del mark["mended"]
            for name in ("faults", "code", "may_find_faults") if mark["report"] else ():
                del mark["report"][name]
        content = zlib.compress(json.dumps(result).encode())
        query(teacher.course, "UPDATE record_result SET content = ? WHERE id = ?", content, row_id)
    after = teacher.results()
    assert [(row["score"], row["faults"]) for row in after.values()] == [
        (row["score"], []) for row in before.values()
    ]
    answer = teacher.answer("Ada", VOTE)
    assert answer["texts"] == [{"text": TWO_MISTAKES, "is_code": True, "faults": {}}]
    assert answer["edits"] == [] and not answer["may_find_faults"]
    assert "Je compte les voix" not in teacher.page("Ada") and "Piste" in teacher.page("Ada")


def test_only_a_wrong_answer_is_stored_again_and_a_search_adds_little(teacher):
    before = stored_results(teacher)
    marks = [mark for result in before.values() for mark in result["marks"]]
    assert sum(bool(mark["report"] and mark["report"]["code"]) for mark in marks) == 5
    assert sum(bool(mark["mended"]) for mark in marks) == 3
    teacher.find_faults("Ada", "Bob", "Fred")
    teacher.find_faults("Bob")
    [added] = [content for row_id, content in stored_results(teacher).items() if row_id not in before]
    assert len(json.dumps(added)) < 2 * len(LAST_ON_A_TIE)
