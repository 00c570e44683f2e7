"""Check the variants of a test, and make the students' notebook of each, in `variants/STAGE/N/`.

Their notebooks and cases stay out of release/ and casos/, because every student gets those folders.
"""

from pathlib import Path

from autograder.authoring.generated import obsolete_files
from autograder.authoring.release import released_notebook
from autograder.casebook import FOLDER
from autograder.course import Course
from autograder.course.assignment import Assignment
from autograder.course.scales import items_of
from autograder.course.slots import Role
from autograder.course.variants import VARIANTS
from autograder.model import CannotGrade


def check_variants(master: Assignment) -> None:
    """Refuse variants whose marks could not go in one column, or whose copies could not be told apart."""
    seen: dict[tuple[str, ...], str] = {}
    for name, variant in master.variants.items():
        for first, own in zip(master.questions, variant.questions, strict=True):
            if first != own or items_of(master, first.id) != items_of(variant, own.id):
                raise CannotGrade(
                    f"source/{master.stage}: {first.id} has another title or scale in variant {name}. "
                    "The class shares them, so they must not vary."
                )
        statement = tuple(slot.master.source for slot in variant.having(Role.TEXT, Role.GIVEN))
        if (twin := seen.setdefault(statement, name)) != name:
            raise CannotGrade(f"source/{master.stage}: variants {twin} and {name} have the same statement.")


def variant_releases(master: Assignment) -> dict[Path, bytes]:
    """The students' notebook of each variant, by its path."""
    return {variant.release_file: released_notebook(variant) for variant in master.variants.values()}


def obsolete_variant_files(course: Course) -> list[Path]:
    """The generated files of the variants and the exercises that the masters no longer have."""
    variants = {
        each.cases_home: each for master in course.buildable.values() for each in master.variants.values()
    }
    obsolete = []
    for folder in sorted(course.root.glob(f"{VARIANTS}/*/*")):
        variant = variants.get(folder)
        obsolete += obsolete_files(folder / FOLDER, variant.answers if variant else ())
        if variant is None:
            obsolete.append(folder / f"{folder.parent.name}.ipynb")
    return obsolete
