"""Test a student's program or function against cases: ``TestSuite("EP07_06.py").run()``."""

# Every process that runs student code imports this package, so it must load fast: `__getattr__` imports each
# public name on first use, and even `typing` is avoided. Type checkers read the imports below.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from autograder import values
    from autograder.casebook import installed_cases
    from autograder.cli import teachers_install
    from autograder.desk.running import start_desk
    from autograder.disk import write_atomically
    from autograder.forms import check_form
    from autograder.lab_extension import write_lab_extension
    from autograder.messages import language, use_language
    from autograder.model import CannotGrade, Outcome
    from autograder.show.kernels import prepare_kernels
    from autograder.show.progress import Summary, saved_progress
    from autograder.show.sources import function_sources, program_sources, sources_script
    from autograder.subject import use_subject
    from autograder.suite import TestSuite, use_cases
    from autograder.trying import try_function, try_program

__all__ = [
    "CannotGrade",
    "Outcome",
    "Summary",
    "TestSuite",
    "check_form",
    "function_sources",
    "installed_cases",
    "language",
    "prepare_kernels",
    "program_sources",
    "saved_progress",
    "sources_script",
    "start_desk",
    "teachers_install",
    "try_function",
    "try_program",
    "use_cases",
    "use_language",
    "use_subject",
    "values",
    "write_atomically",
    "write_lab_extension",
]

_MODULES = {
    "CannotGrade": "model",
    "Outcome": "model",
    "Summary": "show.progress",
    "TestSuite": "suite",
    "check_form": "forms",
    "function_sources": "show.sources",
    "installed_cases": "casebook",
    "language": "messages",
    "prepare_kernels": "show.kernels",
    "program_sources": "show.sources",
    "saved_progress": "show.progress",
    "sources_script": "show.sources",
    "start_desk": "desk.running",
    "teachers_install": "cli",
    "try_function": "trying",
    "try_program": "trying",
    "use_cases": "suite",
    "use_language": "messages",
    "use_subject": "subject",
    "write_atomically": "disk",
    "write_lab_extension": "lab_extension",
}


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return getattr(__import__(f"autograder.{_MODULES[name]}", fromlist=[name]), name)
    raise AttributeError(f"module 'autograder' has no attribute {name!r}")
