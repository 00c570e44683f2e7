"""Random terms, played against a model that is simple enough to be plainly right.

The model keeps a list of facts for each action. What is true is what the actions that stand say, in order.
"""

import json
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from autograder.model import Refusal
from tests.grading.courses import MASTER, STAGE, copy, mark_by_hand, query, write_master, written
from tests.grading.teacher import Teacher

NAMES = ["Ana", "Bob", "Eva"]
ANSWERS = ["Oui.", "Non."]
names, answers, picks = st.sampled_from(NAMES), st.sampled_from(ANSWERS), st.integers(0, 30)
marks = st.sampled_from([3, 1, 2.5, 0, None])
FORMGRADER = """SELECT a.student_id, g.manual_score FROM grade g JOIN base_cell c ON g.cell_id = c.id
    JOIN submitted_notebook n ON g.notebook_id = n.id JOIN submitted_assignment a ON n.assignment_id = a.id
    WHERE c.name = 'pourquoi'"""


@dataclass
class Copy:
    """`serial` is written in its code, so that each deposit can be told from every other."""

    owner: str
    serial: int
    answer: str
    rank: int
    is_withdrawn: bool = False
    mark: tuple[int, float | None] | None = None


@dataclass
class Model:
    copies: dict = field(default_factory=dict)
    merged_into: dict = field(default_factory=dict)

    def take(self, time, kind, *details):
        if kind == "deposit":
            owner, serial, answer = details
            self.copies[owner, serial] = Copy(owner, serial, answer, time)
        elif kind == "merge":
            self.merged_into[details[0]] = details[1]
        elif kind == "withdraw":
            self.copies[details[0]].is_withdrawn = True
        elif kind == "unmark":
            self.copies[details[0]].mark = None
        elif kind == "choose":
            self.copies[details[0]].is_withdrawn, self.copies[details[0]].rank = False, time
        else:
            self.copies[details[0]].mark = time, details[1]

    def head(self, name):
        return self.head(self.merged_into[name]) if name in self.merged_into else name

    @property
    def students(self):
        return sorted({self.head(each.owner) for each in self.copies.values()})

    def copies_of(self, name):
        return [each for each in self.copies.values() if self.head(each.owner) == name]

    def counting(self, name):
        standing = [each for each in self.copies_of(name) if not each.is_withdrawn]
        return max(standing, key=lambda each: each.rank, default=None)

    def points(self, counting):
        """The last mark that was given to this student for this answer."""
        same = [each for each in self.copies_of(self.head(counting.owner)) if each.answer == counting.answer]
        return max((each.mark for each in same if each.mark), default=(0, None))[1]


def key(each):
    return each.owner, each.serial


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.teacher = Teacher(self.folder)
        self.facts, self.undone = {}, set()
        self.serial, self.handed_in = 0, {}

    def teardown(self):
        shutil.rmtree(self.folder)

    @property
    def model(self):
        model = Model()
        for entry in sorted(self.facts.keys() - self.undone):
            for rank, fact in enumerate(self.facts[entry]):
                model.take((entry, rank), *fact)
        return model

    def did(self, *facts):
        """Note what the journal's last entry means. An action that changed nothing has no entry."""
        if history := self.teacher.history():
            self.facts.setdefault(history[-1]["id"], facts)

    def pick(self, pick):
        """A student who has a copy that counts, and that copy."""
        model = self.model
        students = [name for name in model.students if model.counting(name)]
        return (name := students[pick % len(students)]), model.counting(name)

    def has_a_copy(self):
        return any(not each.is_withdrawn for each in self.model.copies.values())

    def hand_in(self, name, answer):
        self.serial += 1
        self.handed_in[self.serial] = copy(answer, code=f"x + x  # {self.serial}")
        assert not self.teacher.drop(f"{name}.ipynb", self.handed_in[self.serial]).has_failed
        self.did(("deposit", name, self.serial, answer))

    @initialize(first=answers, second=answers)
    def begin(self, first, second):
        self.hand_in("Ana", first)
        self.hand_in("Bob", second)
        self.hand_in("Ana", second)
        self.give("Ana", 2)

    def give(self, name, points):
        counting = self.model.counting(name)
        self.teacher.give(name, points)
        self.did(("mark", key(counting), points))

    @rule(name=names, answer=answers, points=st.lists(marks, max_size=1))
    def deposit_and_perhaps_mark(self, name, answer, points):
        self.hand_in(name, answer)
        for each in points:
            self.give(self.model.head(name), each)

    @precondition(has_a_copy)
    @rule(pick=picks, points=marks)
    def mark(self, pick, points):
        self.give(self.pick(pick)[0], points)

    @precondition(has_a_copy)
    @rule(pick=picks, points=st.sampled_from([0.5, 2]))
    def mark_in_formgrader(self, pick, points):
        name, counting = self.pick(pick)
        mark_by_hand(self.teacher.course, name, "pourquoi", points)
        self.did(("mark", key(counting), points))

    @precondition(lambda self: len(self.model.students) > 1)
    @rule(pick=picks, other=picks)
    def merge(self, pick, other):
        students = self.model.students
        name = students.pop(pick % len(students))
        self.teacher.merge(name, into := students[other % len(students)])
        self.did(("merge", name, into))

    @precondition(has_a_copy)
    @rule(pick=picks)
    def withdraw(self, pick):
        name, counting = self.pick(pick)
        self.teacher.change("withdraw", versions=[self.teacher.version(name)], is_withdrawn=True)
        self.did(("withdraw", key(counting)))

    @precondition(has_a_copy)
    @rule(pick=picks, other=picks, points=st.lists(marks, max_size=1))
    def choose_and_perhaps_mark(self, pick, other, points):
        name, _ = self.pick(pick)
        versions = [each["id"] for each in self.teacher.copy(name)["versions"]]
        copies = self.model.copies_of(name)
        content = self.teacher.download(f"version/{(version := versions[other % len(versions)])}").decode()
        chosen = [each for each in copies if self.handed_in[each.serial] == content]
        if len(chosen) == 1:
            if next(each for each in self.teacher.copy(name)["versions"] if each["id"] == version)[
                "is_graded"
            ]:
                self.teacher.change("choose", version=version)
            else:
                self.teacher.regrade(version)
            self.did(("choose", key(chosen[0])))
        for each in points:
            self.give(name, each)

    @precondition(lambda self: self.has_a_copy() and len(self.model.students) > 1)
    @rule(pick=picks, other=picks)
    def move(self, pick, other):
        (name, counting), model = self.pick(pick), self.model
        others = [each for each in model.students if each != name]
        owner = others[other % len(others)]
        if (owner, counting.serial) in model.copies:
            return
        self.teacher.change("move", versions=[self.teacher.version(name)], to_class="", to_student=owner)
        facts = [("withdraw", key(counting)), ("deposit", owner, counting.serial, counting.answer)]
        received = model.points(Copy(owner, counting.serial, counting.answer, None))
        facts.append(("unmark", key(counting)))
        if (points := model.points(counting)) is not None and received is None:
            facts.append(("mark", (owner, counting.serial), points))
        self.did(*facts)

    @rule(pick=picks)
    def undo_or_redo_any(self, pick):
        entries = sorted(self.facts, reverse=True)
        entry = entries[pick % len(entries)]
        try:
            self.teacher.change("redo" if entry in self.undone else "undo", entry=entry)
        except Refusal as refusal:
            others = [each["text"] for each in self.teacher.history() if each["id"] != entry]
            assert any(" ".join(text.split()) in " ".join(str(refusal).split()) for text in others)
        else:
            self.undone ^= {entry}

    @precondition(lambda self: self.facts.keys() - self.undone)
    @rule()
    def undo_last(self):
        entry = max(self.facts.keys() - self.undone)
        assert self.teacher.change("undo")["entry"] == entry
        self.undone.add(entry)

    @rule(folder=st.sampled_from(["autograded", "submitted", "results"]))
    def lose_a_folder_and_grade_again(self, folder):
        shutil.rmtree(self.teacher.course / folder, ignore_errors=True)
        self.teacher.restart()
        self.teacher.regrade()
        self.did()

    @rule(maximum=st.sampled_from([3, 4, 5]), is_cut_first=st.booleans())
    def edit_the_master(self, maximum, is_cut_first):
        if is_cut_first:
            write_master(self.teacher.course, MASTER[:-2])
            self.teacher.regrade()
            self.did()
        write_master(self.teacher.course, [*MASTER[:-1], written("pourquoi", maximum)])
        self.teacher.regrade()
        self.did()

    @invariant()
    def nothing_is_lost_or_mixed(self):
        model, teacher = self.model, self.teacher
        assert teacher.names() == model.students
        in_formgrader, expected = dict(query(teacher.course, FORMGRADER)) if self.facts else {}, {}
        for name in model.students:
            counting, page = model.counting(name), teacher.copy(name)
            files = [teacher.download(f"version/{each['id']}").decode() for each in page["versions"]]
            assert sorted(files) == sorted(self.handed_in[each.serial] for each in model.copies_of(name))
            notebook = teacher.course / "autograded" / name / STAGE / f"{STAGE}.ipynb"
            assert notebook.exists() == bool(counting)
            if counting:
                expected[name] = model.points(counting)
                code, prose = (card["answer"] for card in page["cards"])
                assert code["texts"][0]["text"].endswith(f"# {counting.serial}")
                assert (prose["texts"][0]["text"], prose["given"]["points"]) == (
                    counting.answer,
                    expected[name],
                )
                sources = [cell["source"] for cell in json.loads(notebook.read_bytes())["cells"]]
                assert code["texts"][0]["text"] in sources
        assert in_formgrader == expected


TestTerm = Term.TestCase
TestTerm.settings = settings(max_examples=25, stateful_step_count=25)
