"""The runner for a class's copies: a bare environment and, by default, Linux's confinement."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from autograder.messages import LANGUAGE_VARIABLE, language
from autograder.model import CannotGrade
from autograder.run.languages import Language
from autograder.run.plan import Plan
from autograder.run.programs import LIGHT_LIBRARIES
from autograder.run.readable import readable_paths
from autograder.run.runners import Confine, ProcessRunner

# Imported by name: it needs libraries that only Linux has.
LINUX = "autograder.run.linux"
# All that students' code gets of the teacher's environment. Programs do not start without them.
KEPT_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "PATHEXT")


@dataclass(frozen=True)
class Policy:
    """Confined code may import `packages`, wherever they lie, and reads nothing else of `private`."""

    packages: tuple[str, ...]
    private: tuple[Path, ...]


def confining(packages: tuple[str, ...], *private: Path) -> Policy:
    """The policy that also hides the teacher's home and temporary files. Refuses if it cannot hold."""
    # In some containers, even asking whether Landlock is there is an error.
    with suppress(OSError):
        if sys.platform == "linux" and import_module(LINUX).AVAILABLE:
            return Policy(packages, (*private, Path.home(), Path(tempfile.gettempdir())))
    raise CannotGrade(
        "Students' code cannot be confined here: that takes Linux 5.13 or later with Landlock. On Windows, "
        "grade in WSL 2. If you trust every copy with your files and your network, add --unconfined "
        "(for nbgrader: c.GradeCopies.unconfined = True in nbgrader_config.py)."
    )


class Sandbox(ProcessRunner):
    """With no `policy`, code still has its limits and a bare environment, but all the teacher's rights."""

    def __init__(self, policy: Policy | None) -> None:
        self._policy = policy
        self._readable: dict[Language, list[str]] = {}
        self._home = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        self._counter = import_module(LINUX).ProcessCounter(self._home.name) if policy else None
        env = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        env |= {"HOME": self._home.name, "LANG": "C.UTF-8", "JOBLIB_MULTIPROCESSING": "0"}
        env[LANGUAGE_VARIABLE] = language()
        # With another home and current folder, Python would not find all that it finds here.
        env["PYTHONPATH"] = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        super().__init__(env)

    def close(self) -> None:
        super().close()
        if self._counter:
            self._counter.close()
        self._home.cleanup()

    def to_preload(self, plan: Plan) -> Sequence[str]:
        # Python must list a folder to find a package in it, and the course folder may not be listed.
        needed = [LINUX, *self._policy.packages] if self._policy else []
        # With all the light ones loaded, most copies share one warm interpreter.
        return list(dict.fromkeys([*needed, *LIGHT_LIBRARIES, *plan.preload]))

    def confinement(self, language: Language) -> Confine | None:
        if not (self._policy and self._counter):
            return None
        if language not in self._readable:
            self._readable[language] = readable_paths(
                self._policy.packages, language.tools, self._policy.private
            )
        return LINUX, "confine", (self._readable[language], self._counter.address, language.processes)
