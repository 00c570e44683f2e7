"""Run a few lines as a student's program."""

import textwrap

from autograder.model import Limits, ProgramCase
from autograder.run.programs import Program


def run(sandbox, code, seconds=5):
    source = textwrap.dedent(code + "\n").encode() + b"done = True"
    program = Program(sandbox, {"answer.py": source}, "answer.py")
    return program.run_each([ProgramCase("")], Limits(seconds))[0]
