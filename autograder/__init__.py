"""Test a student's program or function against cases: ``TestSuite("EP07_06.py").run()``."""

# Every interpreter that runs student code imports this package, so it loads nothing until asked.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from autograder import values
    from autograder.casebook import installed_cases
    from autograder.forms import check_form
    from autograder.model import Outcome
    from autograder.suite import TestSuite, try_function, try_program

__all__ = ["Outcome", "TestSuite", "check_form", "installed_cases", "try_function", "try_program", "values"]


def __getattr__(name: str) -> object:
    if name == "check_form":
        import autograder.forms

        return autograder.forms.check_form
    # `values` is a module, which Python imports by itself once it is not found here.
    if name in __all__ and name != "values":
        import autograder.suite

        return getattr(autograder.suite, name)
    raise AttributeError(f"module 'autograder' has no attribute {name!r}")
