"""What a statement says is accepted passes every case."""

import pytest

from autograder import TestSuite

ACCEPTED = [
    ("pokemon_to_coord", "pok", "[pok['vitesse'], pok['defense']]"),
    ("distance_euclidienne", "a, b", "math.hypot(a[0] - b[0], a[1] - b[1])"),
    ("distance_euclidienne_nd", "a, b", "math.hypot(*(x - y for x, y in zip(a, b)))"),
    ("element_majoritaire", "e", "Counter(e).most_common(1)[0][0]"),
    ("element_majoritaire", "e", "max(e, key=e.count)"),
    ("vote", "e, classes", "max(classes, key=lambda c: Counter(e)[c])"),
    ("matrice_confusion", "r, p, c", "np.array([[list(zip(r, p)).count((a, b)) for b in c] for a in c])"),
    ("rappels", "m", "tuple(row[i] / sum(row) if sum(row) else None for i, row in enumerate(m))"),
    ("matrice_distances", "A, B", "np.linalg.norm(A[:, None] - B, axis=2).tolist()"),
]


@pytest.mark.parametrize(("name", "parameters", "result"), ACCEPTED)
def test_a_form_that_the_statement_allows(name, parameters, result):
    namespace = {}
    exec("import math\nfrom collections import Counter\nimport numpy as np", namespace)
    exec(f"def {name}({parameters}): return {result}", namespace)
    report = TestSuite(namespace[name]).evaluate()
    assert report.passed == report.total > 0
