"""Time a first `python start.py` until JupyterLab answers, and weigh what it leaves, beside b2b6448's.

    python -m benchmarks.start [ROUNDS]

Each start has a new copy of the project, from git, and new caches. The size counts those caches too.
"""

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).parents[1]
BASELINE = "b2b6448"
TARGET_RATIO = 3


def first_start(commit: str) -> tuple[float, float, float]:
    """Seconds, then the megabytes of `.venv` and of the caches."""
    with tempfile.TemporaryDirectory() as scratch:
        clone, cache = Path(scratch, "clone"), Path(scratch, "cache")
        clone.mkdir()
        files = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "x"], input=files, cwd=clone, check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        env |= {"PIP_CACHE_DIR": str(cache / "pip"), "UV_CACHE_DIR": str(cache / "uv")}
        options = ["--no-browser", f"--port={port}", "--ip=127.0.0.1", "--IdentityProvider.token=t"]
        started = time.perf_counter()
        command, quiet = [sys.executable, "start.py", "--", *options], subprocess.DEVNULL
        with subprocess.Popen(command, cwd=clone, env=env, stdout=quiet, stderr=quiet) as server:
            try:
                while not answers(f"http://127.0.0.1:{port}/lab?token=t"):
                    if server.poll() is not None:
                        sys.exit(f"The start of {commit} failed.")
                    time.sleep(0.1)
                seconds = time.perf_counter() - started
            finally:
                server.terminate()
        return seconds, megabytes(clone / ".venv"), megabytes(cache)


def answers(address: str) -> bool:
    try:
        with build_opener(ProxyHandler({})).open(address) as page:
            return b"JupyterLab" in page.read()
    except OSError:
        return False


def megabytes(folder: Path) -> float:
    """On disk, where a small file takes a whole block."""
    return sum(path.lstat().st_blocks for path in folder.rglob("*")) * 512 / 10**6


def main(rounds: int) -> int:
    results = [(first_start(BASELINE), first_start("HEAD")) for _ in range(rounds)]
    theirs, ours = (
        [statistics.median(values) for values in zip(*side, strict=True)]
        for side in zip(*results, strict=True)
    )
    for name, (seconds, environment, caches) in {BASELINE: theirs, "HEAD": ours}.items():
        print(f"{name}: {seconds:.1f} s, {environment:.0f} MB in .venv, {caches:.0f} MB in caches")
    ratio, size = theirs[0] / ours[0], ours[1] + ours[2]
    print(f"ratio {ratio:.1f} (target {TARGET_RATIO}), {size:.0f} MB")
    return int(ratio < TARGET_RATIO)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1))
