"""The students' material as a static JupyterLite site. `kernel.py` and `web/` run in their browser."""
