"""Everything that knows how earlier releases stored a class.

Format 1 (release b2b6448) used nbgrader's tables and the notebooks of `autograded/`, and kept no handed-in
file. Format 2 (release cd95c32) added tables named `autograder_*`, and a zip of each version in `versions/`.
One gradebook may hold copies of both formats, and copies that nbgrader alone graded.

`upgrade.migrate` turns all of it into today's record, once. `regrading` lets the teacher's decisions follow a
copy that is graded again afterwards.
"""
