"""Writes the static site: the engine, and beside it the course's part."""

import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from autograder.course import Course
from autograder.export.site.course_part import course_part
from autograder.export.site.engine import AVAILABLE, engine_folder
from autograder.export.site.material import Material
from autograder.export.site.serve import MANIFEST
from autograder.model import CannotGrade


def export_site(course: Course, stages: Sequence[str], out: Path) -> None:
    """Build the site of these stages in `out`.

    What an earlier export wrote there is replaced. Other files, such as `.git`, stay.
    """
    _check_destination(course, out)
    with tempfile.TemporaryDirectory(prefix="autograder-") as scratch:
        site = Path(scratch, "site")
        material = Material(course, stages)
        for stage, libraries in material.lacking(AVAILABLE).items():
            print(f"Warning: {stage} imports {', '.join(libraries)}, which the site lacks.", file=sys.stderr)
        print("Running the lessons and building the site. It can take a minute or two.", flush=True)
        for name, content in site_files(material).items():
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            (site / name).write_bytes(content)
        _move(site, out)


def site_files(material: Material) -> dict[str, bytes]:
    """Every file of the site, by path."""
    course_files, engine = course_part(material).site_files, engine_folder()
    paths = (path for path in engine.rglob("*") if path.is_file())
    engine_files = {path.relative_to(engine).as_posix(): path.read_bytes() for path in paths}
    return engine_files | course_files | {".nojekyll": b""}


def _check_destination(course: Course, out: Path) -> None:
    if course.root.resolve().is_relative_to(out.resolve()) or (out / "source").is_dir():
        raise CannotGrade(f"{out} holds the course's solutions, and would publish them: choose another --out")
    if out.exists() and not out.is_dir():
        raise CannotGrade(f"{out} is a file: choose another --out")
    # Files that are not from an export would be overwritten, or published with the site.
    others = [path for path in out.glob("[!.]*") if path.stem.upper() not in ("CNAME", "LICENSE", "README")]
    if others and not ((out / MANIFEST).is_file() and (out / "jupyter-lite.json").is_file()):
        raise CannotGrade(f"{others[0]} exists and is not from an export: choose another --out")


def _move(site: Path, out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        # The JSON files mark the folder as an export. They go first, so that an interrupted one can be rerun.
        for entry in sorted(site.iterdir(), key=lambda entry: entry.suffix != ".json"):
            if (out / entry.name).is_dir():
                shutil.rmtree(out / entry.name)
            shutil.move(entry, out / entry.name)
    except OSError as error:
        raise CannotGrade(f"cannot write in {out}: {error.strerror or error}") from None
