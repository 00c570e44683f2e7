"""Grade a class: `grading.grade_class()`, the command that calls it, and nbgrader's plug-in."""
