"""The teacher's desk: a Jupyter Server extension, behind Jupyter's own token."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    from autograder.desk.courses import OpenCourse
    from autograder.desk.handlers import routes
    from autograder.grade.plugin import CLASS_VARIABLE
    from autograder.model import CannotGrade

    course = OpenCourse(Path(server.root_dir), server.log)
    course.course.set_language()
    # Formgrader and the desk would race to create a new gradebook. The desk's pages tell of any fault.
    with suppress(CannotGrade, OSError):
        gradebook = course.gradebook(os.environ.get(CLASS_VARIABLE, ""))
        with gradebook.reading() as record:
            stages = [stage.stage for stage in gradebook.stages(record)]
        # After a crash or a restored backup, Formgrader must not show one copy beside another's marks.
        gradebook.draw(stages)
    threading.Thread(target=course.keep_filing, daemon=True).start()
    server.web_app.add_handlers(".*$", routes(server.base_url, course))
