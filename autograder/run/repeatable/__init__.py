"""Make a run of student code give the same result on every machine, and find out if that result is its own.

Three things are arbitrary: random draws (`draws.py`), the order that NumPy's unstable sorts give to equal
values (`sorts.py`), and the order of a set (`sets.py`). In a *trial*, each of them depends on the trial's
number alone. Code that meets one of them is run in further trials (`reruns.py`), and must be right in all.
"""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from autograder.run.repeatable import sorts
from autograder.run.repeatable.draws import FixedDraws
from autograder.run.repeatable.trial import Trial


@contextlib.contextmanager
def repeatable(namespace: dict[str, Any] | None = None, number: int = 0) -> Iterator[Trial]:
    """Run the code of the `with` block as trial `number`, then leave every random generator as it was.

        with repeatable(function.__globals__) as trial:
            result = function(*arguments)
        trial.met  # {"chance"} if the function drew a random number

    `namespace` holds the student's global variables, which may include generators of their own.
    Sets follow the trial only in code that was compiled through `sets.with_ordered_sets`.
    """
    with Trial(number) as trial, FixedDraws(trial, {} if namespace is None else namespace) as draws:
        watcher = _ImportWatcher({"numpy": sorts.install, "numpy.random": draws.seed_numpy})
        sys.meta_path.insert(0, watcher)
        try:
            yield trial
        finally:
            with contextlib.suppress(ValueError):
                sys.meta_path.remove(watcher)


class _ImportWatcher:
    """Calls a function on each of some modules: at once if it is loaded, or else as soon as it is imported.

    The grader cannot import NumPy itself: it may be absent, and is slow to load for code that needs none.
    """

    def __init__(self, actions: dict[str, Callable[[ModuleType], None]]) -> None:
        self._actions = actions
        for name, action in actions.items():
            if module := sys.modules.get(name):
                action(module)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        """Let the other finders find a watched module, and make its loader call the function afterwards."""
        if name not in self._actions:
            return None
        # The watcher of an enclosing trial is among them, and must see the module too.
        finders: list[Any] = sys.meta_path
        others = [each for each in finders[finders.index(self) + 1 :] if hasattr(each, "find_spec")]
        specs = (finder.find_spec(name, path, target) for finder in others)
        spec: ModuleSpec | None = next(filter(None, specs), None)
        if spec is None or spec.loader is None:
            return spec
        load = spec.loader.exec_module

        def load_then_act(module: ModuleType) -> None:
            load(module)
            # The loader of a zip archive serves its other modules too.
            if module.__name__ == name:
                self._actions[name](module)

        vars(spec.loader)["exec_module"] = load_then_act
        return spec
