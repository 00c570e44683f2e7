"""Pack an exercise for Moodle VPL, or a stage for Capytale. See docs/platforms.md."""
