"""The grader's end: it starts Deno, sends it plans, and reads their events."""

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
from autograder.model import CannotGrade, Outcome
from autograder.run import child, downloads
from autograder.run.execute import Streams
from autograder.run.languages import PYTHON, language_of
from autograder.run.limits import STUCK_SECONDS
from autograder.run.plan import Event, Files, Plan, RunCommand, Runner
from autograder.run.programs import LIGHT_LIBRARIES
from autograder.run.runners import SETTINGS, read_events
from autograder.run.wasm.lacks import lack_of_call, lack_of_crash

# It gives up the right to read once Python has started. A list of paths could hold none with a comma.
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
    deno: Path
    pyodide: Path
    wheels: tuple[Path, ...]

    @classmethod
    def fetched(cls) -> "Runtime":
        return cls(downloads.deno(), downloads.pyodide(), tuple(downloads.wheels(downloads.NUMPY)))


class WasmSandbox(Runner):
    """Code finds Python's own library, NumPy, and the `library` files, by their path in site-packages."""

    has_narrow_integers = True

    def __init__(self, runtime: Runtime, library: Mapping[str, Path]) -> None:
        self._runtime, self._library = runtime, library
        self._deno: _Deno | None = None
        self._failure = ""

    def run(self, files: Files, plan: Plan) -> list[Event]:
        if isinstance(action := plan.actions[0], RunCommand):
            tools = language_of(action.language)
            lack = say("lack.processes") if tools is PYTHON else say("lack.language", language=tools.name)
            return [Event("lacks", 0, names=[lack]), Event("stopped", 0, outcome=Outcome("crashed"))]
        deno = self._deno = self._deno or self._start()
        try:
            told, ending = deno.ask(_request(files, plan))
        except BaseException:
            self.close()
            raise
        if ending.get("isLast"):
            self.close()
        lines = told.encode().splitlines(keepends=True)
        if ending["end"] == "done":
            lines.append(child.DONE)
        code = ending.get("code", -child.SIGKILL)
        streams = _Left(*(text.encode("latin-1") for text in ending.get("streams", ("", ""))))
        events = read_events(lines, plan, streams, (code, ending["end"] == "timeout", ending["seconds"]))
        lacks = [lack_of_crash(event.outcome.crash) for event in events if event.outcome.crash]
        if ending["end"] == "refused":
            lacks.append(lack_of_call(ending["call"]))
        if names := list(dict.fromkeys(filter(None, lacks))):
            events.insert(0, Event("lacks", 0, names=names))
        return events

    def close(self) -> None:
        if self._deno:
            self._deno.close()
            self._deno = None

    def _start(self) -> "_Deno":
        """One failure stands for every copy, as each try may take long."""
        if not self._failure:
            try:
                return _Deno(self._runtime, self._library)
            except OSError as error:
                self._failure = say("program.no-webassembly", cause=str(error))
        raise CannotGrade(self._failure)


class _Deno:
    """Raises OSError if it does not get as far as a working Python."""

    def __init__(self, runtime: Runtime, library: Mapping[str, Path]) -> None:
        env = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        self._home = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        errors = Path(self._home.name, "errors")
        with errors.open("wb") as stderr:
            self._process = subprocess.Popen(
                [runtime.deno, "run", *DENO_OPTIONS, Path(__file__).with_name("main.mjs")],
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
        """What Python told, and how the request ended."""
        assert self._process.stdin and self._process.stdout
        told: list[str] = []
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
            for line in self._process.stdout:
                if "end" in (message := json.loads(line)):
                    return "".join(told), message
                told.append(message["events"])
        return "".join(told), {"end": "killed", "seconds": 0.0, "isLast": True}

    def close(self) -> None:
        self._process.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=CLOSE_SECONDS)
        self._home.cleanup()


class _Left(Streams):
    """What a plan had printed when it was ended."""

    def __init__(self, stdout: bytes, stderr: bytes) -> None:
        self._stdout, self._stderr = stdout, stderr

    def written(self, limit: int) -> tuple[bytes, bytes, bool]:
        return self._stdout[:limit], self._stderr, len(self._stdout) > limit


def _request(files: Files, plan: Plan) -> dict[str, Any]:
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
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", strict_timestamps=False) as archive:
        for name, path in library.items():
            archive.write(path, name)
    return base64.b64encode(content.getvalue()).decode()
