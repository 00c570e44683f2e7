"""Make the draws of `random` and `numpy.random` depend on a trial's number alone, and notice any draw."""

import functools
import os
import random
import sys
from collections.abc import Callable
from types import MethodType, ModuleType
from typing import Any, Self

from autograder.run.repeatable.trial import Trial

_SEED_METHOD = random.Random.seed
# `random.seed`, `random.choice` and the like are the methods of this hidden generator.
_SHARED_GENERATOR: random.Random = vars(random)["_inst"]


class FixedDraws:
    """Seeds every generator for the length of a `with` block, then puts each back in its earlier state.

    Those generators are the shared ones of `random` and `numpy.random`, the student's own among the global
    variables of `namespace`, and any that the code makes or seeds again without giving a seed.
    """

    def __init__(self, trial: Trial, namespace: dict[str, Any]) -> None:
        self._trial, self._namespace = trial, namespace
        self._undo: list[Callable[[], object]] = []
        self._seeds_given = 0
        self._has_seeded_numpy = False

    def __enter__(self) -> Self:
        self._seed_python(_SHARED_GENERATOR)
        # `SystemRandom` and `secrets` read the system's entropy through `_urandom`, and so does NumPy when it
        # is given no seed.
        self._replace(random, "_urandom", self._entropy)
        self._replace(random.Random, "seed", _seed)
        self._replace(random, "seed", _seed_shared_generator)
        self._seed_own_generators()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._seeds_given:
            self._trial.met.add("chance")
        while self._undo:
            self._undo.pop()()

    def seed_numpy(self, numpy_random: ModuleType) -> None:
        """Seed the generator behind `numpy.random.rand`, `numpy.random.choice` and the like."""
        self._has_seeded_numpy = True
        generator = numpy_random.mtrand._rand
        before = generator.get_state(legacy=False)
        if before["bit_generator"] == "MT19937":
            # NumPy reads a state back ten times as fast from a list as from an array.
            before["state"]["key"] = before["state"]["key"].tolist()
        generator.seed(self._trial.number)
        self._watch(generator, type(generator), lambda: generator.set_state(before))

    def _seed_python(self, generator: random.Random) -> None:
        before = random.Random.getstate(generator)
        _SEED_METHOD(generator, self._trial.number)
        self._watch(generator, random.Random, lambda: random.Random.setstate(generator, before))

    def _watch(self, generator: Any, kind: Any, restore: Callable[[], object]) -> None:
        """At the end of the trial, note whether a freshly seeded generator was used, then call `restore`."""

        def check_and_restore() -> None:
            # Drawing one more number is much cheaper than comparing two states.
            if kind.random(generator) != _first_draw(kind, self._trial.number):
                self._trial.met.add("chance")
            restore()

        self._undo.append(check_and_restore)

    def _seed_own_generators(self) -> None:
        """Seed the generators that the student keeps in global variables, as in `rng = default_rng()`."""
        numpy_random = sys.modules.get("numpy.random")
        numpy_kinds = (numpy_random.Generator, numpy_random.RandomState) if numpy_random else ()
        kinds, seen = {MethodType, random.Random, *numpy_kinds}, set()
        for name, value in list(self._namespace.items()):
            if (kind := type(value)) not in kinds:
                continue
            if kind is MethodType and value.__func__ is _SEED_METHOD and value.__self__ is _SHARED_GENERATOR:
                # The student wrote `from random import seed` before the trial.
                self._undo.append(functools.partial(self._namespace.__setitem__, name, value))
                self._namespace[name] = _seed_shared_generator
            elif kind is random.Random and id(value) not in seen:
                seen.add(id(value))
                self._seed_python(value)
            elif kind in numpy_kinds and id(value) not in seen:
                seen.add(id(value))
                self._seed_own_numpy(value)

    def _seed_own_numpy(self, generator: Any) -> None:
        """Seed a `Generator` or a `RandomState`, whatever the algorithm that gives it its bits."""
        bits = generator._bit_generator
        before = bits.state
        bits.state = type(bits)(self._trial.number).state
        # A state may hold arrays, which `==` cannot compare.
        seeded = repr(bits.state)

        def check_and_restore() -> None:
            if repr(bits.state) != seeded:
                self._trial.met.add("chance")
            bits.state = before

        self._undo.append(check_and_restore)

    def _entropy(self, size: int) -> bytes:
        """Stand in for `os.urandom`: new bytes at each call, and the same ones when the trial is rerun."""
        if "numpy.random" in sys.modules and not self._has_seeded_numpy:
            # NumPy is being imported, and wants the seed that its shared generator keeps after the trial.
            # Counting that request would give the code other draws than where NumPy is loaded in advance.
            return os.urandom(size)
        self._seeds_given += 1
        return random.Random(f"{self._trial.number}/{self._seeds_given}").randbytes(size)

    def _replace(self, owner: object, name: str, stand_in: object) -> None:
        self._undo.append(functools.partial(setattr, owner, name, getattr(owner, name)))
        setattr(owner, name, stand_in)


@functools.cache
def _first_draw(kind: type[Any], seed: int) -> float:
    """The first number that a generator of this class gives after this seed."""
    return float(kind(seed).random())


def _seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
    """Stand in for `Random.seed`. The original reads the system's entropy in C, out of our reach."""
    if a is None:
        a = vars(random)["_urandom"](16)
    _SEED_METHOD(generator, a, version)


_seed_shared_generator = MethodType(_seed, _SHARED_GENERATOR)
