"""What a course's `nbgrader_config.py` says about its folders, its markers and its time limit."""

import ast
import contextlib
import glob
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from traitlets.config import Config

from autograder.model import CannotGrade

CALLS_THIS_GRADER = re.compile(rb"^[^#\n]*\bconfigure_grading\(", re.MULTILINE)
CONFIG_FILE = "nbgrader_config.py"
# nbgrader's own defaults. They are repeated here because importing nbgrader takes a second.
DEFAULTS: dict[str, dict[str, Any]] = {
    "CourseDirectory": {
        "directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
        "source_directory": "source",
        "release_directory": "release",
        "submitted_directory": "submitted",
        "ignore": [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"],
    },
    "ClearSolutions": {"begin_solution_delimeter": "BEGIN SOLUTION"},
    "ClearHiddenTests": {"begin_test_delimeter": "BEGIN HIDDEN TESTS"},
    "ClearMarkScheme": {"begin_mark_scheme_delimeter": "BEGIN MARK SCHEME"},
    "InstantiateTests": {"autotest_delimiter": "AUTOTEST"},
    "IncludeHeaderFooter": {"header": "", "footer": ""},
    "Autograde": {"exclude_overwriting": {}},
}
# The time limit of a cell where the configuration lifts it, with None or -1.
UNLIMITED_SECONDS = 3600


@dataclass(frozen=True)
class Settings:
    """The settings of the course at `root`.

    `config` holds the sections of DEFAULTS. `timeout` is a cell's limit in seconds, if the course sets one.
    `is_ours` is true if the course sends nbgrader's commands through this grader, which hands out
    `STAGE.ipynb` and none of the drafts beside it.
    """

    root: Path
    config: Any
    timeout: float | None
    is_ours: bool

    @classmethod
    def of(cls, root: Path) -> "Settings":
        config = Config({name: {} for name in DEFAULTS})
        for name, section in DEFAULTS.items():
            config[name].update({key: type(value)(value) for key, value in section.items()})
        path = root / CONFIG_FILE
        text = _load(path, config) if path.is_file() else b""
        timeout = None
        for section in (config.ExecutePreprocessor, config.Execute):
            if "timeout" in section:
                timeout = section.timeout if (section.timeout or 0) > 0 else UNLIMITED_SECONDS
        # Settings are pickled for the workers, and a plug-in's class in another section could not be.
        kept = Config({name: config[name] for name in DEFAULTS})
        kept.Autograde = Config(exclude_overwriting=config.Autograde.exclude_overwriting)
        return cls(root, kept, timeout, bool(CALLS_THIS_GRADER.search(text)))

    def directory(self, step: str) -> Path:
        """The folder of one of nbgrader's steps: "source", "release" or "submitted"."""
        return self.root / str(self.config.CourseDirectory[f"{step}_directory"])

    def folder(self, step: str, stage: str) -> Path:
        """An assignment's folder of masters, for the step "source", or of released files, for "release"."""
        names = self.config.CourseDirectory
        return self.root / str(names.directory_structure).format(
            nbgrader_step=names[f"{step}_directory"], student_id=".", assignment_id=stage
        )

    def folders(self, step: str) -> dict[str, Path]:
        """The folders that exist at a step, by stage."""
        # No path can hold this character, so it shows where the stage goes.
        before, _, after = str(self.folder(step, "\0")).partition("\0")
        folders = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
        return {folder.removeprefix(before).removesuffix(after): Path(folder) for folder in folders}

    def stages(self) -> list[str]:
        """The names of the folders of masters that hold a notebook to grade."""
        return sorted(filter(self.graded_notebooks, self.folders("source")))

    def graded_notebooks(self, stage: str) -> list[str]:
        """The masters that were released or, before any was, those that would be."""
        masters, released = self.notebooks("source", stage), self.notebooks("release", stage)
        to_release = [name for name in masters if name == stage or not self.is_ours]
        return [name for name in masters if name in released] or to_release

    def unreleased_notebooks(self, stage: str) -> list[str]:
        """The masters that nbgrader would release today, and that are not graded since students lack them."""
        graded = self.graded_notebooks(stage)
        return [name for name in self.notebooks("source", stage) if name not in graded and not self.is_ours]

    def added_notebook(self, place: str) -> Path | None:
        """The notebook that nbgrader adds to each release as its "header" or its "footer", if it is there."""
        name = self.config.IncludeHeaderFooter[place]
        return self.root / name if name and (self.root / name).is_file() else None

    def notebooks(self, step: str, stage: str) -> list[str]:
        """The names of an assignment's notebooks at this step, without their extension."""
        paths = self.folder(step, stage).glob("*.ipynb")
        return sorted(
            path.stem for path in paths if not (path.name.startswith(".") or self.ignores(path.name))
        )

    def ignores(self, name: str) -> bool:
        """Whether nbgrader leaves out a file or a folder of this name."""
        return any(Path(name).match(pattern) for pattern in self.config.CourseDirectory.ignore)


def _load(path: Path, config: Config) -> bytes:
    """Run a file of settings on `config`, and give its text.

    Its calls to this grader are left out: they would load nbgrader, and read the course that is being read.
    So is any line that fails without them. The gradebook runs the file whole, and reports its true faults.
    """
    text = path.read_bytes()
    try:
        statements = ast.parse(text, path).body
    except (SyntaxError, ValueError) as error:
        raise CannotGrade(f"{path}: {error!r}") from None
    namespace = {
        "c": config,
        "get_config": lambda: config,
        "load_subconfig": lambda name: _load(path.parent / name, config),
        "__file__": str(path),
    }
    for statement in statements:
        if not ast.unparse(statement).startswith(("from autograder", "import autograder")):
            with contextlib.suppress(Exception):
                exec(compile(ast.Module([statement], []), path, "exec"), namespace)
    return text
