"""The program that `computed.py` starts to run a lesson, one statement at a time.

It reads a job from a JSON file, and writes its results over that file. A first run has every library, and
notes what each statement shows and which variables it changes. A second run is given those results and a list
of `available` libraries, and adds to each statement the missing library that it `needs`, if any.
"""

import ast
import base64
import builtins
import contextlib
import hashlib
import io
import json
import os
import pickle
import re
import sys
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from IPython.utils.capture import capture_output
from traitlets.config import Config

StatementResult = dict[str, Any]


class LessonShell(InteractiveShell):
    """An IPython shell with no window, in which a lesson runs as it would in Jupyter."""

    def enable_matplotlib(self, gui: str | None = None) -> tuple[str, str]:
        """Handle `%matplotlib`: import the library, so that the line fails without it, and change nothing."""
        import matplotlib

        return "inline", matplotlib.get_backend()

    def enable_gui(self, gui: str | None = None) -> None:
        """Do nothing: IPython calls this to start a window's event loop, and there is no window."""


def refuse_imports(root: Path, available: list[str] | None) -> None:
    """From now on, make the lesson and the course's modules fail to import a library that is not `available`.

    None allows them all. A library's own imports are never refused, since it is installed with what it needs.
    Importing from a folder that holds solutions ends this process with an error.
    """
    from autograder.export.bundle import PRIVATE

    original = builtins.__import__
    own = {"__main__", "autograder", *(path.stem for path in root.iterdir())}
    allowed = {"IPython", *own, *sys.stdlib_module_names, *(available or ())}

    def checked(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        library, importer = name.partition(".")[0], (globals or {}).get("__name__", "").partition(".")[0]
        if importer in own and not level:
            if library in PRIVATE:
                print(f"it imports {name}, and {library}/ holds solutions", file=sys.__stderr__, flush=True)
                os._exit(1)
            if available is not None and library not in allowed and not Path(f"{library}.py").exists():
                raise ModuleNotFoundError(f"No module named {library!r}", name=library)
        return original(name, globals, locals, fromlist, level)

    vars(builtins)["__import__"] = checked


def run(shell: LessonShell, code: str, is_last: bool) -> tuple[list[dict[str, str]], BaseException | None]:
    """Run one statement, and return its outputs and the exception that it raised, if any.

    As in Jupyter, the value of a cell's last statement is displayed.
    """
    error = None
    with capture_output() as captured:
        try:
            tree = ast.parse(code)
            last = tree.body[-1] if is_last and not code.rstrip().endswith(";") else None
            if isinstance(last, ast.Expr):
                tree.body.pop()
            exec(compile(tree, "<lesson>", "exec"), shell.user_ns)
            if isinstance(last, ast.Expr):
                value = eval(compile(ast.Expression(last.value), "<lesson>", "eval"), shell.user_ns)
                if value is not None:
                    display(value)
        except (Exception, SystemExit) as raised:
            error = raised
    return outputs_of(captured), error


def outputs_of(captured: Any) -> list[dict[str, str]]:
    """Convert what IPython captured into a list of `{"text": ...}` and `{"html": ...}`.

    Images become HTML.
    """
    outputs = [{"text": captured.stdout}] if captured.stdout else []
    for data in (output.data for output in captured.outputs):
        kind = next((kind for kind in ("image/png", "image/jpeg", "image/svg+xml") if kind in data), None)
        if "text/html" in data:
            outputs.append({"html": data["text/html"]})
        elif kind:
            content = data[kind].encode() if "svg" in kind else data[kind]
            encoded = content if isinstance(content, str) else base64.b64encode(content).decode()
            outputs.append({"html": f'<img src="data:{kind};base64,{encoded.strip()}">'})
        else:
            outputs.append({"text": data.get("text/plain", "") + "\n"})
    for output in outputs:
        if "html" in output:
            output["html"] = re.sub(
                r"(?<=data:image/png;base64,)[\w+/=]+", with_fewer_colours, output["html"]
            )
    return outputs


def with_fewer_colours(png: re.Match[str]) -> str:
    """Reduce a PNG in base 64 to 256 colours, with which a figure looks the same in a third of the bytes."""
    # Use Pillow only if matplotlib has already loaded it: `refuse_imports` might refuse an import here.
    pillow, smaller = sys.modules.get("PIL.Image"), io.BytesIO()
    if pillow is None:
        return png[0]
    picture = pillow.open(io.BytesIO(base64.b64decode(png[0]))).convert("RGBA")
    if picture.getextrema()[3] != (255, 255):
        return png[0]
    picture.convert("RGB").quantize(method=pillow.Quantize.MAXCOVERAGE).save(smaller, "png")
    return min(png[0], base64.b64encode(smaller.getvalue()).decode(), key=len)


def container_digests(namespace: dict[str, Any], code: str) -> dict[str, bytes]:
    """A digest of each list, dictionary, set or array that the code names, to detect changes in place."""
    digests = {}
    for name in set(re.findall(r"\w+", code)) & namespace.keys():
        if isinstance(namespace[name], set) or hasattr(namespace[name], "__setitem__"):
            with contextlib.suppress(Exception):
                digests[name] = hashlib.sha256(pickle.dumps(namespace[name])).digest()
    return digests


def run_with_every_library(shell: LessonShell, cell: list[str]) -> list[StatementResult]:
    """Run a cell's statements, and return for each its outputs, its error and the variables that it changed.

    A plot is only drawn at the end of the cell, and is credited to the statement that began it.
    """
    namespace, results = shell.user_ns, []
    first_to_plot: StatementResult | None = None
    for number, code in enumerate(cell, 1):
        before, digests = dict(namespace), container_digests(namespace, code)
        outputs, error = run(shell, code, number == len(cell))
        changed = {name for name, value in namespace.items() if before.get(name, ...) is not value}
        changed |= {name for name, _ in container_digests(namespace, code).items() - digests.items()}
        results.append({"outputs": outputs, "changed": sorted(changed), "error": error and repr(error)})
        pyplot = sys.modules.get("matplotlib.pyplot")
        if not first_to_plot and pyplot and pyplot.get_fignums():
            first_to_plot = results[-1]
    with capture_output() as captured:
        shell.events.trigger("post_execute")
    if first_to_plot:
        first_to_plot["outputs"] += outputs_of(captured)
    return results


def run_with_available_libraries(
    shell: LessonShell, cell: list[str], results: list[StatementResult], lost: dict[str, str]
) -> None:
    """Run a cell's statements again, and add to each of its `results` the missing library that it `needs`.

    When a statement fails for lack of a library, the variables that it would have changed are deleted, so
    that the statements which depend on it fail too. `lost` maps each such variable to that library. Its key
    "" holds the last library found missing, which is blamed when an error names no variable.
    """
    for number, (code, result) in enumerate(zip(cell, results, strict=True), 1):
        _, error = run(shell, code, number == len(cell))
        result["needs"] = ""
        # An error that the first run had too is the lesson's own, such as a blank left for the student.
        if error is None or (repr(error) == result["error"] and not isinstance(error, ModuleNotFoundError)):
            continue
        name = getattr(error, "name", None) or ""
        library = name if isinstance(error, ModuleNotFoundError) else lost.get(name, lost.get("", ""))
        if library and result["error"]:
            sys.exit(f"this code raises {result['error']}:\n{code.strip()}")
        if library:
            result["needs"] = library
            for name in ["", *result["changed"]]:
                shell.user_ns.pop(name, None)
                lost[name] = library


def main(file: Path) -> None:
    """Run the lesson that the job in `file` describes, and replace the job with the results."""
    job = json.loads(file.read_text())
    sys.path[:0] = [str(Path.cwd()), job["root"]]
    sys.path.append(str(Path(__file__).parents[2]))
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    os.environ["IPYTHONDIR"] = str(file.parent)
    shell: Any = LessonShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    # A widget cannot work without a kernel, so turn widgets off and get their plain HTML instead.
    shell.display_formatter.ipython_display_formatter.enabled = False
    refuse_imports(Path(job["root"]), job.get("available"))
    results = job.get("results")
    if results is None:
        results = [run_with_every_library(shell, cell) for cell in job["cells"]]
    else:
        lost: dict[str, str] = {}
        for cell, known in zip(job["cells"], results, strict=True):
            run_with_available_libraries(shell, cell, known, lost)
    file.write_text(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
