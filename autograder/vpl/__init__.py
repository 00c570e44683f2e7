"""Moodle VPL's `.cases` format: reading it, and comparing outputs."""
