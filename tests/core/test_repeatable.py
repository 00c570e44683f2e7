"""Neither chance, the processor nor Python's hashes decide a verdict, and a result that varies is named."""

import json
import os
import random
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from autograder import TestSuite, try_function
from autograder.model import Limits
from autograder.run.execute import run_trusted
from autograder.run.functions import call_once
from autograder.run.repeatable import repeatable
from tests.grading.copies import program
from tests.grading.varying_votes import RIGHT_VOTES, VARYING_VOTES


@pytest.fixture
def defined(request, tmp_path, monkeypatch):
    """Run a cell, and return the function of that name."""
    monkeypatch.chdir(tmp_path)

    def run(code, name="vote"):
        namespace = {"__name__": "__main__"}
        run_trusted(textwrap.dedent(code), f"<{request.node.name}>", namespace)
        return namespace[name]

    return run


def findings(report):
    return [finding.id for finding in report.diagnosis]


def failed(report):
    return [index for index, case in enumerate(report.cases) if case.verdict != "passed"]


@pytest.mark.parametrize("name", VARYING_VOTES)
def test_a_tie_broken_arbitrarily_fails_every_tied_case_and_is_named(defined, name):
    cause, code = VARYING_VOTES[name]
    report = TestSuite(defined(code)).evaluate()
    tied = []
    for index, result in enumerate(report.cases):
        labels, classes = result.case.arguments
        counts = [labels.count(each) for each in classes]
        if counts.count(max(counts)) > 1:
            tied.append(index)
    assert failed(report) == tied != []
    assert findings(report) == [f"depends-on:{cause}"]
    assert all(report.cases[at].outcome.value not in report.cases[at].case.answers for at in tied)
    again = TestSuite(defined(code)).evaluate()
    assert [case.to_json() for case in again.cases] == [case.to_json() for case in report.cases]


@pytest.mark.parametrize("name", RIGHT_VOTES)
def test_right_answers_that_draw_sort_or_build_sets_stay_green(defined, name):
    assert TestSuite(defined(RIGHT_VOTES[name])).evaluate()


def test_another_mistake_keeps_its_hint(defined):
    code = VARYING_VOTES["choice"][1].replace("max(", "min(")
    assert findings(TestSuite(defined(code)).evaluate())[-1] == "depends-on:chance"
    code = "def vote(etiquettes, classes):\n    return min(sorted(set(classes)), key=etiquettes.count)"
    assert not any("depends-on" in each for each in findings(TestSuite(defined(code)).evaluate()))


def test_other_hash_seeds_and_processors_give_the_same_reports(tmp_path, root):
    script = """if True:
        import json
        from autograder import TestSuite
        from autograder.run.execute import run_trusted
        from tests.grading.varying_votes import VARYING_VOTES
        for name, (_, code) in VARYING_VOTES.items():
            run_trusted(code, f"<{name}>", namespace := {})
            print(json.dumps([case.to_json() for case in TestSuite(namespace["vote"]).evaluate().cases]))
    """
    has_avx2 = np._core._multiarray_umath.__cpu_features__.get("X86_V3")
    older_processor = {"NPY_DISABLE_CPU_FEATURES": "X86_V3"} if has_avx2 else {}
    printed = []
    for settings in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2", **older_processor}):
        environment = {**os.environ, "PYTHONPATH": str(root), **settings}
        printed.append(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment))
    assert printed[0] == printed[1]
    assert len([json.loads(line) for line in printed[0].splitlines()]) == len(VARYING_VOTES)


def test_the_students_generators_are_left_as_they_were(defined):
    draw = defined(
        """
        import random, numpy as np
        from random import seed
        own, rng, legacy = random.Random(1), np.random.default_rng(1), np.random.RandomState(1)
        def draw():
            return [each.random() for each in (random, np.random, own, rng, legacy)]
        """,
        "draw",
    )
    random.seed(1)
    np.random.seed(1)
    tried = try_function(draw, [])
    firsts = [random.Random(1).random(), np.random.RandomState(1).random()]
    assert draw() == [*firsts, firsts[0], np.random.default_rng(1).random(), firsts[1]]
    assert try_function(draw, []).value == tried.value
    assert draw.__globals__["seed"] == random.seed
    assert random.Random().random() != random.Random().random()


def test_code_that_meets_nothing_arbitrary_is_called_once(defined):
    code = """
        import random, numpy as np
        calls = []
        def f(x):
            calls.append(x)
            return np.argsort([3, 1, 2]), np.argsort([1, 1], kind="stable"), list({2, 1}), "a" in {"a", "b"}
    """
    function = defined(code, "f")
    try_function(function, [1])
    assert function.__globals__["calls"] == [1]


def test_state_kept_between_calls_is_not_taken_for_chance(defined):
    code = "import random\ndef f(seen=[]):\n    seen.append(random.random())\n    return len(seen)"
    outcome = try_function(defined(code, "f"), [])
    assert (outcome.value, outcome.depends_on, outcome.alternatives) == (1, None, ())


# Programs

DRAWS = """
import random, secrets
print(random.random(), random.Random().random(), secrets.randbelow(10**9), random.seed() or random.random())
np = __import__("numpy") if input() == "2" else __import__("num" + "py")
print(np.random.rand(), np.random.default_rng().random(), np.random.seed() or np.random.rand())
"""


def test_every_case_of_a_program_starts_from_the_same_state(check, every_runner):
    reports = [check(DRAWS), check(DRAWS.replace('__import__("numpy")', '__import__("num" + "py")'))]
    [printed] = {case.outcome.stdout for report in reports for case in report.cases}
    assert findings(reports[0]) == ["depends-on:chance"]
    assert printed.startswith(f"{random.Random(0).random()} ")
    assert len(set(printed.split())) == 7


@pytest.mark.parametrize(
    "pick",
    [
        "random.choice(both)",
        "random.Random().choice(both)",
        "random.sample(both, 1)[0]",
        "both[random.random() < 0.5]",
        "np.random.choice(both)",
        "np.random.default_rng().choice(both)",
    ],
)
@pytest.mark.parametrize("both", ["[right, 0]", "[0, right]"])
def test_no_seed_is_lucky(check, pick, both):
    report = check(f"import random, numpy as np\nright = 2 * int(input())\nboth = {both}\nprint({pick})")
    assert (report.passed, findings(report)) == (0, ["depends-on:chance"])


def test_a_case_may_accept_every_result_of_a_draw(check, every_runner):
    die = "case=die\noutput=/^[1-6]$/m\n"
    assert check("import random\nprint(random.randint(1, 6))", die)
    assert not check("import random\nprint(random.randint(4, 9))", die)


def test_reruns_do_not_put_a_slow_right_program_out_of_time(check, every_runner):
    code = "import random, time\nrandom.random()\ntime.sleep(0.3)\nprint(2 * int(input()))"
    assert check(code, timeout=1)


def test_a_program_that_prints_a_set_is_named(check, every_runner):
    report = check("print(*{word for word in input().split()})", "case=a\ninput=a b\noutput=a b\n")
    assert (report.cases[0].outcome.stdout, findings(report)) == ("b a\n", ["depends-on:set"])


# The stand-ins behave as the originals do


@pytest.mark.parametrize("number", [0, 1])
def test_sorts_and_partitions_stay_valid(number):
    rng = np.random.default_rng(number)
    for _ in range(200):
        array = rng.integers(0, 4, rng.integers(2, 7, 2)).astype(rng.choice(["f8", "i4", "U1", "O"]))
        axis = rng.choice([None, 0, 1, -1])
        kth = rng.choice([0, 1, -1]) if rng.random() < 0.7 else [0, -1]
        ordered, before = np.sort(array, axis), array.copy()
        with repeatable(number=number):
            indices, parted = array.argsort(axis), np.argpartition(array, kth, axis)
            values = np.partition(array, kth, axis)
        assert (array == before).all()
        assert (np.take_along_axis(array, indices, axis) == ordered).all()
        assert (np.take_along_axis(array, parted, axis) == values).all()
        assert (np.sort(values, axis) == ordered).all()
        for pivot in np.ravel(kth):
            assert np.array_equal(values.take(pivot, axis), ordered.take(pivot, axis))
            left = range(pivot % values.shape[axis or 0])
            assert (np.sort(values.take(left, axis), axis) == ordered.take(left, axis)).all()


def test_numpy_keeps_its_errors_and_its_other_results():
    data = [3.0, 1.0, 1.0, np.nan, 2.0]

    def results():
        masked = np.ma.array([2, 1, 0], mask=[0, 0, 1]).argsort()
        return repr([np.median(data), np.nanmedian(data), np.unique(data, return_inverse=True), masked])

    usual = results()
    with repeatable(number=1):
        assert results() == usual
        with pytest.raises(ValueError, match="out of bounds"):
            np.argpartition(data, 9)


@pytest.mark.parametrize(
    "body",
    [
        "return set([17, 3, 40, 8, 100]).pop(), list({17, 3, 40, 8, 100})",
        "s = {'a', 'b'}; return isinstance(s, set), s == set('ab'), s <= s | {'c'}, type(s).__name__",
        "s = {'a', 'b'}; return type(s) is set, type(s) in (list, set)",
        "return sorted({'a', 'b'} - {'b'}), {frozenset('ab'): 1}[frozenset('ba')], str({'a'}), str(set())",
        "import copy, pickle; return copy.deepcopy({'a', 'b'}), pickle.loads(pickle.dumps({'a', 'b'}))",
        "s = {'a', 'b'}; return [s.add(x + x) for x in s]",
        "s = {'a', 'b'}; return [s.remove(x) for x in s]",
        "return set('ab')[0]",
        "return {{'a'}}",
        "return set().pop()",
        "set = lambda x: [x]; return set('ab')",
        "return sorted({1, 'a', None, 2.5, float('nan'), 10**400}, key=str)[1:]",
    ],
)
def test_sets_keep_their_results_and_their_errors(defined, body):
    function = defined(f"def f():\n    {body}", "f")
    code, outcome = function.__code__, try_function(function, [])
    assert function.__code__ is code and not outcome.alternatives
    try:
        expected = function()
    except Exception as error:
        assert (outcome.crash.kind, outcome.crash.message) == (type(error).__name__, str(error))
        assert outcome.crash.line == 2
    else:
        # As text, so that a `nan` is equal to itself.
        assert repr(outcome.value) == repr(try_function(lambda: expected, []).value)


@pytest.mark.parametrize(
    ("body", "ban", "is_refused"),
    [
        ("np.array([1, 1]).argsort()", "ndarray.argsort", True),
        ("np.argsort([1, 1])", "numpy", True),
        ("np.argsort([1, 1])", "numpy.argsort", True),
        ("np.argsort([1, 1])", "numpy.sort", False),
        ("np.bincount([1, 1])", "numpy.bincount", True),
        ("{'a'}.union('b')", "set.union", True),
        ("np.array([1, 1]).argsort(), list({'a', 'b'})", "autograder", False),
        ("np.array([1, 1]).argsort(), list({'a', 'b'})", "sorted", False),
    ],
)
def test_bans_see_through_the_stand_ins(defined, body, ban, is_refused):
    function = defined(f"import numpy as np\ndef f():\n    return {body}", "f")
    assert (call_once(function, [], {}, {ban: "Non."}, Limits()).status == "refused") == is_refused


def test_a_listed_mistake_that_varies_keeps_its_own_hint_first(root, tmp_path):
    vote = "max(classes, key=etiquettes.count)"
    code = program("05_pipeline", "EP07_06").replace(vote, vote.replace("classes", "set(etiquettes)"))
    (tmp_path / "EP07_06.py").write_text(code, "utf-8")
    report = TestSuite(tmp_path / "EP07_06.py", cases=root / "casos").evaluate()
    assert findings(report) == ["tie-by-set", "depends-on:set"]
