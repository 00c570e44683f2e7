"""The options with which several commands are told how to test a program."""

import argparse
from dataclasses import replace
from pathlib import Path

from autograder.casebook import read_casebook, read_helpers
from autograder.messages import say
from autograder.model import CannotGrade, Casebook, Limits
from autograder.vpl.matching import COMPARISONS


def add_judging(parser: argparse._ActionsContainer, *, timeout: bool = True) -> None:
    """An option that is not given is None."""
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
    """A program's cases, as `--cases`, `--compare` and `--helper` give them."""
    casebook = read_casebook(options.cases, options.compare or "strict")
    if not casebook.is_program:
        raise CannotGrade(say("suite.cases-of-function", origin=casebook.origin))
    return replace(casebook, helpers=read_helpers(options.helper or ()))


def limits_from(options: argparse.Namespace) -> Limits:
    if options.timeout is None:
        return Limits()
    if not 0 < options.timeout < 1e6:
        raise CannotGrade(say("suite.bad-limit"))
    return Limits(options.timeout)
