"""The rows of a checklist add up to the points that stand above them."""

from hypothesis import given
from hypothesis import strategies as st

from autograder.model import Guide, Report, Step
from autograder.score.checklist import Loss, score_after, step_worths
from autograder.show.wording import checklist


def hundredths(text):
    return round(100 * float(text.replace(",", ".").replace("−", "-")))


@given(
    steps=st.lists(
        st.tuples(st.integers(1, 7), st.sampled_from([0, 0, 0.3, 0.5, 1])), min_size=1, max_size=6
    ),
    of_form=st.sampled_from([0, 1 / 14, 0.3]),
    maximum=st.sampled_from([1, 2, 2.5, 4, 14]),
)
def test_the_rows_add_up(steps, of_form, maximum):
    scale = {f"step {rank}": weight for rank, (weight, _) in enumerate(steps)}
    guide = Guide(steps=[Step(step, step, "") for step in scale], scale=scale)
    worths = step_worths(guide)
    losses = [Loss((step,), worths[step] * lost, "") for step, (_, lost) in zip(scale, steps, strict=True)]
    score = score_after(guide, losses + [Loss((), of_form, "")] * bool(of_form))
    total, rows = checklist(Report("f", score=score, points=maximum))
    columns = [row.points.partition(" / ") for row in rows]
    assert sum(hundredths(kept) for kept, _, _ in columns) == hundredths(total.split()[2])
    assert sum(hundredths(worth) for _, _, worth in columns if worth) == 100 * maximum
    for row, (kept, _, worth) in zip(rows, columns, strict=True):
        assert row.sign != "✔" or kept == worth
