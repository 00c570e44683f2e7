"""The program that runs a lesson for `computed.py`, statement by statement. It answers in its job's file.

With every library, it notes what each statement shows and which names it changes. Given those results and the
`available` libraries, it adds the library for lack of which a statement fails.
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

Result = dict[str, Any]


class Shell(InteractiveShell):
    def enable_matplotlib(self, gui: str | None = None) -> tuple[str, str]:
        """`%matplotlib` needs the library, and changes nothing here."""
        import matplotlib

        return "inline", matplotlib.get_backend()

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no window."""


def refuse_imports(root: Path, available: list[str] | None) -> None:
    """Only the lesson and the course are held to `available`: a library comes with what it needs."""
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


def run(shell: Shell, code: str, is_last: bool) -> tuple[list[dict[str, str]], BaseException | None]:
    """What the statement shows, and its error. As in Jupyter, a cell shows its last value and its plots."""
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
            output["html"] = re.sub(r"(?<=data:image/png;base64,)[\w+/=]+", lighter, output["html"])
    return outputs


def lighter(png: re.Match[str]) -> str:
    """With 256 colours, a figure looks the same in a third of the bytes. Pillow comes with matplotlib."""
    # A lesson's own imports go through `refuse_imports`, and this one must not.
    pillow, smaller = sys.modules.get("PIL.Image"), io.BytesIO()
    if pillow is None:
        return png[0]
    picture = pillow.open(io.BytesIO(base64.b64decode(png[0]))).convert("RGBA")
    if picture.getextrema()[3] != (255, 255):
        return png[0]
    picture.convert("RGB").quantize(method=pillow.Quantize.MAXCOVERAGE).save(smaller, "png")
    return min(png[0], base64.b64encode(smaller.getvalue()).decode(), key=len)


def contents(namespace: dict[str, Any], code: str) -> dict[str, bytes]:
    """A digest of each list, table or array that the code names, to see whether it is changed in place."""
    digests = {}
    for name in set(re.findall(r"\w+", code)) & namespace.keys():
        if isinstance(namespace[name], set) or hasattr(namespace[name], "__setitem__"):
            with contextlib.suppress(Exception):
                digests[name] = hashlib.sha256(pickle.dumps(namespace[name])).digest()
    return digests


def with_every_library(shell: Shell, cell: list[str]) -> list[Result]:
    namespace, results = shell.user_ns, []
    plotter: Result | None = None
    for number, code in enumerate(cell, 1):
        before, digests = dict(namespace), contents(namespace, code)
        outputs, error = run(shell, code, number == len(cell))
        changed = {name for name, value in namespace.items() if before.get(name, ...) is not value}
        changed |= {name for name, _ in contents(namespace, code).items() - digests.items()}
        results.append({"outputs": outputs, "changed": sorted(changed), "error": error and repr(error)})
        pyplot = sys.modules.get("matplotlib.pyplot")
        if not plotter and pyplot and pyplot.get_fignums():
            plotter = results[-1]
    with capture_output() as captured:
        shell.events.trigger("post_execute")
    if plotter:
        plotter["outputs"] += outputs_of(captured)
    return results


def without_some(shell: Shell, cell: list[str], results: list[Result], lost: dict[str, str]) -> None:
    """What a failed statement would have changed is removed, so that whatever needs it fails in turn.

    `lost` gives the library behind each such name, and the latest one under "".
    """
    for number, (code, result) in enumerate(zip(cell, results, strict=True), 1):
        _, error = run(shell, code, number == len(cell))
        result["needs"] = ""
        # An error that comes either way is the lesson's own, such as a blank to fill in.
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
    job = json.loads(file.read_text())
    sys.path[:0] = [str(Path.cwd()), job["root"]]
    sys.path.append(str(Path(__file__).parents[2]))
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    os.environ["IPYTHONDIR"] = str(file.parent)
    shell: Any = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    # A widget needs a kernel: its plain HTML stands for it.
    shell.display_formatter.ipython_display_formatter.enabled = False
    refuse_imports(Path(job["root"]), job.get("available"))
    results = job.get("results")
    if results is None:
        results = [with_every_library(shell, cell) for cell in job["cells"]]
    else:
        lost: dict[str, str] = {}
        for cell, known in zip(job["cells"], results, strict=True):
            without_some(shell, cell, known, lost)
    file.write_text(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
