"""The languages in which a program may be written, and the commands that compile and start each."""

import codecs
import re
from dataclasses import dataclass
from pathlib import PurePath

from autograder.messages import say
from autograder.model import COMPILATION_ERROR, CannotGrade, Crash, Outcome, as_crash_source
from autograder.run.comments import without_comments
from autograder.run.plan import Files

MAX_COMPANION_BYTES = 2**20


@dataclass(frozen=True)
class Language:
    """A programming language, with the commands that compile and run a program written in it.

    In a command, `{file}` stands for the source file, `{stem}` for its name without extension, and `{heap}`
    for a memory size in MB. `companions` are the extensions of the other files that a program may include or
    import. `processes` is how many processes the sandbox must let the toolchain start.
    """

    name: str
    suffix: str
    compile: tuple[str, ...] = ()
    run: tuple[str, ...] = ()
    companions: tuple[str, ...] = ()
    processes: int = 0

    @property
    def tools(self) -> tuple[str, ...]:
        """The executables that must be installed for this language, such as `javac` and `java`."""
        commands = [command[0] for command in (self.compile, self.run) if command]
        return tuple(dict.fromkeys(command for command in commands if not command.startswith("./")))


# Options that make Java start fast, and print accents and decimal points alike on every machine.
_JVM = (
    *("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx{heap}m"),
    *("-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Duser.language=en", "-Duser.country=US"),
)
_R_MAIN = "invisible(suppressWarnings(Sys.setlocale('LC_CTYPE','C.UTF-8')));source('{file}',print.eval=TRUE)"

PYTHON = Language("Python", ".py")
JAVA = Language(
    "Java",
    ".java",
    compile=("javac", *(f"-J{option}" for option in _JVM), "-encoding", "UTF-8", "-cp", ".", "{file}"),
    run=("java", *_JVM, "-cp", ".", "{stem}"),
    companions=(".java",),
)
LANGUAGES = (
    PYTHON,
    Language("C", ".c", ("gcc", "-O1", "{file}", "-o", "a.exe", "-lm"), ("./a.exe",), (".h",), processes=8),
    Language(
        "C++", ".cpp", ("g++", "-O1", "{file}", "-o", "a.exe"), ("./a.exe",), (".h", ".hpp"), processes=8
    ),
    JAVA,
    Language("JavaScript", ".js", ("node", "--check", "{file}"), ("node", "{file}"), (".js",)),
    Language("R", ".r", (), ("Rscript", "--vanilla", "-e", _R_MAIN), (".r",), processes=64),
)
PROGRAM_SUFFIXES = tuple(language.suffix for language in LANGUAGES)
CODE_SUFFIXES = (*PROGRAM_SUFFIXES, *(suffix for language in LANGUAGES for suffix in language.companions))
# The extensions of the files that a teacher may supply for programs to import or include.
HELPER_SUFFIXES = tuple(dict.fromkeys([".py", *(suffix for each in LANGUAGES for suffix in each.companions)]))


def language_of(file: str) -> Language:
    """The language of a file, from its extension. An unknown one raises CannotGrade."""
    for language in LANGUAGES:
        if file.lower().endswith(language.suffix):
            return language
    raise CannotGrade(say("program.unknown-extension", file=file, suffixes=", ".join(PROGRAM_SUFFIXES)))


class SourceFiles:
    """The files of a program that is not in Python, made ready for its compiler or interpreter.

    `files` holds the program, under a name that is safe on a command line, and the files that it may include.
    """

    def __init__(self, files: Files, name: str) -> None:
        self.language = language_of(name)
        self._name = name
        self._source = self._as_compiled(name, files[name])
        self._file = PurePath(self._safe_stem() + self.language.suffix)
        self.files: dict[str, bytes] = {}
        for other in files:
            is_companion = other != name and other.lower().endswith(self.language.companions)
            if is_companion and len(content := files[other]) <= MAX_COMPANION_BYTES:
                self.files[other] = self._as_compiled(other, content)
        self.files[self._file.name] = self._source

    @property
    def has_no_code(self) -> bool:
        return not without_comments(self._source.decode(errors="replace")).strip()

    def command(self, template: tuple[str, ...], memory_mb: int) -> list[str]:
        """One of the language's commands, with `{file}`, `{stem}` and `{heap}` filled in."""
        return [
            word.format(file=self._file.name, stem=self._file.stem, heap=memory_mb // 2) for word in template
        ]

    def compilation_error(self, output: str) -> Outcome:
        """Turn a compiler's output into a crashed Outcome that points at the line of the first error.

        The output is rewritten to show the file under the name that the student gave it.
        """
        output = output[:4000].encode("utf-8", "replace").decode()
        output = re.sub(
            rf"(?m)^(?:.*[/\\])?{re.escape(self._file.name)}:", lambda _: f"{self._name}:", output
        )
        first = re.search(rf"(?m)^{re.escape(self._name)}:(\d+)(?:$|\S* .*?error: (.*))", output)
        cause = re.search(r"(?m)(?:[Ee]rror: |(?=undefined reference))(.*)", output)
        crash = Crash(COMPILATION_ERROR, cause[1] if cause else "")
        lines = self._source.decode("utf-8", "replace").split("\n")
        if first and 0 < (line := int(first[1])) <= len(lines):
            crash = Crash(
                crash.kind, first[2] or crash.message, self._name, line, as_crash_source(lines[line - 1])
            )
        return Outcome("crashed", stderr=output, exit_code=-1, crash=crash)

    @staticmethod
    def _as_compiled(name: str, source: bytes) -> bytes:
        # javac and R refuse the byte order mark that some Windows editors put at the start of a file.
        source = source.removeprefix(codecs.BOM_UTF8)
        if name.lower().endswith(JAVA.suffix):
            # Java editors add a `package` line, which would require the file to lie in a folder of that name.
            return re.sub(rb"(?m)^package [\w.]+;", b"", source)
        return source

    def _safe_stem(self) -> str:
        """The name to give the source file, without extension: only ASCII letters, digits and `_`.

        For Java it is the name of the class that has `main`, because javac demands that the two match.
        """
        if self.language is JAVA:
            before_main = re.split(rb"void\s+main\b", self._source, maxsplit=1)[0]
            if classes := re.findall(rb"(?m)^(?:public |final )*class +(\w+)", before_main):
                return str(classes[-1].decode())
        return re.sub(r"\W", "_", PurePath(self._name).stem, flags=re.ASCII)
