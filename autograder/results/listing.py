"""An answer's code as numbered lines, with the faults that were found on each."""

from collections import defaultdict
from collections.abc import Iterable

from autograder.model import Fault


def faults_by_line(faults: Iterable[Fault]) -> dict[int, list[Fault]]:
    """The faults of each faulty line, in the order of the lines."""
    by_line = defaultdict(list)
    for fault in faults:
        for line in fault.lines:
            by_line[line].append(fault)
    return dict(sorted(by_line.items()))
