"""The JSON of casos/: today's format keeps the grader's sentences as messages, and older ones still open.

format2.zip is the sample course in English, as release cd95c32 built it. Its hidden-keys.json has the keys of
the hidden cases that this release drew from the seed "seed". Never make it again with a newer release.
"""

import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from autograder.authoring.generated import is_hand_written
from autograder.authoring.hidden import hidden_casebook
from autograder.casebook import case_key, read_casebook
from autograder.course import Course
from autograder.messages import Message, from_data, speaking, to_data, use_language
from autograder.model import CannotGrade
from tests.authoring.courses import report_on, run, write_course
from tests.english_course import foreign, succeeding

FILES = ("count.json", "spread.cases")


@pytest.fixture(scope="module")
def format_2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format2")
    with zipfile.ZipFile(Path(__file__).with_name("format2.zip")) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def rebuilt(format_2, tmp_path_factory):
    folder = shutil.copytree(format_2, tmp_path_factory.mktemp("rebuilt") / "course")
    succeeding(folder, "build")
    return folder


def sentences(casebook):
    traits = [trait for note in casebook.guide.notes for trait in note.traits]
    return [*(case.name for case in casebook.cases), *traits]


@pytest.mark.parametrize("name", FILES)
def test_format_2_opens_whole_in_the_language_of_its_build(format_2, name):
    path = format_2 / "casos" / name
    stored = json.loads(path.with_suffix(".json").read_bytes())
    casebook = read_casebook(path)
    assert stored["format"] == 2 and casebook.points == 4 and not is_hand_written(path)
    assert [case.name for case in casebook.cases] == [case["name"] for case in stored["cases"]]
    assert [list(note.traits) for note in casebook.guide.notes] == [
        case["note"].get("traits", []) for case in stored["cases"]
    ]


@pytest.mark.parametrize("name", FILES)
def test_a_rebuild_changes_no_case_and_no_title(format_2, rebuilt, name):
    use_language("en")
    before, after = (read_casebook(folder / "casos" / name) for folder in (format_2, rebuilt))
    assert json.loads((rebuilt / "casos" / name).with_suffix(".json").read_bytes())["format"] == 3
    assert (before.cases, before.guide) == (after.cases, replace(after.guide, stub=""))
    assert "raise NotImplementedError" in after.guide.stub or "..." in after.guide.stub


@pytest.mark.parametrize("name", FILES)
def test_a_seed_draws_the_hidden_cases_that_the_last_release_drew(rebuilt, tmp_path, name):
    hidden = hidden_casebook(Course(rebuilt), read_casebook(rebuilt / "casos" / name), "seed", tmp_path)
    assert list(map(case_key, hidden.cases)) == json.loads((rebuilt / "hidden-keys.json").read_bytes())[name]


@pytest.mark.parametrize("name", FILES)
def test_default_titles_and_traits_can_be_stored_and_said_in_any_language(rebuilt, name):
    in_french = sentences(read_casebook(rebuilt / "casos" / name))
    assert all(isinstance(sentence, Message) for sentence in in_french)
    stored = json.dumps(to_data(in_french))
    with speaking("pt"):
        in_portuguese = sentences(read_casebook(rebuilt / "casos" / name))
        assert from_data(json.loads(stored)) == in_portuguese
    assert any(sentence.endswith(" (2)") for sentence in in_portuguese)
    # These two are the parameters of the teacher's function.
    assert set(foreign("\n".join(in_portuguese), "pt")) <= {"target", "values"}


def test_a_title_edited_in_the_cases_file_stays_as_typed_through_builds(rebuilt, tmp_path, in_this_process):
    course = shutil.copytree(rebuilt, tmp_path / "course")
    path = course / "casos/spread.cases"
    generated = [case.name for case in read_casebook(path).cases]
    path.write_text("case=a small example, mine\n" + path.read_text("utf-8").partition("\n")[2], "utf-8")
    for _ in range(2):
        first, *others = (case.name for case in read_casebook(path).cases)
        assert type(first) is str and first == "a small example, mine"
        assert to_data(others) == to_data(generated[1:])
        assert run(course, "build", "spread", "--lang", "pt") == 0


def test_a_ban_with_the_graders_reason_follows_the_language(tmp_path, in_this_process):
    bans = 'forbidden={"max": True, LOOPS: True, "min": "Pas de min."}'
    options = f"default_cases=False, samples=[Sample('un petit exemple')] * 2, {bans}"
    write_course(tmp_path, "f", "def f(x):\n    return abs(x)", "rng.randint(-9, 9),", options)
    assert run(tmp_path, "build") == 0
    use_language("en")
    casebook = read_casebook(tmp_path / "casos/f.json")
    assert list(casebook.forbidden.values()) == [
        "Write this yourself, without max.",
        "Write it without a Python loop.",
        "Pas de min.",
    ]
    assert {"un petit exemple", "un petit exemple (2)"} <= {case.name for case in casebook.cases}
    assert "Write this yourself, without max." in str(report_on(tmp_path, "def f(x):\n    return max(x, -x)"))


@pytest.mark.parametrize(
    "title", [{"$message": "case.small"}, {"$message": "case.small", "values": [1]}, 3, {"values": {}}]
)
def test_a_damaged_title_is_refused_with_its_file(rebuilt, tmp_path, title):
    data = json.loads((rebuilt / "casos/spread.json").read_bytes())
    data["cases"][0]["name"] = title
    (tmp_path / "spread.json").write_text(json.dumps(data))
    with pytest.raises(CannotGrade, match=r"spread\.json"):
        read_casebook(Path(shutil.copy(rebuilt / "casos/spread.cases", tmp_path)))
