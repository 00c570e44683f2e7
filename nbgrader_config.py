"""nbgrader's settings for this course. nbgrader reads them when it is run in this folder."""

from pathlib import Path

from autograder.authoring.release import configure_release
from autograder.grade.plugin import configure_grading

c = get_config()  # noqa: F821 - nbgrader provides it
root = Path(__file__).absolute().parent

c.CourseDirectory.course_id = "voisins"
c.Exchange.root = str(root / "exchange")
configure_release(c, root, with_cases=False)
configure_grading(c)
