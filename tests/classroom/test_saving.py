"""Saved work: two computers, a server that is killed, and what the teacher can get back."""

import contextlib
import io
import threading
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.classroom import saved_work
from autograder.classroom.store import Store
from autograder.cli import main
from autograder.desk.files import read_file
from autograder.gradebook.classroom import Classroom
from autograder.model import Refusal
from tests.classroom.link import CLASS, eventually
from tests.classroom.work import HOMEWORK, homework


def test_a_computer_that_is_behind_cannot_write_over_another(link):
    here, there = link.signed_in("Zoé"), link.signed_in("Zoé")
    first = here.save("données/é 100%.csv", "1").json["revision"]
    assert (
        there.save("données/é 100%.csv", "2").status == there.save("données/é 100%.csv", None).status == 409
    )
    # The answer to her save was lost, so her page sends it again.
    here.revisions.clear()
    assert here.save("données/é 100%.csv", "1").json["revision"] == first
    assert here.save("données/é 100%.csv", None).status == 200
    assert there.state["files"]["données/é 100%.csv"]["is_removed"]
    content, name = read_file(link.desk, CLASS, "sommes", f"link/work/{link.student('Zoé')['id']}")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert name == "ARNAUD Zoé.zip" and list(map(archive.read, archive.namelist())) == [b"1"]


def test_what_was_acknowledged_survives_a_kill(link):
    students = [link.signed_in(name) for name in ("Zoé", "Yann", "Wanda")]
    work = homework(students[0])
    students[0].save(HOMEWORK, work)
    acknowledged = dict.fromkeys(students, 0)

    def keep_saving(student):
        with contextlib.suppress(Exception):
            while student.save("count.txt", str(acknowledged[student] + 1)).status == 200:
                acknowledged[student] += 1

    threads = [threading.Thread(target=keep_saving, args=[student]) for student in students]
    for thread in threads:
        thread.start()
    eventually(lambda: min(acknowledged.values()) > 3)
    receipt = students[0].hand_in("sommes").json["receipt"]
    link.kill()
    for thread in threads:
        thread.join()
    link.start()
    for student, count in acknowledged.items():
        assert int(student.get("/link/work/count.txt").text) in (count, count + 1)
    assert students[0].state["stages"]["sommes"]["hand_in"]["receipt"] == receipt
    assert link.copy("sommes", "Zoé")["score"] == 6


def test_one_server_for_a_class_which_keeps_its_name_meanwhile(link, monkeypatch, capsys):
    monkeypatch.chdir(link.course)
    assert main(["serve", "--class", CLASS]) == 2 and "déjà ouvert" in capsys.readouterr().err
    assert main(["serve", "--class", "2B"]) == 2 and "Classes: 1G3" in capsys.readouterr().err
    code = link.student("Zoé")["code"]
    with pytest.raises(Refusal, match="Fermez d'abord"):
        link.do("rename_class", name="1G4")
    link.do("stop_link")
    assert link.process.wait(60) == 0
    link.do("rename_class", name="1G4")
    assert link.see("link", **{"class": "1G4"})["students"][0]["code"] == code


STEPS = st.tuples(st.integers(0, 1), st.sampled_from(["a", "b"]), st.none() | st.binary(max_size=2))


@given(st.lists(STEPS, max_size=12))
@settings(max_examples=40, derandomize=True, deadline=None)
def test_a_save_is_kept_or_refused_and_replaces_only_what_its_computer_had_seen(tmp_path_factory, steps):
    store = Store(Classroom(tmp_path_factory.mktemp("class")))
    seen, held = {}, {}
    with store.writing() as database:
        for computer, path, content in steps:
            revision, known = seen.get((computer, path), (0, None))
            try:
                seen[computer, path] = saved_work.save(database, "zoe", path, content, revision), content
                assert held.get(path) in (known, content)
                held[path] = content
            except saved_work.Conflict:
                seen[computer, path] = saved_work.listing(database, "zoe")[path].revision, held[path]
            assert saved_work.content_of(database, "zoe", path) == held.get(path)
