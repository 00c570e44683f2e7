"""Choose and open the sandbox in which a class's copies run: Linux's, WebAssembly, or none."""

import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from autograder.messages import LANGUAGE_VARIABLE, language
from autograder.model import CannotGrade
from autograder.run.languages import Language
from autograder.run.plan import Plan, Runner, RunScript
from autograder.run.programs import LIGHT_LIBRARIES
from autograder.run.readable import library_samples, outside_libraries, portable_files, readable_paths
from autograder.run.runners import Confine, ProcessRunner
from autograder.run.wasm.runner import Runtime, WasmSandbox

SANDBOXES = ("linux", "wasm")
UNCONFINED = "none"
# IPython runs the cells, with these packages.
IPYTHON = ("IPython", "decorator", "pygments", "traitlets", "typing_extensions")
# This module is imported only when it is used, since it needs libraries that exist on Linux alone.
LINUX = "autograder.run.linux"
# The only environment variables of the teacher's that students' code sees. Programs need them to start.
KEPT_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "PATHEXT")

SELF_CHECK = b"""
import sys
secret, *libraries = sys.argv[1:]
for library in libraries:
    open(library, "rb").read(1)
open("scratch", "w").close()
try:
    open(secret)
except PermissionError:
    print("confined")
"""


@dataclass(frozen=True)
class Policy:
    """Which sandbox to use, and what code may see in it. `kind` is "linux", "wasm" or "none".

    Code may import `packages`, and can read nothing else in the `private` folders. When a Linux machine has
    to fall back on WebAssembly, `fault` says why.
    """

    kind: str
    packages: tuple[str, ...]
    private: tuple[Path, ...]
    fault: str = ""

    def open(self) -> Runner:
        """Make a runner that applies this policy."""
        if self.kind == "wasm":
            return WasmSandbox(Runtime.fetched(), portable_files([*self.packages, *IPYTHON], self.private))
        return Sandbox(self if self.kind == "linux" else None)


def confining(packages: tuple[str, ...], *private: Path, kind: str = "") -> Policy:
    """Choose the sandbox in which code may import `packages`, but not read the `private` folders.

    The teacher's home and temporary folders are always private too. With no `kind`, Linux's sandbox is chosen
    if it passes a self-test, and WebAssembly otherwise.
    """
    private = (*private, Path.home(), Path(tempfile.gettempdir()))
    if kind == UNCONFINED:
        return Policy(kind, packages, private)
    if kind not in ("", *SANDBOXES):
        raise CannotGrade(f"The sandbox is {' or '.join(SANDBOXES)}, not {kind}.")
    fault = ""
    if kind != "wasm":
        linux = Policy("linux", packages, private)
        if not (fault := _why_linux_sandbox_fails(linux)):
            return linux
        if kind == "linux":
            raise CannotGrade(f"The Linux sandbox does not work here: {fault}. Use --sandbox wasm.")
    # Download the runtime now, so that the workers do not all try to at the same time.
    Runtime.fetched()
    return Policy("wasm", packages, private, fault if sys.platform == "linux" else "")


def _why_linux_sandbox_fails(policy: Policy) -> str:
    """Run a small program in the Linux sandbox. Return what went wrong, or "" if the sandbox works.

    A real run is needed: Landlock may be present and yet deny what it was told to allow, as under /mnt/c in
    WSL.
    """
    try:
        # In some containers, even asking whether Landlock is there is an error.
        if sys.platform != "linux" or not import_module(LINUX).AVAILABLE:
            return "it takes Linux 5.13 or later, with Landlock"
        with tempfile.NamedTemporaryFile() as secret, Sandbox(policy) as sandbox:
            arguments = [secret.name, *map(str, library_samples(policy.packages))]
            events = sandbox.run({"check.py": SELF_CHECK}, Plan([RunScript("check.py", [("", arguments)])]))
    except (OSError, ImportError, CannotGrade) as error:
        return str(error).strip().splitlines()[-1]
    outcome = events[-1].outcome
    if outcome.crash:
        return outcome.crash.message
    return "" if outcome.stdout == "confined\n" else "it let a private file be read"


class Sandbox(ProcessRunner):
    """The runner that confines each job with Linux's Landlock and seccomp.

    With no `policy`, nothing is confined: code has its limits and an almost empty environment, but can do
    whatever the teacher can.
    """

    def __init__(self, policy: Policy | None) -> None:
        self._policy = policy
        self._packages = outside_libraries(policy.packages) if policy else []
        self._readable: dict[Language, list[str]] = {}
        self._home = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        self._counter = import_module(LINUX).ProcessCounter(self._home.name) if policy else None
        env = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        env |= {"HOME": self._home.name, "LANG": "C.UTF-8", "JOBLIB_MULTIPROCESSING": "0"}
        env[LANGUAGE_VARIABLE] = language()
        # The child has another home and working directory, so tell it where this Python finds its modules.
        env["PYTHONPATH"] = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        super().__init__(env)

    def close(self) -> None:
        super().close()
        if self._counter:
            self._counter.close()
        self._home.cleanup()

    def to_preload(self, plan: Plan) -> Sequence[str]:
        # Import the course's packages before confinement: finding one requires listing the course's folder,
        # which the sandbox forbids.
        # Ours comes with LINUX. It is named only if the master asks for it: see `cells.CellRunner`.
        needed = [LINUX, *(name for name in self._packages if name != "autograder")] if self._policy else []
        # Always preloading the light libraries lets most copies share the same warm interpreter.
        return list(dict.fromkeys([*needed, *LIGHT_LIBRARIES, *plan.preload]))

    def confinement(self, language: Language) -> Confine | None:
        if not (self._policy and self._counter):
            return None
        if language not in self._readable:
            self._readable[language] = readable_paths(self._packages, language.tools, self._policy.private)
        return LINUX, "confine", (self._readable[language], self._counter.address, language.processes)
