"""Model-written wrong answers to the course's questions, each with the lines of its cell that are faulty."""

from dataclasses import dataclass

from tests.grading.copies import program

PROGRAM = "EP07_06"


@dataclass(frozen=True)
class WeakAnswer:
    """The `code` of a function or a program, and a piece of each of its faulty lines."""

    question: str
    code: str
    faulty: tuple[str, ...]

    @property
    def cell(self):
        return f"%%writefile {PROGRAM}.py\n{self.code}" if self.question == PROGRAM else self.code

    @property
    def test(self):
        return f'TestSuite("{PROGRAM}.py").run()' if self.question == PROGRAM else "TestSuite(vote).run()"

    @property
    def lines(self):
        """The numbers of the faulty lines in the cell."""
        numbered = enumerate(self.cell.split("\n"), 1)
        return [number for number, line in numbered if any(piece in line for piece in self.faulty)]


_SOLUTION = program("05_pipeline", PROGRAM)
MISSING_COLON = WeakAnswer(PROGRAM, _SOLUTION.replace("in matrice:", "in matrice"), ("for ligne in matrice",))
TWO_BUGS = WeakAnswer(
    PROGRAM,
    _SOLUTION.replace("int(reglages[2])", "reglages[2]").replace("print(*ligne)", "print(ligne)"),
    ("reglages[2]", "print(ligne)"),
)
_VOTE = """\
def vote(etiquettes, classes):
    meilleur = 0
    for classe in classes:
        voix = etiquettes.count(classe)
        if voix >= meilleur:
            meilleur = voix
            gagnante = classe
    return gagnante
"""
# This one behaves as a listed mistake, so its line is not searched for until someone asks.
LAST_WINS_TIES = WeakAnswer("vote", _VOTE, (">=",))
MISSPELT_VOTE = WeakAnswer("vote", _VOTE.replace("return gagnante", "return gagnate"), (">=", "gagnate"))
MENDED = {"colon": MISSING_COLON, "bugs": TWO_BUGS, "vote": MISSPELT_VOTE}
