"""The command-line options that several commands share, to say how a program is tested."""

import argparse
from dataclasses import replace
from pathlib import Path

from autograder.casebook import read_casebook, read_data, read_helpers, with_tolerance
from autograder.fetching import fetched, is_address
from autograder.messages import say
from autograder.model import CannotGrade, Casebook, Limits
from autograder.vpl.matching import COMPARISONS


def add_judging(parser: argparse._ActionsContainer, *, timeout: bool = True) -> None:
    """Add the options that say how programs are judged. Each defaults to None."""
    parser.add_argument("--compare", choices=COMPARISONS, help="default: strict")
    parser.add_argument(
        "--helper",
        type=Path,
        action="append",
        metavar="FILE",
        help="a module of yours that programs may import; may be repeated",
    )
    parser.add_argument(
        "--data",
        type=Path,
        action="append",
        metavar="FILE",
        help="a file or a folder that programs may read; may be repeated",
    )
    parser.add_argument(
        "--tolerance", type=_decimal, metavar="X", help="the gap allowed on each number, such as 0.011"
    )
    if timeout:
        parser.add_argument("--timeout", type=float, metavar="N", help=f"per case; default: {Limits.seconds}")


def _decimal(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text} is not a number") from None


def cases_file(text: str) -> Path:
    """The file that `--cases` names. For a web address, that is its copy, which is fetched once."""
    return fetched(text) if is_address(text) else Path(text)


class OnlyOnce(argparse.Action):
    """Stores an option, and refuses a second one, where argparse would silently keep the last."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        options: argparse.Namespace,
        value: object,
        name: str | None = None,
    ) -> None:
        if getattr(options, self.dest) is not None:
            parser.error(f"give {name} once: only `autograder grade` takes several")
        setattr(options, self.dest, value)


def casebook_from(cases: Path, options: argparse.Namespace, variation: str | None = None) -> Casebook:
    """Read the cases of a program exercise, as the options of `add_judging` ask."""
    casebook = read_casebook(cases, options.compare or "strict", variation)
    if not casebook.is_program:
        raise CannotGrade(say("suite.cases-of-function", origin=casebook.origin))
    helpers, data = read_helpers(options.helper or ()), read_data(options.data or ())
    return with_tolerance(replace(casebook, helpers=helpers, data=data), options.tolerance)


def limits_from(options: argparse.Namespace) -> Limits:
    """The limits of one case: the defaults, with the time that `--timeout` gives if it is there."""
    if options.timeout is None:
        return Limits()
    if not 0 < options.timeout < 1e6:
        raise CannotGrade(say("suite.bad-limit"))
    return Limits(options.timeout)
