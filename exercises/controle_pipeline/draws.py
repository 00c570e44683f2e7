"""Draw the program's inputs. They suit both distances, so that all the variants get the same kind of cases."""

from dataclasses import dataclass
from random import Random

from autograder.authoring import Draw
from exercises.controle_pipeline.subject import Example, Subject, has_distinct_distances, input_text
from exercises.shared import unshrunk


@dataclass(frozen=True)
class Draws:
    """The ways to draw an input, with the class names of one variant."""

    subject: Subject

    def any_input(self, rng: Random, size: int) -> str:
        """Scattered points. Their number, and k, grow with the size."""
        rng = unshrunk(rng)
        k = rng.randint(1, 2 + size // 2)
        draw = self.scattered(k=k, examples=k + rng.randint(0, 1 + size // 2), tests=rng.randint(1, size))
        return str(draw(rng, size))

    def scattered(self, *, k: int, examples: int, tests: int) -> Draw:
        """Points placed at random. The classes take turns, so that none wins every vote."""

        def draw(rng: Random, size: int) -> str:
            rng = unshrunk(rng)
            names = rng.sample(self.subject.classes, 3)
            # More examples need more room, or two of them would always be equally far from a test.
            side = 6 + examples**2 // 2

            def placed(name: str) -> Example:
                return name, rng.randint(0, side), rng.randint(0, side)

            while True:
                training = [placed(names[rank % 3]) for rank in range(examples)]
                rng.shuffle(training)
                candidates = [placed(rng.choice(names)) for _ in range(5 * tests)]
                kept = [test for test in candidates if _suits_both_distances(training, test)]
                if len(kept) >= tests:
                    return input_text(k, rng.choice(names), training, kept[:tests])

        return draw

    def ballot(self, k: int) -> Draw:
        """One test, and k examples in a row, which are all its neighbours: the vote alone decides."""

        def draw(rng: Random, size: int) -> str:
            rng = unshrunk(rng)
            names = self.subject.classes
            training = [(rng.choice(names), x, 0) for x in rng.sample(range(1, k + 1), k)]
            return input_text(k, rng.choice(names), training, [(rng.choice(names), 0, 0)])

        return draw

    def plain_predictions(self, rng: Random, size: int) -> str:
        """Each test lies next to an example, and k is 1: only the measure and the layout are at stake."""
        rng = unshrunk(rng)
        names = rng.sample(self.subject.classes, 3)
        training = [(name, 10 * rank, 10 * rank) for rank, name in enumerate(names, 1)]
        tests = [(rng.choice(names), x + 1, y) for _, x, y in rng.choices(training, k=2 + 3 * size)]
        return input_text(1, rng.choice(names), training, tests)


def _suits_both_distances(training: list[Example], test: Example) -> bool:
    return all(has_distinct_distances(training, test, is_manhattan) for is_manhattan in (True, False))
