"""Show a report to a student: as HTML, as text, or in Jupyter. `wording.py` gives all three their words."""
