"""A class's record: its students, the versions that they handed in, and the teacher's decisions.

`book.Gradebook` opens it. docs/record.md describes what is stored, and what is only drawn from it.
"""
