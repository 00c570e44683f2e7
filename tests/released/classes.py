"""Unpack a stored class, and put what the desk shows of it in the form of its expected values."""

import csv
import io
import json
import re
import zipfile
from pathlib import Path

from tests.grading.copies import new_course
from tests.grading.teacher import Teacher

HERE = Path(__file__).parent
ON_THE_REAL_COURSE = ("teacher.zip", "cd95c32/vote.zip", "cd95c32/upgraded.zip")
ANSWER_FIELDS = ("pictures", "notes", "automatic", "proposed", "ticked", "given", "asides")


def unpacked(name, folder):
    with zipfile.ZipFile(HERE / name) as archive:
        archive.extractall(folder)
    return folder


def teacher_of(name, folder, class_name=""):
    """A teacher who has just installed today's release over the course that this zip holds."""
    course = folder / "course"
    unpacked(name, new_course(course) if name in ON_THE_REAL_COURSE else course)
    teacher = Teacher(folder, is_new=False)
    teacher.class_name = class_name
    return teacher


def expected_states(name, class_name=""):
    """What cd95c32 showed of a class, as it was stored and after each undo."""
    file = HERE / "teacher.json" if name == "teacher.zip" else zipfile.Path(HERE / name, "expected.json")
    return [_comparable(state) for state in json.loads(file.read_bytes())[class_name]]


def shown(teacher):
    """What the desk and the results show of the teacher's class, by stage and student."""
    term = teacher.view("term")
    standing = [entry["text"] for entry in teacher.history() if not entry["is_undone"]]
    state = {
        "students": {student["id"]: student["name"] for student in term["students"]},
        "removed": {student["id"]: student["name"] for student in term["removed"]},
        "last_change": standing[-1] if standing else None,
        "stages": {},
    }
    open_stage = teacher.stage
    for stage in term["stages"]:
        teacher.stage = stage["id"]
        state["scaling"] = teacher.view("downloads")["scaling"]
        state["stages"][teacher.stage] = _shown_stage(teacher)
    teacher.stage = open_stage
    return _comparable(json.loads(json.dumps(state)))


def _shown_stage(teacher):
    results = json.loads((teacher.out / "results.json").read_bytes())["students"]
    stage = {"results": results, "copies": {}, "scales": {}}
    for row in results:
        copy, questions = teacher.view("copy", student=row["id"]), {}
        for card in copy["cards"]:
            question, answer = card["question"], card["answer"]
            questions[question["id"]] = {
                "texts": [part["text"] for part in answer["texts"]],
                "has_report": bool(answer["report_html"]),
                **{field: answer[field] for field in ANSWER_FIELDS},
            }
            if question["items"]:
                stage["scales"][question["id"]] = {item["id"]: item["points"] for item in question["items"]}
        stage["copies"][row["id"]] = {**copy, "questions": questions}
    if (teacher.out / "worksheet.csv").exists():
        _, *rows = csv.reader(io.StringIO((teacher.out / "worksheet.csv").read_text("utf-8-sig")))
        stage["worksheet"] = {row[0]: row[3] for row in rows}
    if (teacher.out / "feedback-moodle.zip").exists():
        with zipfile.ZipFile(teacher.out / "feedback-moodle.zip") as archive:
            stage["moodle_archive"] = sorted(archive.namelist())
    return stage


def _comparable(state):
    """A state as one flat mapping. Sentences that today's release words anew are only counted."""
    flat = {"removed": state["removed"], "scaling": state["scaling"]}
    # The list of the whole class now gives a rank to students of the very same name.
    flat["students"] = {key: re.sub(r" \(\d\)$", "", name) for key, name in state["students"].items()}
    flat["last_change"] = " ".join((state["last_change"] or "").split())
    for name, stage in state["stages"].items():
        for key in ("scales", "worksheet", "moodle_archive"):
            flat[name, key] = stage.get(key)
        for row in stage["results"]:
            copy, place = stage["copies"][row["id"]], (name, row["student"])
            for key in ("id", "status", "score", "max_score", "waiting", "mistakes", "questions"):
                flat[*place, key] = row[key]
            flat[*place, "looks"] = len(row["look"])
            flat[*place, "penalty"] = copy["penalty"]
            flat[*place, "is_settled"] = copy["is_settled"]
            # Release cd95c32 listed only the versions that have files.
            flat[*place, "versions"] = [
                version["counts"] for version in copy["versions"] if version.get("has_files", True)
            ]
            for question, answer in copy["questions"].items():
                flat |= {(*place, question, key): value for key, value in answer.items()}
    return flat


def differences(found, expected):
    """Each value that differs between two states, as (found, expected)."""
    keys = [key for key in {**found, **expected} if found.get(key, "absent") != expected.get(key, "absent")]
    return {key: (found.get(key, "absent"), expected.get(key, "absent")) for key in keys}
