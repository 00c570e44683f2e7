"""The `autograder` command: it runs `test` itself, and hands each other subcommand to its module."""

import argparse
import importlib
import io
import json
import os
import sys
from pathlib import Path

from autograder.messages import LANGUAGES, SETTINGS_FILE, language_for, speaking
from autograder.model import CannotGrade, Limits
from autograder.options import OnlyOnce, add_judging

# The teacher's commands: the module that has each one's `main`, and its line of help. They are imported on
# demand, since a student's install lacks the packages that they need.
COMMANDS = {
    "init": ("autograder.authoring.init", "make a new course, with one small assignment"),
    "build": ("autograder.authoring.build", "regenerate casos/ and release/"),
    "audit": ("autograder.authoring.audit", "prove that the cases pass right work and fail wrong work"),
    "grade": ("autograder.grade.command", "grade a class"),
    "export": ("autograder.export.command", "make subjects, paper or the site; pack for VPL or Capytale"),
    "serve": ("autograder.classroom.command", "serve a class's link, or the exported site"),
}


def main(argv: list[str] | None = None) -> int:
    """Run the command line, and return its exit code.

    CannotGrade is shown as a message, with no traceback.
    """
    arguments = sys.argv[1:] if argv is None else argv
    if argv is None:
        _restart_in_utf8()
        # When output is redirected, Windows uses a code page that lacks some letters. Print `?` for those.
        if sys.platform == "win32" and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
    try:
        asked, arguments = _language_parser().parse_known_args(arguments)
        with speaking(language_for(Path()) if asked.lang is None else asked.lang):
            if arguments and arguments[0] in COMMANDS:
                return _delegate(arguments[0], arguments[1:])
            return _test(_parser().parse_args(arguments))
    except SystemExit as ending:
        # Exit code 0 means that a subcommand printed its help. Add `--lang`, which it does not know of.
        if not ending.code:
            print(f"\n{_language_parser().format_help()}", end="")
        raise
    except CannotGrade as error:
        print(f"autograder: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The output was piped to a command that has ended, such as `head`. Discard the rest, or Python would
        # report the same error again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _restart_in_utf8() -> None:
    """Restart Python in UTF-8 mode under an ASCII locale, where accented names would raise errors."""
    if sys.getfilesystemencoding() == "ascii" and sys.orig_argv[1:3] != ["-X", "utf8"]:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _delegate(command: str, arguments: list[str]) -> int:
    try:
        code: int = importlib.import_module(COMMANDS[command][0]).main(arguments)
    except ModuleNotFoundError as error:
        raise CannotGrade(f"`{command}` needs {error.name}. {teachers_install()}") from None
    return code


def teachers_install() -> str:
    """A sentence with the pip command that adds the teacher's packages to this install.

    The command names the clone or the wheel, and never a project to download: PyPI's `autograder` is not
    ours.
    """
    from importlib.metadata import distributions
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    home = Path(__file__).parents[1]
    pip = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    advice = f"To add the teacher's packages, run: {pip} -m pip install"
    if (home / "pyproject.toml").is_file():
        return f'{advice} -e "{home}[teacher]"'
    for installed in distributions(name="voisins", path=[str(home)]):
        origin = urlsplit(json.loads(installed.read_text("direct_url.json") or "{}").get("url", ""))
        if origin.scheme == "file" and (source := Path(url2pathname(origin.path))).exists():
            return f'{advice} "{source}[teacher]"'
    return f'{advice} "FILE.whl[teacher]", where FILE.whl is the wheel that you installed.'


def _language_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        usage=argparse.SUPPRESS, add_help=False, allow_abbrev=False, prog="autograder"
    )
    parser.add_argument_group("language").add_argument(
        "--lang",
        metavar="|".join(LANGUAGES),
        help=f"of reports, feedback and exports; default: the course's, in {SETTINGS_FILE}, else fr",
    )
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="autograder", description="Test, build, audit and grade exercises.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    test = commands.add_parser(
        "test",
        help="test a program against its cases",
        description="Test a program. Exit code: 0 all cases pass, 1 some fail, 2 could not grade.",
    )
    test.add_argument("file", type=Path, help="the program; without an extension, every language present")
    test.add_argument(
        "--cases",
        action=OnlyOnce,
        metavar="PATH",
        help="a file, its folder, or their web address; default: casos/NAME.cases",
    )
    add_judging(test, timeout=False)
    test.add_argument("--where", action="store_true", help="show the lines that are likely to be faulty")
    test.add_argument("--json", action="store_true", help="print one JSON object")
    for option, kind, default in [
        ("--timeout", float, Limits.seconds),
        ("--memory-mb", int, Limits.memory_mb),
        ("--output-kb", int, Limits.output_kb),
    ]:
        test.add_argument(
            option, type=kind, default=default, metavar="N", help=f"per case; default: {default}"
        )
    for name, (_, purpose) in COMMANDS.items():
        commands.add_parser(name, help=purpose)
    return parser


def _test(options: argparse.Namespace) -> int:
    from autograder.show.screens import Screen, Terminal
    from autograder.suite import TestSuite

    limits = {name: getattr(options, name) for name in ("timeout", "memory_mb", "output_kb")}
    compare, helpers = options.compare or "strict", options.helper or ()
    suite = TestSuite(
        options.file,
        options.cases,
        compare,
        helpers=helpers,
        data=options.data or (),
        tolerance=options.tolerance,
        **limits,
    )
    screen = Screen() if options.json else Terminal(is_asked_in_python=False)
    report = suite.run_on(screen, finds_faults=options.where)
    if options.json:
        print(json.dumps(report.to_json()))
    if report.error:
        return 2
    return 0 if report.all_passed else 1
