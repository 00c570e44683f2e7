"""Recognise listed mistakes on the hidden cases.

`casos/` stores what each listed mistake does on the visible cases only. To price an answer on the hidden
cases by the same rules, the few mistakes that matter for it are run on them.
"""

from collections.abc import Sequence
from dataclasses import replace

from autograder.authoring.exercises import Exercises
from autograder.course.assignment import Assignment
from autograder.course.suites import Test
from autograder.evidence.fingerprints import behaviour_of
from autograder.evidence.results import results_of
from autograder.judge import Judged
from autograder.marking.runs import CopyRunner, RunRequest
from autograder.marking.scenarios import as_masters_variant
from autograder.messages import say
from autograder.model import CannotGrade, Casebook, ListedMistake
from autograder.run.plan import Runner


class HiddenCases:
    """The hidden cases of one test, and what its listed mistakes do on them.

    A mistake is run the first time that a copy needs it, in the same way as a copy, so that the two compare.
    """

    def __init__(
        self, casebook: Casebook, test: Test, assignment: Assignment, exercises: Exercises, runner: Runner
    ) -> None:
        self.casebook, self._test, self._assignment = casebook, test, assignment
        self._exercises, self._runner = exercises, runner
        self._mistake_runs: dict[str, Judged] = {}

    def with_mistakes(self, hidden: Judged, visible: Judged) -> Judged | None:
        """An answer's `hidden` run, with a guide that lists the mistakes needed to score it.

        If the `visible` run matches a listed mistake and the answer does no worse than that mistake here,
        the guide lists it. Otherwise the guide lists the mistakes that skip work. The result is None if
        the hidden run tells nothing that the visible one did not.
        """
        if all(results_of(hidden).right):
            return hidden
        for mistake in results_of(visible).mistakes:
            reference = self._run_of(mistake)
            # One mistake can be written in many ways, which differ on a few inputs. An answer that passes
            # as many cases as the listed way is taken to have that mistake and no other.
            does_no_worse = sum(reference.passed) <= sum(hidden.passed)
            if does_no_worse and not visible.guide.parts:
                return None
            judged = _with_listed_mistakes(hidden, [(mistake, hidden if does_no_worse else reference)])
            if results_of(judged).mistakes:
                return judged
        skipping = [mistake for mistake in visible.guide.mistakes if mistake.skips_work]
        return _with_listed_mistakes(hidden, [(mistake, self._run_of(mistake)) for mistake in skipping])

    def _run_of(self, mistake: ListedMistake) -> Judged:
        if mistake.id not in self._mistake_runs:
            self._mistake_runs[mistake.id] = self._run(mistake.id)
        return self._mistake_runs[mistake.id]

    def _run(self, mistake_id: str) -> Judged:
        name, test = self.casebook.name, self._test
        exercise = self._exercises.by_name.get(name)
        if exercise is None or mistake_id not in exercise.mistakes:
            raise CannotGrade(say("copy.mistake-not-listed", mistake=mistake_id))
        _, mistake = exercise.mistakes[mistake_id]
        code = self._exercises.code(name, mistake.code, mistake_id)
        scenario = as_masters_variant(self._assignment, test, code)
        runner = CopyRunner(self._runner, self._assignment, self._assignment.files, scenario)
        judged = runner.run(scenario, {test: RunRequest(self.casebook)})[test].judged
        assert judged
        return judged


def _with_listed_mistakes(judged: Judged, mistake_runs: Sequence[tuple[ListedMistake, Judged]]) -> Judged:
    """Give a run a guide that lists these mistakes, each with the fingerprints of the run paired with it."""
    mistakes = []
    for mistake, run in mistake_runs:
        behaviour = behaviour_of(run)
        mistakes.append(replace(mistake, prints=behaviour.prints, errors=behaviour.errors))
    casebook = replace(judged.casebook, guide=replace(judged.guide, mistakes=mistakes))
    return Judged(casebook, judged.outcomes, judged.passed)
