"""The outline of a course, from which the site draws its home page."""

from typing import Any

from autograder.export.site.material import Material


def outline(material: Material) -> dict[str, Any]:
    return {"stages": [{"id": stage} for stage in material.course.releasable]}
