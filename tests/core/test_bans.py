"""A ban holds however the library is reached, and only against the student's own code."""

import sys

import pytest

from autograder.model import Limits, ProgramCase
from autograder.run.execute import run_trusted
from autograder.run.functions import call_once
from autograder.run.programs import Program
from autograder.run.runners import InProcessRunner, ProcessRunner
from voisins import calculations

NO_LIBRARY = {"voisins": "Non."}
ONE_MODULE = NO_LIBRARY | {"voisins.outils.evaluation": ""}
FILE = repr(calculations.__file__)

REFUSED_PROGRAMS = {
    "exec": ("exec('from voisins.knn import Classifieur')", NO_LIBRARY),
    "exec apart": ("exec('import voisins.knn', {})", NO_LIBRARY),
    "a computed name": ("import importlib\nimportlib.import_module('voi' + 'sins.knn')", NO_LIBRARY),
    "__import__": ("name = 'voisins.knn'\n__import__(name, globals(), locals(), [], 0)", NO_LIBRARY),
    "run_module": ("import runpy\nrunpy.run_module('voisins.__init__')", NO_LIBRARY),
    "run_path": (f"import runpy\nrunpy.run_path({FILE})", NO_LIBRARY),
    "its text": (f"exec(open({FILE}).read())", NO_LIBRARY),
    "pathlib": (f"from pathlib import Path\nexec(Path({FILE}).read_text())", NO_LIBRARY),
    "a copy": (f"import shutil\nshutil.copy({FILE}, 'mine.py')", NO_LIBRARY),
    "a loader": (
        f"import importlib.util as u\nspec = u.spec_from_file_location('mine', {FILE})\n"
        "spec.loader.exec_module(u.module_from_spec(spec))",
        NO_LIBRARY,
    ),
    "its folder": (f"import os, sys\nsys.path.append(os.path.dirname({FILE}))\nimport calculations", NO_LIBRARY),
    "a permitted module": (
        "from voisins.outils.evaluation import Classifieur\nClassifieur([[0]], ['a'], 1)",
        ONE_MODULE,
    ),
    "a library that is missing": ("try:\n    exec('import nowhere')\nexcept ImportError:\n    pass", {"nowhere": "Non."}),
    "a star": ("from math import *\ndist([0], [1])", {"math.dist": "Non."}),
    "getattr": ("import math\ngetattr(math, 'di' + 'st')([0], [1])", {"math.dist": "Non."}),
    "a loaded module": ("import sys\nsys.modules['math'].dist([0], [1])", {"math.dist": "Non."}),
}  # fmt: skip
ACCEPTED_PROGRAMS = {
    "a permitted module": (
        "from voisins.outils.evaluation import evaluer\n"
        "table = [{'vitesse': 1, 'defense': 1, 'type': 'Feu'}]\nevaluer(table, table, 1)",
        ONE_MODULE,
    ),
    "what the standard library imports": ("import statistics\nstatistics.median([1])", {"bisect": "Non."}),
    "the rest of a module": ("from math import *\nsqrt(4)", {"math.dist": "Non."}),
    "what C imports": ("import time\ntime.strptime('2020', '%Y')", {"_strptime": "Non."}),
    "a helper's import": ("import helper\nprint(1)", NO_LIBRARY),
    "a namesake of the library": ("exec('import bisect')", {"bisect": "Non."}),
    "standard input": ("open(0).read()\neval('1 + 1')", NO_LIBRARY),
}


@pytest.fixture(scope="module", params=[ProcessRunner, InProcessRunner])
def runner(request):
    with request.param() as runner:
        yield runner
    sys.modules.pop("calculations", None)


def outcome_of(runner, code, bans):
    files = {"answer.py": code.encode()} | ({"bisect.py": b""} if "import bisect" in code else {})
    program = Program(runner, files, "answer.py", bans, helpers={"helper.py": b"import voisins.knn"})
    return program.run_each([ProgramCase("a case", "", ())], Limits())[0]


@pytest.mark.parametrize("road", REFUSED_PROGRAMS)
def test_a_program_is_refused(runner, road):
    code, bans = REFUSED_PROGRAMS[road]
    outcome = outcome_of(runner, code, bans)
    assert (outcome.status, outcome.detail) == ("refused", next(iter(bans)))


@pytest.mark.parametrize("road", ACCEPTED_PROGRAMS)
def test_a_program_is_not_blamed_for_what_others_use(runner, road):
    before = (open, __import__, sys.getprofile())
    assert outcome_of(runner, *ACCEPTED_PROGRAMS[road]).status == "finished"
    assert (open, __import__, sys.getprofile()) == before


def status_of(code, bans):
    namespace = {"__name__": "__main__"}
    run_trusted(f"import functools, importlib.util, math\n{code}", "<answer>", namespace)
    return call_once(namespace["f"], [], {}, bans, Limits()).status


@pytest.mark.parametrize(
    ("code", "ban"),
    [
        ("def f(): return list(map(math.dist, [[0]], [[1]]))", "math.dist"),
        ("def f():\n    import math as m\n    return list(map(m.dist, [[0]], [[1]]))", "math.dist"),
        ("def f():\n    from math import dist\n    return list(map(dist, [[0]], [[1]]))", "math.dist"),
        ("g = functools.partial(math.dist, [0])\ndef f(): return g([1])", "math.dist"),
        ("f = functools.partial(math.dist, [0], [1])", "math.dist"),
        ("def f(): return eval('sorted([2, 1])', {})", "sorted"),
        ("def f(): return list(map(list.sort, [[2, 1]]))", "list.sort"),
        ("import numpy as np\ndef f(): return np.hypot(3, 4)", "numpy.hypot"),
        ("import numpy as np\ndef f(): return np.sum([3, 4])", "numpy.sum"),
        ("from collections import deque\ndef f(): return list(deque([1]))", "collections.deque"),
        ("from threading import Thread\ndef f():\n    t = Thread(target=lambda: getattr(math, 'dist')([0], [1]))\n"
         "    t.start()\n    t.join()", "math.dist"),
        (f"spec = importlib.util.spec_from_file_location('mine', {FILE})\nm = importlib.util.module_from_spec(spec)\n"
         "spec.loader.exec_module(m)\ndef f(): return m.norm([1], 1)", "voisins"),
    ],
)  # fmt: skip
def test_a_function_is_refused(code, ban):
    assert status_of(code, {"heapq.merge": "Non."}) == "finished"
    assert status_of(code, {ban: "Non."}) == "refused"


@pytest.mark.parametrize(
    ("code", "ban"),
    [
        ("def f():\n    max = 3\n    return max", "max"),
        ("def max(): return 3\ndef f(): return max()", "max"),
        ("import numpy as np\ndef f(): return np.array([1]).max()", "max"),
        ("import statistics\ndef f(): return statistics.median([2, 1])", "sorted"),
        ("def f():\n    from voisins.donnees.pokemons import table_pokemons\n    return len(table_pokemons)", "voisins"),
    ],
)  # fmt: skip
def test_a_function_is_not_blamed_for_a_namesake_nor_for_what_others_use(code, ban):
    assert status_of(code, {ban: "Non."}) == "finished"
