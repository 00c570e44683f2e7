"""The sandbox that works on every system: Pyodide, which is Python in WebAssembly, run by Deno.

`runner.py` is the grader's side. It talks to `main.mjs`, whose worker thread (`worker.mjs`) holds Python and
calls `guest.py`. `gate.mjs` and `files.mjs` cut that Python off from the machine.
"""
