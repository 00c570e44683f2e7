"""Link to the master the copies that share its wording, beyond what the handouts give away."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from autograder.course.assignment import Assignment
from autograder.course.slots import SOLUTION_MARKER, Slot
from autograder.course.wording import Ngram, code_wording, handed_out_code, handouts, ngrams, words
from autograder.results.alike.links import MASTER, CellAnswers, Link, master_text
from autograder.results.alike.same_code import length_of, undisguised

CODE_NGRAM, PROSE_NGRAM = 6, 4
# An answer is like the master's if it has this share of the master's own n-grams, or is made of them as much.
LOWEST_SHARE = 0.6
# Where the master adds fewer tokens than this to the stub, honest answers are often the same, word for word.
GUIDED_LENGTH = 25
# A copy is linked once its answers that are like the master's hold this many of those n-grams in all.
ENOUGH_OF_CODE, ENOUGH_OF_PROSE = 100, 15


def links_to_master(questions: Sequence[CellAnswers], assignment: Assignment) -> Iterator[Link]:
    """Link each student who wrote too much as the master does, in each cell where they did."""
    public_code = handed_out_code(assignment, CODE_NGRAM)
    public_prose = ngrams(words("\n".join(handouts(assignment))), PROSE_NGRAM)
    # For each student and cell, how far that answer goes towards a link: 1 is enough.
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    for question in questions:
        if question.is_prose:
            counts, enough = _shared(question, words, PROSE_NGRAM, public_prose), ENOUGH_OF_PROSE
        elif _is_guided(question.slot):
            counts, enough = {}, ENOUGH_OF_CODE
        else:
            counts, enough = _shared(question, code_wording, CODE_NGRAM, public_code), ENOUGH_OF_CODE
        for student, count in counts.items():
            weights[student][question.slot.name] = count / enough
        if not _has_marker(question.slot.released):
            for student, text in question.texts.items():
                if _has_marker(text):
                    weights[student][question.slot.name] = 1
    for student, by_cell in weights.items():
        if sum(by_cell.values()) >= 1:
            yield from (Link(cell, [MASTER, student]) for cell in by_cell)


def _shared(
    question: CellAnswers, tokens: Callable[[str], list[str]], size: int, public: set[Ngram]
) -> dict[str, int]:
    """For each student whose answer is like the master's, how many of the master's own n-grams it has."""
    masters = ngrams(tokens(master_text(question.slot)), size) - public
    counts = {}
    for student, text in question.texts.items() if masters else ():
        own = ngrams(tokens(text), size) - public
        shared = len(own & masters)
        if shared and shared >= LOWEST_SHARE * min(len(own), len(masters)):
            counts[student] = shared
    return counts


def _is_guided(slot: Slot) -> bool:
    return length_of(undisguised(master_text(slot))) - length_of(undisguised(slot.released)) < GUIDED_LENGTH


def _has_marker(text: str) -> bool:
    """Whether a text has a line such as `### BEGIN SOLUTION`, which no release keeps."""
    return any(map(SOLUTION_MARKER.match, text.split("\n")))
