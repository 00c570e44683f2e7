"""Test a student's program or function against cases: ``TestSuite("EP07_06.py").run()``."""

# Every interpreter that runs student code imports this package, so it loads nothing until asked.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from autograder import values
    from autograder.casebook import installed_cases
    from autograder.model import Outcome
    from autograder.show.kernels import prepare_kernels
    from autograder.suite import TestSuite, try_function, try_program

__all__ = [
    "Outcome",
    "TestSuite",
    "installed_cases",
    "prepare_kernels",
    "try_function",
    "try_program",
    "values",
]

_MODULES = {
    "Outcome": "model",
    "TestSuite": "suite",
    "installed_cases": "casebook",
    "prepare_kernels": "show.kernels",
    "try_function": "suite",
    "try_program": "suite",
}


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return getattr(__import__(f"autograder.{_MODULES[name]}", fromlist=[name]), name)
    raise AttributeError(f"module 'autograder' has no attribute {name!r}")
