"""What counts as a loop. The bytecode differs with Python's version, so WebAssembly runs these too."""

import pytest

from autograder.run.inspection import has_loop, nested_code

WITH = "with x:\n        y = x + 1\n    z = y * 2\n    return z if z else -z"
STRAIGHT = [
    WITH,
    "try:\n        y = 1 / x\n    except ZeroDivisionError:\n        y = 0\n    z = y * 2\n    return z or -z",
    "try:\n        with x, x:\n            y = 1\n        x()\n    finally:\n        x()\n    return x or y",
    "return f(x - 1) if x else 0",
]
LOOPING = [
    "for y in x:\n        print(y)",
    "while x:\n        x -= 1",
    "while True:\n        pass",
    "while True:\n        try:\n            return x()\n        except ValueError:\n            pass",
    "return [y for y in x]",
    "return sum(y for y in x)",
    "with x:\n        return {y: 1 for y in x if y}",
]


@pytest.mark.parametrize("body", STRAIGHT + LOOPING)
def test_only_code_that_can_repeat_is_a_loop(body):
    codes = nested_code(compile(f"def f(x):\n    {body}", "<f>", "exec"))
    assert any(map(has_loop, codes)) == (body in LOOPING)
