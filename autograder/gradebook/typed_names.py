"""Tell which students of a class a name may be, when a student typed it as they pleased."""

from collections import defaultdict

from autograder.gradebook.students import Roster
from autograder.gradebook.tables import Student
from autograder.intake.names import COPY_NUMBER, name_words, words_without_number

# One word in common, such as a given name, says too little.
FEWEST_SHARED_WORDS = 2


class ClassNames:
    """The names of a class's students, as they were when this object was made.

    A student also bears their former names, and those of the students who were merged into them.
    """

    def __init__(self, roster: Roster) -> None:
        self._students = dict(roster.students)
        self._ids_by_name: dict[str, set[str]] = defaultdict(set)
        self._ids_by_words: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._namesakes_by_words: dict[tuple[str, ...], list[Student]] = defaultdict(list)
        for student in self._students.values():
            if (shown_name := roster.shown_name(student)) != student.name:
                self._namesakes_by_words[name_words(shown_name)].append(student)
            for each in roster.with_merged(student):
                for name in (each.name, *each.former_names):
                    # "Jean Dupont (2)" is called Jean Dupont too, and will type that.
                    for form in (name, COPY_NUMBER.sub("", name)):
                        self._ids_by_name[form].add(student.id)
                        self._ids_by_words[name_words(form)].add(student.id)

    def numbered_namesake(self, name: str) -> Student | None:
        """The student whom the class shows under this name with its number, as in "DUPONT Jean (2)"."""
        students = self._namesakes_by_words.get(name_words(name), [])
        return students[0] if len(students) == 1 else None

    def bearers(self, name: str) -> list[Student]:
        """The students who may have typed this name. Only a list of one tells who did.

        They are those with the same words, in any order, case and accents. Failing any, they are those whose
        name holds this one or is held in it, as when a second given name is left out.
        """
        if namesake := self.numbered_namesake(name):
            return [namesake]
        ids = self._ids_by_words.get(name_words(name), set())
        # Capitals tell MARTIN Simon from SIMON Martin, whereas "Martin Simon" may be either.
        if name not in (name.lower(), name.title(), name.upper()):
            ids = self._ids_by_name.get(name, ids)
        if not ids and not COPY_NUMBER.search(name):
            ids = self._ids_sharing_words(set(words_without_number(name)))
        return [self._students[student_id] for student_id in sorted(ids)]

    def _ids_sharing_words(self, typed: set[str]) -> set[str]:
        found: set[str] = set()
        for words, ids in self._ids_by_words.items():
            one_holds_the_other = typed.issubset(words) or typed.issuperset(words)
            if one_holds_the_other and len(typed.intersection(words)) >= FEWEST_SHARED_WORDS:
                found |= ids
        return found
