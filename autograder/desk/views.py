"""What each screen of the desk reads. None changes a mark."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict

from autograder.course.assignment import Assignment
from autograder.desk.cards import Data, answer_card, equal_answers, question_card, seen_concerns
from autograder.desk.composing import composition
from autograder.desk.courses import OpenCourse
from autograder.desk.home import home, ungraded_senders, uses_unnamed_class
from autograder.desk.progress import progress_by_question, work_left
from autograder.desk.requests import Query
from autograder.desk.subjects import subjects
from autograder.gradebook import journal
from autograder.gradebook.answers import answer_of
from autograder.gradebook.classes import deleted_classes
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.final import FinalCopy
from autograder.gradebook.scale import Scale
from autograder.gradebook.scaling import scaling_of
from autograder.gradebook.stage import StageRecord, begun_stages
from autograder.gradebook.students import Roster
from autograder.gradebook.tables import TABLES, JournalEntry, Student, Version
from autograder.intake.names import words_without_number
from autograder.intake.status import Status
from autograder.messages import identity, listed, say
from autograder.model import Refusal
from autograder.results.alike.display import shown_groups
from autograder.results.mistakes import mistakes_of
from autograder.results.pages import spaced
from autograder.results.publish import MOODLE_ARCHIVE, alike_copies

MOST_TOPICS = 12
HISTORY_PAGE = 100


def start(desk: OpenCourse, query: Query) -> Data:
    """The course's classes and stages, for the bar at the top of every screen."""
    stages = [
        {"id": name, "title": name if each.fault else spaced(each.title), "error": spaced(each.fault)}
        for name, each in desk.course.assignments.items()
    ]
    return {
        "classes": [classroom.name for classroom in Classroom.all_in(desk.root)],
        "uses_unnamed_class": uses_unnamed_class(desk),
        "deleted_classes": deleted_classes(Classroom(desk.root)),
        "stages": stages,
    }


def term(desk: OpenCourse, query: Query) -> Data:
    """The whole class: its students by stages, and the mistakes that they keep making."""
    gradebook = desk.gradebook(query["class"])
    with gradebook.reading() as record:
        roster, begun = Roster(record), begun_stages(record)
        stages = {each.assignment: each.copies() for each in gradebook.stages(record)}
    cells: dict[str, dict[str, Data]] = defaultdict(dict)
    for assignment, copies in stages.items():
        for final in copies:
            cells[final.student.id][assignment.stage] = _summary(final)
    students = [
        {
            "id": student.id,
            "name": roster.shown_name(student),
            "surname": student.surname,
            "given_name": student.given_name,
            "is_listed": student.place is not None,
            "stages": cells[student.id],
        }
        for student in roster.present
    ]
    errors = [spaced(each.fault) for name, each in gradebook.course.assignments.items() if name in begun]
    return {
        "stages": [{"id": assignment.stage, "maximum": assignment.maximum} for assignment in stages],
        "students": students,
        "has_list": roster.has_list,
        "removed": [
            {"id": each.id, "name": each.name} for each in roster.students.values() if each.is_removed
        ],
        "doubles": _doubles(roster.present, stages.values()),
        "topics": _topics(stages),
        "errors": [error for error in errors if error],
    }


def stage(desk: OpenCourse, query: Query) -> Data:
    """How far a stage has got, for the screen on which copies are dropped."""
    with desk.reading(query) as view:
        copies = view.copies()
    ungraded = ungraded_senders(desk.gradebook(query["class"]), view.stage)
    return {
        "copies": sum(final.is_handed_in for final in copies),
        "students": [view.roster.shown_name(student) for student in view.roster.present],
        "can_regrade": bool(ungraded) or any(final.version and final.version.digest for final in copies),
        "collected": ungraded,
        "questions": progress_by_question(copies, view.assignment),
        **work_left(copies),
    }


def question(desk: OpenCourse, query: Query) -> Data:
    """One question and all of its answers, to mark. By default, the first question that waits."""
    with desk.reading(query) as view:
        copies, assignment = view.copies(), view.assignment
        questions = [each for each in assignment.questions if each.maximum]
        if not questions:
            return {"questions": [], "answers": []}
        progress = progress_by_question(copies, assignment)
        waiting = {each["id"]: each["waiting"] for each in progress}
        first = min(questions, key=lambda each: (not waiting[each.id], not each.manual))
        chosen = next((each for each in questions if each.id == query.get("question")), first)
        scale = Scale.of(view.record, assignment, chosen.id)
    return {
        "questions": progress,
        "question": question_card(assignment, scale),
        "in_variant": {name: question_card(each, scale) for name, each in assignment.variants.items()},
        "answers": equal_answers(copies, chosen.id, assignment),
    }


def looks(desk: OpenCourse, query: Query) -> Data:
    """The copies that the teacher should open, and the groups that are alike."""
    with desk.reading(query) as view:
        copies = view.copies()
    groups = shown_groups(alike_copies(copies, view.assignment), copies, view.assignment)
    for group in groups:
        for cell in group["cells"]:
            cell["title"] = spaced(cell["title"])
    to_open = [final for final in copies if final.needs_a_look]
    return {
        "copies": [{"id": final.student.id, "name": final.name, **_summary(final)} for final in to_open],
        "groups": groups,
    }


def copy(desk: OpenCourse, query: Query) -> Data:
    """One student's copy: each answer with its mark, and every version that they handed in."""
    with desk.reading(query) as view:
        student = student_of(view, query["student"])
        final, assignment = view.copy(student), view.assignment
    classroom = desk.gradebook(query["class"]).classroom
    marks, concerns = list(final.marks.values()), set(map(identity, final.concerns))
    shown = [mark for mark in marks if mark.maximum or answer_of(final.copy, mark.question.id, assignment)]
    return {
        "name": final.name,
        "maximum": assignment.maximum,
        "variants": list(assignment.variants) if final.version and final.version.digest else [],
        "variant": final.copy.variant,
        "penalty": final.penalty,
        "remarks": [spaced(each) for each in final.copy.remarks if identity(each) not in concerns],
        "seen_concerns": seen_concerns(final),
        "is_settled": len(final.concerns) < len(final.all_concerns),
        "cards": [
            {
                "question": question_card(assignment.in_variant(final.copy.variant), mark.scale),
                "answer": answer_card(final, mark, assignment),
            }
            for mark in shown or marks
        ],
        "versions": [
            {
                "id": version.id,
                "date": version.date,
                "counts": version == final.version,
                "is_withdrawn": version.is_withdrawn,
                "is_graded": view.is_up_to_date(version) or not version.digest,
                "has_files": bool(version.digest),
                "label": _version_label(version, classroom),
            }
            for version in view.versions(student)
            if version.digest or view.is_marked_on_paper(version)
        ],
        **_summary(final),
    }


def downloads(desk: OpenCourse, query: Query) -> Data:
    """What there is to download for a stage. It writes the results first."""
    results = desk.publish(query["class"], query["stage"])
    with desk.reading(query) as view:
        scaling = scaling_of(view.record, view.stage)
    worksheet: list[str] | None = None
    if filled := results.worksheet:
        worksheet = [say("desk.sheet-filled", count=filled.done, total=filled.total)]
        worksheet += [say("desk.sheet." + why, names=listed(names)) for why, names in filled.notes.items()]
    return {
        "copies": len(results.pages),
        "scaling": asdict(scaling),
        "maximum": view.assignment.maximum,
        "has_archive": MOODLE_ARCHIVE in results.files,
        "teams": listed(results.teams),
        "worksheet": worksheet and [spaced(line) for line in worksheet],
        "notes": [spaced(fault) for fault in results.faults],
        **work_left(results.copies),
    }


def history(desk: OpenCourse, query: Query) -> Data:
    """A page of the class's journal, newest first, from just `before` an entry."""
    before = int(query["before"]) if query.get("before", "").isdecimal() else None
    with desk.gradebook(query["class"]).reading() as record:
        entries = journal.latest_entries(record, HISTORY_PAGE + 1, before)
    shown = [
        {
            "id": entry.id,
            "date": entry.date,
            "text": spaced(journal.described(entry)),
            "is_undone": bool(entry.undo_rank),
            "is_by_students": journal.BY_STUDENTS.items() <= entry.place.items(),
            "stage": entry.place.get("stage", ""),
            "versions": _versions_added(entry),
        }
        for entry in entries[:HISTORY_PAGE]
    ]
    return {"entries": shown, "has_more": len(entries) > HISTORY_PAGE}


VIEWS: dict[str, Callable[[OpenCourse, Query], Data]] = {
    view.__name__: view
    for view in (start, home, term, stage, question, looks, copy, downloads, history, subjects, composition)
}


def student_of(view: StageRecord, student_id: str) -> Student:
    if student_id not in view.roster.students:
        raise Refusal(say("desk.error.no-student"))
    return view.roster.students[student_id]


def _version_label(version: Version, classroom: Classroom) -> str:
    """What tells a version from the student's others: the names of its files, and why it has no mark."""
    parts = []
    with suppress(Refusal):
        if version.digest:
            parts.append(listed(entry.name for entry in classroom.kept_files(version.digest).contents))
    if version.digest and version.result_id and not Status(version.status).gradable:
        parts.append(say(f"status.{version.status}"))
    return " · ".join(parts)


def _versions_added(entry: JournalEntry) -> list[str]:
    """The ids of the versions with files that an action brought into the record."""
    added = [each for each in entry.changes if each["table"] == TABLES[Version].name and not each["before"]]
    return [change["id"] for change in added if change["after"]["digest"]]


def _summary(final: FinalCopy) -> Data:
    return {
        "status": say(f"status.{final.copy.status}"),
        "score": final.score,
        "waiting": final.waiting,
        "look": [spaced(concern) for concern in final.concerns],
        "needs_a_look": final.needs_a_look,
    }


def _doubles(students: Sequence[Student], stages: Iterable[Sequence[FinalCopy]]) -> list[list[str]]:
    """Groups of students of one name who share no stage.

    They are likely one person: only the teacher knows.
    """
    namesakes = defaultdict(list)
    for student in students:
        namesakes[words_without_number(student.name)].append(student)
    # Two rows of the class list are two people.
    groups = [
        [student.id for student in group]
        for group in namesakes.values()
        if len(group) > 1 and sum(student.place is not None for student in group) < 2
    ]
    for copies in stages:
        seen = {final.student.id for final in copies if final.is_handed_in or final.sender.participant}
        groups = [group for group in groups if len(seen.intersection(group)) <= 1]
    return groups


def _topics(stages: Mapping[Assignment, Sequence[FinalCopy]]) -> list[Data]:
    """The steps that students miss. Those that the same students miss at several stages come first."""
    missed: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for assignment, copies in stages.items():
        for final in copies:
            for mistake in mistakes_of(final, assignment):
                if mistake.is_explained:
                    missed[mistake.topic][assignment.stage].add(final.student.id)
    topics: list[Data] = []
    for title, by_stage in missed.items():
        times = Counter(student for students in by_stage.values() for student in students)
        topics.append(
            {
                "title": spaced(title[:1].upper() + title[1:]),
                "stages": {name: len(students) for name, students in by_stage.items()},
                "again": sorted(student for student, count in times.items() if count > 1),
            }
        )
    topics.sort(key=lambda topic: (-len(topic["again"]), -sum(topic["stages"].values())))
    return topics[:MOST_TOPICS]
