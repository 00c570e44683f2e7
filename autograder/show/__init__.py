"""A report as HTML, as text, and in Jupyter. All say the same thing, from `wording`."""
