"""The `.cases` format of VPL, Moodle's Virtual Programming Lab: read it, write it, and compare outputs."""
