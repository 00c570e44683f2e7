"""Put an error into a sentence for a teacher who has no terminal to read."""

from autograder.disk import explain_os_error
from autograder.messages import say
from autograder.model import Refusal


def explained(error: BaseException) -> str:
    """An error as a sentence for the teacher. A rare cause keeps the terminal's words."""
    if isinstance(error, Refusal):
        return error.sentence
    return explain_os_error(error) if isinstance(error, OSError) else say("desk.error.other", cause=error)
