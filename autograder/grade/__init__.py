"""Grade a class: `grading.grade_class()`. See docs/architecture.md for the path of a mark."""
