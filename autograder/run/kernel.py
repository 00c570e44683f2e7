"""Run a notebook's cells and tests as a Jupyter kernel would, and carry on after a hang or a crash."""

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
from autograder.run.session import needs_new_process

# Once more statements than this have hung or killed Python, the grader gives up and asks the teacher.
MOST_HANGS = 12
# What runs cells, and what draws their figures. Both are slow to import, and so are loaded in advance.
CELLS_MODULE = "autograder.run.cells"
INLINE_FIGURES_MODULE = "matplotlib_inline.backend_inline"


@dataclass
class ActionResult:
    """Everything that one action produced.

    `outcomes` has one entry for each call or check. For a cell, it holds the first failure, if there is one.
    `uses` names the notebook's other functions that a tested function calls, and is None if that function is
    not defined. `files` answers a CollectFiles, or a cell that is shown.
    """

    outcomes: list[Outcome] = field(default_factory=list)
    uses: Sequence[str] | None = None
    files: Files | None = None


def calls_of(name: str, cases: Casebook, limits: Limits) -> CallFunction:
    """The action that calls function `name` on the arguments of these cases. It holds no expected answer."""
    return CallFunction(
        name, cases.calls, cases.given, cases.forbidden, in_place=cases.in_place, limits=limits
    )


class Kernel:
    """Runs the actions of one student's notebook, in as many processes as it takes.

    When a statement hangs or kills its process, a new process runs the cells again without it. Such
    statements are remembered, so that the grader waits for each only once. After a first time-out,
    `has_looped` is set and later code gets less time.
    """

    def __init__(self, runner: Runner, files: Files, preload: Sequence[str]) -> None:
        self._runner, self._files, self._preload = runner, files, [CELLS_MODULE, *preload]
        if any(module.startswith("matplotlib") for module in preload):
            self._preload.append(INLINE_FIGURES_MODULE)
        # The statements that hung or killed Python: how each ended, by its cell's code and then its line.
        self._hangs: dict[str, dict[int, Outcome]] = defaultdict(dict)
        self.has_looped = False

    def run(self, actions: Sequence[Action]) -> list[ActionResult]:
        """Carry out the actions, and return a ActionResult for each.

        Each turn of the loop starts a process for what is still missing. It either gains an outcome, finds a
        new statement to skip, or gives up on one action, so the loop always ends.
        """
        results = [ActionResult() for _ in actions]
        while waiting := [index for index, action in enumerate(actions) if _missing(action, results[index])]:
            before = sum(map(_missing, actions, results))
            rest = {}
            for index in range(waiting[-1] + 1):
                if planned := self._planned(actions[index], results[index]):
                    rest[index] = planned
            indices = list(rest)
            plan = Plan(list(rest.values()), self._preload)
            has_new_hang = False
            for event in self._runner.run(self._files, plan):
                # A plan that was making progress when its overall time ran out has no action to blame: the
                # next process goes on from there.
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

    def _planned(self, action: Action, result: ActionResult) -> Action | None:
        """The part of an action that the next process must run, or None if there is none.

        Cells, and checks that passed, are always run again: later code needs the variables that they set.
        """
        is_hurried = self.has_looped and action.may_be_hurried
        limits = replace(action.limits, seconds=action.limits.seconds * (AFTER_A_LOOP if is_hurried else 1))
        if isinstance(action, RunCell):
            return replace(action, failing_lines=list(self._hangs[action.code]), limits=limits)
        if isinstance(action, RunCheck):
            if any(outcome.status != "finished" for outcome in result.outcomes):
                return None
            return replace(action, limits=limits)
        if isinstance(action, CallFunction | CollectFiles) and not _missing(action, result):
            return None
        if isinstance(action, CallFunction):
            return replace(action, calls=action.calls[len(result.outcomes) :], hurried=is_hurried)
        return action

    def _record(self, event: Event, action: Action, result: ActionResult) -> bool:
        """Add an event to its action's result. Return True if it reveals a new statement that hangs."""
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
            if (event.kind == "stopped" or needs_new_process(outcome)) and event.line not in hangs:
                hangs[event.line] = outcome
                if sum(map(len, self._hangs.values())) > MOST_HANGS:
                    raise CannotGrade(say("copy.too-many-hangs", most=MOST_HANGS))
                return True
        elif event.kind == "stopped":
            _give_up(action, result, outcome)
        elif _missing(action, result):
            result.outcomes.append(outcome)
        return False


def _missing(action: Action, result: ActionResult) -> int:
    """How many results this action has yet to give. A cell owes none: it only runs to serve later actions."""
    if isinstance(action, CallFunction):
        return len(action.calls) - len(result.outcomes)
    if isinstance(action, RunCheck):
        return 1 - len(result.outcomes)
    return int(isinstance(action, CollectFiles) and result.files is None)


def _give_up(action: Action, result: ActionResult, ending: Outcome) -> None:
    """Fill in the results that an action still owes with `ending`, such as the crash that killed Python."""
    if isinstance(action, CollectFiles):
        result.files = result.files or {}
    else:
        result.outcomes += [ending] * _missing(action, result)
