"""`autograder serve`: a class's link, or an exported site."""

import argparse
from pathlib import Path

from autograder.course import Course
from autograder.export.site.serve import DEFAULT_FOLDER, LOOPBACK, PORT, serve_site
from autograder.gradebook.classroom import Classroom
from autograder.model import CannotGrade


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    if options.class_name is None:
        folder = options.folder or Course.around().root / DEFAULT_FOLDER
        serve_site(folder, options.host, PORT if options.port is None else options.port)
        return 0
    root = Course.around().root
    classroom = Classroom.named(root, options.class_name)
    if not classroom.folder.is_dir():
        known = ", ".join(each.name for each in Classroom.all_in(root)) or "none yet"
        raise CannotGrade(f"No class is named {classroom.name}. Create it at the desk. Classes: {known}.")
    # Imported late: these load nbgrader, which takes seconds, and an exported site does not need it.
    from autograder.classroom.server import serve_class
    from autograder.classroom.store import Store

    serve_class(Store(classroom), options.host, options.port, options.parent)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="autograder serve", description="See docs/link.md and docs/site.md."
    )
    what = parser.add_mutually_exclusive_group()
    what.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="a site; default: export/site")
    what.add_argument("--class", dest="class_name", metavar="NAME", help="this class's link instead")
    parser.add_argument(
        "--host", default=LOOPBACK, help="0.0.0.0 for the classroom; default: this machine alone"
    )
    parser.add_argument("--port", type=int, help=f"default: {PORT}; for a class, 8100 or the last one given")
    # The desk gives its own process id, so that the link never outlives it.
    parser.add_argument("--parent", type=int, help=argparse.SUPPRESS)
    return parser
