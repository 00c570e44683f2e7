"""Find a student's answers in their files, even where the copy is damaged."""
