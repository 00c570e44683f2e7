"""Run a copy's cells and tests through a runner, and start again past whatever stopped them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from autograder.messages import say
from autograder.model import CannotGrade, Casebook, Limits, Outcome
from autograder.run.limits import AFTER_A_LOOP
from autograder.run.plan import (
    Action,
    CallFunction,
    CollectFiles,
    Event,
    Files,
    Plan,
    RunCell,
    RunCheck,
    Runner,
)
from autograder.run.session import spoils_the_process

# Past this many statements that hang or end Python, the copy goes to the teacher.
MOST_HANGS = 12


@dataclass
class Result:
    """What one action gave. For a cell, `outcomes` holds its first failure, if any.

    `uses` stays None for a function that is not defined.
    """

    outcomes: list[Outcome] = field(default_factory=list)
    uses: Sequence[str] | None = None
    files: Files | None = None


def calls_of(name: str, cases: Casebook, limits: Limits) -> CallFunction:
    """The inputs of a function's cases, without their answers."""
    return CallFunction(
        name, cases.calls, cases.given, cases.forbidden, in_place=cases.in_place, limits=limits
    )


class Kernel:
    """One for each copy. It remembers the statements that hang, and does not wait for them twice."""

    def __init__(self, runner: Runner, files: Files, preload: Sequence[str]) -> None:
        self._runner, self._files, self._preload = runner, files, preload
        # By a cell's code, then by line: how that statement ended.
        self._hangs: dict[str, dict[int, Outcome]] = defaultdict(dict)
        self.has_looped = False

    def run(self, actions: Sequence[Action]) -> list[Result]:
        """A result for each action, in new processes. Each round adds an outcome or a hang, so this ends."""
        results = [Result() for _ in actions]
        while waiting := [index for index, action in enumerate(actions) if _missing(action, results[index])]:
            before = sum(map(_missing, actions, results))
            rest = {
                index: planned
                for index in range(waiting[-1] + 1)
                if (planned := self._planned(actions[index], results[index]))
            }
            indices = list(rest)
            plan = Plan(list(rest.values()), self._preload)
            has_new_hang = False
            for event in self._runner.run(self._files, plan):
                # If the whole plan ran out of time while it was advancing, no single action is at fault.
                is_out_of_time = event.kind == "stopped" and event.outcome.seconds >= plan.limits.seconds
                if is_out_of_time and sum(map(_missing, actions, results)) < before:
                    break
                index = indices[event.action]
                has_new_hang |= self._record(event, actions[index], results[index])
            if not has_new_hang and sum(map(_missing, actions, results)) == before:
                _give_up(actions[waiting[0]], results[waiting[0]], Outcome("crashed"))
        for action, result in zip(actions, results, strict=True):
            if isinstance(action, RunCell) and not result.outcomes:
                result.outcomes += [*self._hangs[action.code].values()][:1]
        return results

    def _planned(self, action: Action, result: Result) -> Action | None:
        """What is left to do of an action. Cells and passed checks run again, for the names that they set."""
        if isinstance(action, RunCell):
            limits = action.limits
            if self.has_looped:
                limits = replace(limits, seconds=AFTER_A_LOOP * limits.seconds)
            return replace(action, failing_lines=list(self._hangs[action.code]), limits=limits)
        if isinstance(action, RunCheck):
            if any(outcome.status != "finished" for outcome in result.outcomes):
                return None
            seconds = action.limits.seconds * (AFTER_A_LOOP if self.has_looped else 1)
            return replace(action, limits=replace(action.limits, seconds=seconds))
        if isinstance(action, CallFunction | CollectFiles) and not _missing(action, result):
            return None
        if isinstance(action, CallFunction):
            return replace(action, calls=action.calls[len(result.outcomes) :], hurried=self.has_looped)
        return action

    def _record(self, event: Event, action: Action, result: Result) -> bool:
        """Returns whether the event shows a statement that hangs, and that was not known."""
        if event.kind == "uses":
            result.uses = event.names
        elif event.kind == "files":
            result.files = event.files
        if event.kind not in ("outcome", "stopped"):
            return False
        outcome = event.outcome
        if event.kind == "stopped" and outcome.status == "finished":
            outcome = Outcome("crashed")
        self.has_looped = self.has_looped or outcome.status == "timeout"
        if isinstance(action, RunCell):
            result.outcomes = result.outcomes or [outcome]
            hangs = self._hangs[action.code]
            if (event.kind == "stopped" or spoils_the_process(outcome)) and event.line not in hangs:
                hangs[event.line] = outcome
                if sum(map(len, self._hangs.values())) > MOST_HANGS:
                    raise CannotGrade(say("copy.too-many-hangs", most=MOST_HANGS))
                return True
        elif event.kind == "stopped":
            _give_up(action, result, outcome)
        elif _missing(action, result):
            result.outcomes.append(outcome)
        return False


def _missing(action: Action, result: Result) -> int:
    if isinstance(action, CallFunction):
        return len(action.calls) - len(result.outcomes)
    if isinstance(action, RunCheck):
        return 1 - len(result.outcomes)
    return int(isinstance(action, CollectFiles) and result.files is None)


def _give_up(action: Action, result: Result, ending: Outcome) -> None:
    """Code that ends the process loses the case that it was on, and the later ones of its question."""
    if isinstance(action, CollectFiles):
        result.files = result.files or {}
    else:
        result.outcomes += [ending] * _missing(action, result)
