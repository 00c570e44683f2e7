"""Run a student's program for a simulator, as the grader would."""

from pathlib import Path

from autograder import try_program
from voisins.simulateurs.simulator import Json
from voisins.simulateurs.student import failure

_SECONDS = 2.0


def run_student_program(path: Path, text: str) -> Json:
    """{"lines"} of its output on this input, or {"name", "message"}."""
    if not path.is_file():
        return {"name": path.name, "message": "n'existe pas encore : exécutez la cellule qui l'écrit."}
    outcome = try_program(path, text, timeout=_SECONDS)
    if message := failure(outcome):
        return {"name": path.name, "message": message}
    if not outcome.stdout.strip():
        return {"name": path.name, "message": "n'affiche rien pour l'instant."}
    return {"lines": outcome.stdout.strip().splitlines()}
