"""Export the course for other platforms: Moodle VPL, Capytale, or a static site. See docs/platforms.md."""
