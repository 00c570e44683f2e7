"""Check that every pinned package has a wheel for teachers' machines, where nothing can be compiled.

Run it with `python -m tests.systems.wheels`. It asks the index as `start.py` does, and installs no pin.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import start
from autograder.run.downloads import DENO

VERSIONS = ("3.11", "3.12", "3.13", "3.14")
# Each machine as uv names it, with its versions of Python and what the grader fetches there later.
# Windows on ARM runs the Deno of x86-64, and PyYAML has no wheel for its Python 3.11.
MACHINES = {
    "x86_64-pc-windows-msvc": (VERSIONS, [DENO]),
    "aarch64-pc-windows-msvc": (VERSIONS[1:], []),
    "x86_64-apple-darwin": (VERSIONS, [DENO]),
    "aarch64-apple-darwin": (VERSIONS, [DENO]),
}


def main():
    lacking = []
    with tempfile.TemporaryDirectory() as scratch:
        install = ["install", "--dry-run", "--only-binary=:all:", "--target", str(Path(scratch, "nothing"))]
        for machine, (versions, fetched_later) in MACHINES.items():
            for version in versions:
                system = ["--python-platform", machine, "--python-version", version]
                try:
                    start.uv(Path(scratch), *install, *system, "-r", "requirements.txt", *fetched_later)
                except subprocess.CalledProcessError:
                    lacking.append(f"{machine} with Python {version}")
    if lacking:
        sys.exit(f"The pins cannot be installed from wheels on: {', '.join(lacking)}. The causes are above.")
    print("Every pin has its wheels for Windows and macOS.")


if __name__ == "__main__":
    main()
