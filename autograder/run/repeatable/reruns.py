"""Run a case in as many trials as it takes to know whether its result depends on something arbitrary."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from autograder.model import Arbitrary, Outcome
from autograder.run.repeatable import repeatable

# How many trials a case gets. Ties and sets have two orders. A choice between two values comes out the same
# way in eight trials once in 128 times.
TRIALS: dict[Arbitrary, int] = {"chance": 8, "sort": 2, "set": 2}
# No further trial starts once it would take a case's reruns past this time, so that slow code stays usable.
RERUN_SECONDS = 1.0


def run_in_trials(
    run: Callable[[], Outcome], namespace: dict[str, Any] | None = None, seconds: float = RERUN_SECONDS
) -> Outcome:
    """Call `run` in trial 0, and in further ones if it meets something arbitrary.

    Returns the first outcome, with those that differ from it as its `alternatives`. Nothing here knows which
    are right: a case may accept several. `namespace` is as in `repeatable`, and `seconds` bounds the reruns.
    """
    met: set[Arbitrary] = set()

    def run_trial(number: int) -> Outcome:
        with repeatable(namespace, number) as trial:
            outcome = run()
        met.update(trial.met)
        return outcome

    first = run_trial(0)
    if not met or _is_cut_short(first):
        return first
    different, outcome, spent, number = [first], first, 0.0, 1
    while number < max(TRIALS[cause] for cause in met) and spent + outcome.seconds <= seconds:
        outcome = run_trial(number)
        if _is_cut_short(outcome):
            return replace(outcome, depends_on=_likeliest(met))
        if _result(outcome) not in map(_result, different):
            different.append(outcome)
        spent, number = spent + outcome.seconds, number + 1
    # Code that keeps something from one run to the next, or reads the clock, differs for that reason.
    if len(different) == 1 or _result(run_trial(0)) != _result(first):
        return first
    return replace(first, alternatives=tuple(different[1:]), depends_on=_likeliest(met))


def _is_cut_short(outcome: Outcome) -> bool:
    """Whether a run hit a limit, after which its process may be unfit for another."""
    return outcome.status in ("timeout", "limit")


def _result(outcome: Outcome) -> str:
    """All that a verdict may depend on. It is text, so that a `nan` is equal to itself."""
    return repr((outcome.status, outcome.stdout, outcome.exit_code, outcome.value, outcome.changed))


def _likeliest(met: set[Arbitrary]) -> Arbitrary:
    """The thing to blame for a varying result, among those that the code met. Sets are often harmless."""
    return next(cause for cause in TRIALS if cause in met)
