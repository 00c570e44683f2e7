"""Make NumPy's unstable sorts order equal values as the trial says, and not as the processor does.

`argsort`, `argpartition` and `partition` use other algorithms with AVX2, with AVX-512 and in WebAssembly.
The functions of these names call the array's methods, as do pandas and scikit-learn. So replacing the three
methods covers them all.
"""

import functools
import gc
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autograder.run.repeatable.trial import Trial

# NumPy's own methods by name, once they are replaced.
_originals: dict[str, Callable[..., Any]] = {}


def install(numpy: ModuleType) -> None:
    """Replace the unstable methods of NumPy's arrays, for good. Outside a trial they act as before."""
    # A student's own file may be named `numpy.py`.
    if _originals or not hasattr(numpy, "ndarray"):
        return
    import ctypes

    # Python refuses to set an attribute of a class written in C. The class's dictionary can still be changed,
    # provided that Python is then told to forget the methods that it has cached.
    [methods] = gc.get_referents(vars(numpy.ndarray))
    rearrangers: dict[str, Callable[..., None]] = {
        "argsort": _argsort,
        "argpartition": _argpartition,
        "partition": _partition,
    }
    for name, rearrange in rearrangers.items():
        _originals[name] = methods[name]
        methods[name] = _stand_in(methods[name], rearrange)
    ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyType_Modified", ctypes.pythonapi))(numpy.ndarray)


def _stand_in(original: Callable[..., Any], rearrange: Callable[..., None]) -> Callable[..., Any]:
    """Wrap a method so that, in a trial, `rearrange` overwrites its result with an equally valid one.

    The original always runs first, so that wrong arguments raise NumPy's own errors.
    """

    @functools.wraps(original)
    def method(array: Any, /, *arguments: Any, **options: Any) -> Any:
        result = original(array, *arguments, **options)
        if (trial := Trial.current) and array.size > 1:
            as_plain_array = sys.modules["numpy"].asarray
            # `partition` works in place, and returns None.
            target = array if result is None else result
            rearrange(trial, as_plain_array(array), as_plain_array(target), *arguments, **options)
        return result

    return method


def _argsort(
    trial: Trial,
    array: Any,
    result: Any,
    axis: int | None = -1,
    kind: str | None = None,
    order: object = None,
    stable: bool | None = None,
    **options: Any,
) -> None:
    # NumPy reads only the first letter of "stable" and of "mergesort", which is stable too.
    if stable or (kind and kind[:1].lower() in ("s", "m")):
        return
    first_wins, last_wins = _both_orders(array, axis, order=order, **options)
    if (first_wins != last_wins).any():
        trial.met.add("sort")
    result[...] = last_wins if trial.is_reversed else first_wins


def _argpartition(
    trial: Trial, array: Any, result: Any, kth: Any, axis: int | None = -1, *_: object, **options: Any
) -> None:
    # Even with no ties, a partition leaves the values on each side of `kth` in no particular order.
    trial.met.add("sort")
    options.pop("kind", None)
    first_wins, last_wins = _both_orders(array, axis, **options)
    if not trial.is_reversed:
        result[...] = first_wins
        return
    axis = axis or 0
    length = last_wins.shape[axis]
    pivots = sorted({int(pivot) % length for pivot in sys.modules["numpy"].ravel(kth)})
    positions = list(range(length))
    for before, after in zip([-1, *pivots], [*pivots, length], strict=True):
        positions[before + 1 : after] = reversed(positions[before + 1 : after])
    result[...] = last_wins.take(positions, axis)


def _partition(
    trial: Trial, array: Any, result: Any, kth: Any, axis: int = -1, *_: object, **options: Any
) -> None:
    numpy = sys.modules["numpy"]
    indices = numpy.empty(array.shape, numpy.intp)
    _argpartition(trial, array, indices, kth, axis, **options)
    result[...] = numpy.take_along_axis(array, indices, axis)


def _both_orders(array: Any, axis: int | None, **options: Any) -> tuple[Any, Any]:
    """The indices that sort an array: with equal values in their own order, then in the opposite order."""
    if axis is None:
        array, axis = array.ravel(), 0
    # NumPy 1 has no option `stable`, and `kind` may not go with the newer option `descending`.
    options |= {"stable": True} if "descending" in options else {"kind": "stable"}
    stable_argsort = functools.partial(_originals["argsort"], axis=axis, **options)
    flipped = sys.modules["numpy"].flip(array, axis)
    return stable_argsort(array), array.shape[axis] - 1 - stable_argsort(flipped)
