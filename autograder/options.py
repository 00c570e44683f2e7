"""The command-line options that several commands share, to say how a program is tested."""

import argparse
from dataclasses import replace
from pathlib import Path

from autograder.casebook import read_casebook, read_helpers
from autograder.messages import say
from autograder.model import CannotGrade, Casebook, Limits
from autograder.vpl.matching import COMPARISONS


def add_judging(parser: argparse._ActionsContainer, *, timeout: bool = True) -> None:
    """Add `--compare`, `--helper` and, unless `timeout` is false, `--timeout`. Each defaults to None."""
    parser.add_argument("--compare", choices=COMPARISONS, help="default: strict")
    parser.add_argument(
        "--helper",
        type=Path,
        action="append",
        metavar="FILE",
        help="a module of yours that programs may import; may be repeated",
    )
    if timeout:
        parser.add_argument("--timeout", type=float, metavar="N", help=f"per case; default: {Limits.seconds}")


def casebook_from(options: argparse.Namespace) -> Casebook:
    """Read the cases of a program exercise, as the options `--cases`, `--compare` and `--helper` ask."""
    casebook = read_casebook(options.cases, options.compare or "strict")
    if not casebook.is_program:
        raise CannotGrade(say("suite.cases-of-function", origin=casebook.origin))
    return replace(casebook, helpers=read_helpers(options.helper or ()))


def limits_from(options: argparse.Namespace) -> Limits:
    """The limits of one case: the defaults, with the time that `--timeout` gives if it is there."""
    if options.timeout is None:
        return Limits()
    if not 0 < options.timeout < 1e6:
        raise CannotGrade(say("suite.bad-limit"))
    return Limits(options.timeout)
