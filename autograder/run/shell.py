"""IPython's shell, set up to run a notebook's cells as a kernel does, with no screen and no disk."""

import ast
import re
import sys
import tempfile
from collections.abc import Callable, Coroutine
from typing import Any

from IPython.core.builtin_trap import BuiltinTrap
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from autograder.run.inspection import parse

# What a value or a figure shows, by media type, such as {"text/plain": "3"}.
Display = dict[str, Any]
# Runs one statement of a cell, and gives True if it failed.
RunStatement = Callable[[ast.stmt], Coroutine[Any, Any, bool]]
# Runs all the statements of a cell with a RunStatement, and gives True if the cell failed.
RunStatements = Callable[[list[ast.stmt], RunStatement], Coroutine[Any, Any, bool]]


class _LastValue(DisplayHook):
    """Hands the value of a cell's last line to the shell, where a terminal would print `Out[1]: ...`."""

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Display, md_dict: Any = None) -> None:
        shell: Any = self.shell
        shell.displays.append(format_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(DisplayPublisher):
    """Hands to the shell what `display()` and `plt.show()` show."""

    def publish(self, data: Display, *_: Any, **__: Any) -> None:
        shell: Any = self.shell
        shell.displays.append(data)

    def clear_output(self, wait: bool = False) -> None:
        shell: Any = self.shell
        shell.displays.clear()


class Shell(InteractiveShell):
    """Runs cells in `namespace`. It gathers their `errors` and their `displays`, and prints neither.

    Set `run_statements` to take charge of the next cell's statements, one at a time.
    """

    def __init__(self, namespace: dict[str, Any] | None = None) -> None:
        self.errors: list[BaseException] = []
        self.displays: list[Display] = []
        self.run_statements: RunStatements | None = None
        self._memory: dict[str, Any] = {}
        # IPython sets up a profile, and nothing here reads it afterwards.
        with tempfile.TemporaryDirectory() as profile:
            super().__init__(  # type: ignore[no-untyped-call]
                user_ns=namespace,
                ipython_dir=profile,
                config=Config(HistoryManager={"enabled": False, "hist_file": ":memory:"}),
                displayhook_class=_LastValue,
                display_pub_class=_Displays,
            )

    # Making a shell changes nothing in the process, which may go on to run programs or to build a course.

    @property
    def db(self) -> dict[str, Any]:
        """Where magics such as `%cd` remember things, in place of the profile."""
        return self._memory

    @db.setter
    def db(self, _: Any) -> None:
        pass

    def init_virtualenv(self) -> None:
        pass

    def init_sys_modules(self) -> None:
        pass

    def init_builtins(self) -> None:
        self.builtin_trap = BuiltinTrap(shell=self)

    def atexit_operations(self) -> None:
        pass

    # Running a cell

    def transform_cell(self, raw_cell: str) -> str:
        # Plain Python keeps its line numbers this way, and IPython need not read it. A single line may be a
        # magic without its sign, such as `ls`.
        if "\n" in raw_cell.strip() and parse(raw_cell):
            return raw_cell
        return str(super().transform_cell(raw_cell))  # type: ignore[no-untyped-call]

    async def run_ast_nodes(  # type: ignore[override]
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str = "last_expr", **options: Any
    ) -> bool:
        run_nodes = super().run_ast_nodes
        # A magic such as `%%capture` comes here again for its own cell, which then runs whole.
        run_statements, self.run_statements = self.run_statements, None
        if run_statements is None:
            return bool(await run_nodes(nodelist, cell_name, interactivity, **options))

        async def run_statement(statement: ast.stmt) -> bool:
            shown = interactivity if statement is nodelist[-1] else "none"
            return bool(await run_nodes([statement], cell_name, shown, **options))

        return await run_statements(nodelist, run_statement)

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        if error := (exc_tuple or sys.exc_info())[1]:
            self.errors.append(error)

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        """Keep no traceback in the history: colouring one takes longer than grading a copy."""
        return {}

    # What a notebook asks of the person who runs it, or of their machine

    def ask_yes_no(self, *_: Any, **__: Any) -> bool:
        return True

    def ask_exit(self) -> None:
        raise SystemExit

    def system(self, cmd: str) -> None:
        """Skip a `!command` line."""

    def getoutput(self, *_: Any, **__: Any) -> SList:
        """Skip the command of `lines = !command`, and give no lines."""
        return SList()

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        return super().run_line_magic(magic_name, _timed_once(magic_name, line), _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        return super().run_cell_magic(magic_name, _timed_once(magic_name, line), cell)  # type: ignore[no-untyped-call]

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """Draw in the notebook, whatever `%matplotlib` asks for."""
        return super().enable_matplotlib("inline")  # type: ignore[no-untyped-call]

    def enable_gui(self, gui: str | None = None) -> None:
        """Do nothing: IPython calls this to start a window's event loop, and there is no window."""


def _timed_once(magic_name: str, line: str) -> str:
    """The line of a magic, with options that make `%timeit` run its code once rather than for seconds."""
    if magic_name != "timeit":
        return line
    return "-n1 -r1 " + re.sub(r"^((?:\s*-[oqtc])*)(?:\s*-[nr]\s*\d+)+", r"\1", line)
