"""Run students' code within limits of time and memory, and record what it did as Outcomes.

Nothing in this package knows the right answers: `judge.py` compares them. Start with `plan.py`.
"""
