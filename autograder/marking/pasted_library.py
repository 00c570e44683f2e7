"""Find the code that an answer took from the course's library, where the exercise bans that library.

A ban is enforced while the code runs, but pasted code no longer belongs to the library. Its wording shows
where it came from. That is no proof, so the answer goes to the teacher.
"""

import importlib.util
import re
import sys
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.slots import Role
from autograder.course.suites import Test
from autograder.course.wording import Ngram, code_wording, handed_out_code, ngrams
from autograder.marking.runs import AnswerRun, course_modules
from autograder.notebook import as_text
from autograder.recovery.answers import Answers, defined_name
from autograder.run.inspection import broken_ban, imported_modules

NGRAM_SIZE = 10
# An answer that has this many of the library's n-grams holds several of its lines, word for word.
ENOUGH_NGRAMS = 20
# A package with more files is a general library, such as NumPy, and too long to read for each class.
MOST_FILES = 200


def pasted_module(test: Test, run: AnswerRun, own_code: str, answers: Answers) -> str:
    """The banned module of which an answer holds the most, if it holds enough of the library. Else "".

    `own_code` is what the student wrote for the question.
    """
    if not (test.suite and own_code):
        return ""
    assignment, forbidden = answers.assignment, test.suite.casebook.forbidden
    # A student may paste a module that the notebook imports for them, say to mend a broken import.
    given = [] if test.is_on_a_program else course_modules(assignment.having(Role.GIVEN))
    library = {}
    for package in sorted({key.partition(".")[0] for key, reason in forbidden.items() if reason}):
        for module, found in _ngrams_by_module(assignment, package).items():
            if broken_ban([module], forbidden) and module not in given:
                library[module] = found
    if not library:
        return ""
    own: set[Ngram] = set()
    for text in _code_behind(test, run, own_code, answers):
        own |= ngrams(code_wording(text), NGRAM_SIZE)
    shared = {module: own & found for module, found in library.items()}
    if len(set().union(*shared.values())) < ENOUGH_NGRAMS:
        return ""
    return max(shared, key=lambda module: len(shared[module]))


def _code_behind(test: Test, run: AnswerRun, own_code: str, answers: Answers) -> list[str]:
    """An answer's code, with the student's definitions and modules that it names, directly or not."""
    files = {script.entry.name: script.text for script in answers.work.scripts}
    files |= {block.file: block.source for block in answers.written_files}
    files |= {name: as_text(data) for name, data in (run.files or {}).items() if name.endswith(".py")}
    by_name = {
        Path(name).stem: text for name, text in files.items() if name not in answers.assignment.helpers
    }
    found = [own_code]
    if test.answer and not test.is_on_a_program:
        # The cells that were added for this question may hold code that only a later one uses.
        definitions = [answers.definitions(name, test.answer) for name in test.answer.functions]
        found = [versions[0].source for versions in definitions if versions] or found
        for block in answers.kernel_blocks:
            # A function may use what another cell imported from a file, under any name.
            found += [by_name.pop(name) for name in imported_modules(block.source) if name in by_name]
            for statement in block.statements:
                if name := defined_name(statement):
                    by_name[name] = f"{by_name.get(name, '')}\n{statement.source}"
    # The list grows while it is read, so what a helper names is added too.
    for text in found:
        found += [by_name.pop(name) for name in set(re.findall(r"\w+", text)) if name in by_name]
    return found


@lru_cache(32)
def _ngrams_by_module(assignment: Assignment, package: str) -> Mapping[str, set[Ngram]]:
    """The wording of each module of a package, less what the handouts and the master's answers also say."""
    files = _files_of(package, assignment.root)
    if not files:
        return {}
    natural = handed_out_code(assignment, NGRAM_SIZE)
    for slot in assignment.answers.values():
        natural |= ngrams(code_wording(slot.solution), NGRAM_SIZE)
    found = {}
    for module, path in files.items():
        # Everyone writes the same imports.
        code = re.sub(r"(?m)^(import|from) .*", "", as_text(path.read_bytes()))
        found[module] = ngrams(code_wording(code), NGRAM_SIZE) - natural
    return found


def _files_of(package: str, root: Path) -> dict[str, Path]:
    """The file of each module of a small package, which is in the course's folder or else installed."""
    # The standard library holds the textbook form of many algorithms, which a student may write unaided.
    if package in sys.stdlib_module_names or not package.isidentifier():
        return {}
    if (root / f"{package}.py").is_file():
        return {package: root / f"{package}.py"}
    folder = root / package
    if not folder.is_dir():
        spec = importlib.util.find_spec(package)
        if not (spec and spec.origin and spec.submodule_search_locations):
            return {}
        folder = Path(spec.origin).parent
    paths = sorted(islice(folder.rglob("*.py"), MOST_FILES + 1))
    if len(paths) > MOST_FILES:
        return {}
    return {".".join(path.relative_to(folder.parent).with_suffix("").parts): path for path in paths}
