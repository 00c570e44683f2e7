"""Load the grader as a kernel starts in a course's folder, so that even its first error is explained.

Kernels run this file through PYTHONSTARTUP, in the student's namespace: `__import__` leaves no name there.
"""

if __import__("os").path.isdir("casos"):
    __import__("autograder.suite")
