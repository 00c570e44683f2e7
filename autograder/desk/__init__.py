"""The teacher's desk: a Jupyter Server extension, behind Jupyter's own token."""

from pathlib import Path
from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    from autograder.desk.courses import OpenCourse
    from autograder.desk.handlers import routes

    course = OpenCourse(Path(server.root_dir), server.log)
    course.course.set_language()
    server.web_app.add_handlers(".*$", routes(server.base_url, course))
