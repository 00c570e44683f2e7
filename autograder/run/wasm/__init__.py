"""The sandbox of any system: Python in WebAssembly (Pyodide), in a Deno process that has no permission."""
