"""The grader's side of the WebAssembly sandbox: start Deno, send it plans, and read their events."""

import base64
import contextlib
import io
import json
import os
import subprocess
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.messages import LANGUAGE_VARIABLE, language, say
from autograder.model import LACKING, CannotGrade, Outcome
from autograder.run import child, downloads
from autograder.run.execute import Streams
from autograder.run.languages import PYTHON, language_of
from autograder.run.limits import STUCK_SECONDS
from autograder.run.plan import Event, Files, Plan, RunCommand, Runner
from autograder.run.programs import LIGHT_LIBRARIES
from autograder.run.runners import SETTINGS, read_events
from autograder.run.wasm.unsupported import feature_behind_call, feature_behind_crash

# Deno may read any file, but only to load Python: it revokes that permission before students' code runs.
# Listing the allowed paths would fail for a path that has a comma.
DENO_OPTIONS = (
    "--allow-read",
    "--quiet",
    "--no-prompt",
    "--no-config",
    "--no-lock",
    "--no-remote",
    "--no-npm",
)
CLOSE_SECONDS = 10


@dataclass(frozen=True)
class Runtime:
    """The paths of the sandbox's downloaded parts: Deno's executable, Pyodide and NumPy's wheel."""

    deno: Path
    pyodide: Path
    wheels: tuple[Path, ...]

    @classmethod
    def fetched(cls) -> "Runtime":
        """Find the runtime in the cache, and download any part that is missing."""
        return cls(downloads.deno(), downloads.pyodide(), tuple(downloads.wheels(downloads.NUMPY)))


class WasmSandbox(Runner):
    """The runner that carries out plans in WebAssembly. It can run Python only.

    Code may import the standard library, NumPy, and the files of `library`, which maps a path under
    site-packages to a file of this machine.
    """

    has_narrow_integers = has_few_libraries = True

    def __init__(self, runtime: Runtime, library: Mapping[str, Path]) -> None:
        self._runtime, self._library = runtime, library
        self._deno: _Deno | None = None
        self._failure = ""

    def run(self, files: Files, plan: Plan) -> list[Event]:
        if isinstance(action := plan.actions[0], RunCommand):
            tools = language_of(action.language)
            feature = say("lack.processes") if tools is PYTHON else say("lack.language", language=tools.name)
            return [Event("missing", 0, names=[feature]), Event("stopped", 0, outcome=Outcome("crashed"))]
        deno = self._deno = self._deno or self._start()
        try:
            event_lines, ending = deno.ask(_request(files, plan))
        except BaseException:
            self.close()
            raise
        if ending.get("isLast"):
            self.close()
        lines = event_lines.encode().splitlines(keepends=True)
        if ending["end"] == "done":
            lines.append(child.DONE)
        code = ending.get("code", -child.SIGKILL)
        streams = _CapturedStreams(*(text.encode("latin-1") for text in ending.get("streams", ("", ""))))
        events = read_events(lines, plan, streams, (code, ending["end"] == "timeout", ending["seconds"]))
        # An outcome that is LACKING holds back its own question alone, and not the whole copy.
        crashes = [event.outcome.crash for event in events if event.outcome.detail != LACKING]
        missing = [feature_behind_crash(crash) for crash in crashes if crash]
        if ending["end"] == "refused":
            missing.append(feature_behind_call(ending["call"]))
        if names := list(dict.fromkeys(filter(None, missing))):
            events.insert(0, Event("missing", 0, names=names))
        return events

    def close(self) -> None:
        if self._deno:
            self._deno.close()
            self._deno = None

    def _start(self) -> "_Deno":
        """Start Deno.

        A failure is remembered and raised again for later copies, since each try may be slow.
        """
        if not self._failure:
            try:
                return _Deno(self._runtime, self._library)
            except OSError as error:
                self._failure = say("program.no-webassembly", cause=str(error))
        raise CannotGrade(self._failure)


class _Deno:
    """A running Deno process with Python loaded in it. Making one raises OSError if Python does not start."""

    def __init__(self, runtime: Runtime, library: Mapping[str, Path]) -> None:
        env = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        self._home = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        errors = Path(self._home.name, "errors")
        with errors.open("wb") as stderr:
            self._process = subprocess.Popen(
                [runtime.deno, "run", *DENO_OPTIONS, Path(__file__).resolve().with_name("main.mjs")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env=env | {"DENO_DIR": self._home.name, "DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"},
                start_new_session=True,
            )
        start = {
            "pyodide": str(runtime.pyodide),
            "wheels": list(map(str, runtime.wheels)),
            "packages": _archive(library),
            "env": {**SETTINGS, "HOME": "/tmp/work", "LANG": "C.UTF-8", LANGUAGE_VARIABLE: language()},
            "mostFileBytes": child.MAX_FILE_BYTES,
        }
        if self.ask(start)[1]["end"] != "done":
            said = errors.read_text("utf-8", "replace").strip().partition("\n")[0][:300]
            self.close()
            raise OSError(said or f"exit code {self._process.returncode}")

    def ask(self, request: object) -> tuple[str, dict[str, Any]]:
        """Send a request and wait.

        Return the lines of events that Python wrote, and Deno's closing message.
        """
        assert self._process.stdin and self._process.stdout
        event_lines: list[str] = []
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
            for line in self._process.stdout:
                if "end" in (message := json.loads(line)):
                    return "".join(event_lines), message
                event_lines.append(message["events"])
        return "".join(event_lines), {"end": "killed", "seconds": 0.0, "isLast": True}

    def close(self) -> None:
        self._process.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=CLOSE_SECONDS)
        self._home.cleanup()


class _CapturedStreams(Streams):
    """The output that a plan had printed when it was killed, in the form that `read_events` expects."""

    def __init__(self, stdout: bytes, stderr: bytes) -> None:
        self._stdout, self._stderr = stdout, stderr

    def written(self, limit: int) -> tuple[bytes, bytes, bool]:
        return self._stdout[:limit], self._stderr, len(self._stdout) > limit


def _request(files: Files, plan: Plan) -> dict[str, Any]:
    """The message that asks `worker.mjs` to carry out a plan."""
    job = {"plan": plan.to_json(), "files": {name: data.decode("latin-1") for name, data in files.items()}}
    return {
        "job": json.dumps(job),
        "preload": [*LIGHT_LIBRARIES, *plan.preload],
        "limits": {
            "seconds": plan.limits.seconds + STUCK_SECONDS,
            "stuckSeconds": max(action.limits.seconds for action in plan.actions) + STUCK_SECONDS,
            "memory": plan.limits.memory_mb * 2**20,
            "output": plan.limits.output_kb * 1024,
        },
    }


def _archive(library: Mapping[str, Path]) -> str:
    """The library's files as a zip in base 64, for `worker.mjs` to unpack into site-packages."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", strict_timestamps=False) as archive:
        for name, path in library.items():
            archive.write(path, name)
    return base64.b64encode(content.getvalue()).decode()
