"""Inputs of EP07_07. A histogram shows only through a prediction, so examples are placed around the true ones."""

from collections.abc import Callable, Sequence
from random import Random

from autograder.authoring import Draw
from exercises.EP07_06.draws import METRICS, NAMES
from exercises.EP07_07.mosaic import BINS, Examples, histograms, written
from exercises.shared import unshrunk
from exercises.textures.blocks import draw_image
from exercises.textures.patterns import Grid, draw_window

# A shape is (blocks per side, side of a block).
Shapes = Sequence[tuple[int, int]]
Shares = list[float]


def _classes(rng: Random, count: int) -> list[str]:
    """Never in alphabetical order, which would hide a program that sorts them."""
    classes = rng.sample(NAMES[:count], count)
    return classes if classes != sorted(classes) else classes[::-1]


def _image(rng: Random, size: int, shapes: Shapes) -> tuple[Grid, int]:
    across, side = rng.choice(shapes)
    pixels = across * side
    return draw_window(rng, size) if pixels == 3 else draw_image(rng, pixels, pixels, size), side


def _quarter_moved(rng: Random, shares: Shares) -> Shares:
    """Quarters are exact in binary, so that equal distances stay fair."""
    moved = shares.copy()
    source = rng.choice([place for place, share in enumerate(shares) if share])
    amount = min(0.25, moved[source])
    moved[source] -= amount
    moved[rng.randrange(BINS)] += amount
    return moved


def _flatter(shares: Shares) -> Shares:
    return [share / 2 + 0.05 for share in shares]


def _truth(rng: Random, classes: Sequence[str], image: Grid, side: int) -> list[str]:
    return [rng.choice(classes) for _ in range((len(image) // side) ** 2)]


def _one_block(
    image: Grid, classes: Sequence[str], settings: tuple[str, int], examples: Examples, truth: int
) -> str:
    """`truth` is never a lure's class: a wrong program would seem to classify better than a right one."""
    return written(image, len(image), classes, settings, examples, [classes[truth]])


def _one_pixel(rng: Random, size: int) -> tuple[Grid, Callable[..., Shares]]:
    """A window, and a way to write an example: the share of the window's bin, then those of other bins."""
    rng = unshrunk(rng)
    window = draw_window(rng, size)
    own = histograms(window, 3)[0].index(1)
    order = [own, *rng.sample([place for place in range(BINS) if place != own], BINS - 1)]

    def example(*shares: float) -> Shares:
        by_bin = dict(zip(order, shares, strict=False))
        return [by_bin.get(place, 0) for place in range(BINS)]

    return window, example


def describing(shapes: Shapes, turn: int) -> Draw:
    """Two examples and k = 1: one block's histogram, and a lure for those who get it wrong.

    Their order and their classes change with `turn`, so that no blind guess passes most of these cases.
    """

    def draw(rng: Random, size: int) -> str:
        rng = unshrunk(rng)
        image, side = _image(rng, size, shapes)
        classes, blocks = _classes(rng, 3), histograms(image, side)
        own = rng.choice(blocks)
        lure = rng.choice([[0.1] * BINS, _flatter(own), _quarter_moved(rng, own)])
        winner, loser, neither = (classes[turn % 3 - back] for back in range(3))
        examples = [(winner, own), (loser, lure)][:: -1 if turn % 3 else 1]
        truth = [winner if turn % 4 == 0 else neither] * len(blocks)
        return written(image, side, classes, ("euclidiana", 1), examples, truth)

    return draw


def normalising(rng: Random, size: int) -> str:
    """Shares that are too small lean towards a flatter lure, and shares too large towards a sharper one."""
    image, side = _image(rng, size, [(1, 4)])
    classes, [own] = _classes(rng, 3), histograms(image, side)
    sharper = [float(place == own.index(max(own))) for place in range(BINS)]
    examples = list(zip(classes, [_flatter(own), own, sharper], strict=True))
    return _one_block(image, classes, ("euclidiana", 1), examples, truth=1)


def duel(metric: str, loser: Shares, winner: Shares) -> Draw:
    """Two examples, written as for `_one_pixel`. The farther is read first."""

    def draw(rng: Random, size: int) -> str:
        (window, example), classes = _one_pixel(rng, size), _classes(rng, 3)
        examples = [(classes[1], example(*loser)), (classes[2], example(*winner))]
        return _one_block(window, classes, (metric, 1), examples, truth=0)

    return draw


def equal_distances(rng: Random, size: int) -> str:
    """The example read first is last both in the list of classes and in the alphabet."""
    (window, example), classes = _one_pixel(rng, size), sorted(_classes(rng, 2))
    examples = [(classes[1], example(0.75, 0.25)), (classes[0], example(0.75, 0, 0.25))]
    return _one_block(window, classes, (rng.choice(METRICS), 1), examples, truth=1)


def repeated_example(rng: Random, size: int) -> str:
    """The winner's two voices are copies of one example, so that the order of equal distances does not count."""
    (window, example), classes = _one_pixel(rng, size), _classes(rng, 2)
    loser, winner = classes
    examples = [(loser, example(1)), *[(winner, example(0.75, 0.25))] * 2, (loser, example(0.5, 0.5))]
    return _one_block(window, classes, (rng.choice(METRICS), 3), examples, truth=1)


def line_up(k: int, labels: Sequence[int], truth: int) -> Draw:
    """`labels` are places in the list of classes, from the nearest example to the farthest, which is read first."""

    def draw(rng: Random, size: int) -> str:
        (window, example), classes = _one_pixel(rng, size), _classes(rng, 3)
        examples = [(classes[label], example(1 - rank / 4, rank / 4)) for rank, label in enumerate(labels)]
        return _one_block(window, classes, (rng.choice(METRICS), k), examples[::-1], truth)

    return draw


def election(counts: Sequence[int]) -> Draw:
    """Every example votes, so that only the vote can go wrong. `counts` follow the list of classes."""

    def draw(rng: Random, size: int) -> str:
        (window, example), classes = _one_pixel(rng, size), _classes(rng, len(counts))
        names = [name for name, count in zip(classes, counts, strict=True) for _ in range(count)]
        examples = [(name, example(1 - rank / 16, rank / 16)) for rank, name in enumerate(names)]
        return _one_block(window, classes, ("manhattan", len(names)), examples, counts.index(max(counts)))

    return draw


def ninths(rng: Random, size: int) -> str:
    """One example names all nine blocks, and the accuracy's fifth decimal rounds up."""
    (image, side), classes = _image(rng, size, [(3, 2)]), _classes(rng, 2)
    hits = rng.randint(5, 8)
    truth = rng.sample([classes[0]] * hits + [classes[1]] * (9 - hits), 9)
    return written(image, side, classes, ("euclidiana", 1), [(classes[0], [0.1] * BINS)], truth)


def scoring(rng: Random, size: int) -> str:
    """Every block's histogram is an example, so that predictions are plain, and not all the same."""
    images, side = unshrunk(rng), 2
    distinct: list[tuple[float, ...]] = []
    while len(distinct) != 2:
        image = draw_image(images, 2 * side, 2 * side, size)
        distinct = list(dict.fromkeys(map(tuple, histograms(image, side))))
    classes = _classes(rng, 3)
    examples = list(zip(rng.sample(classes, 2), distinct, strict=True))
    return written(image, side, classes, ("euclidiana", 1), examples, _truth(rng, classes, image, side))


def any_input(rng: Random, size: int) -> str:
    """Examples a few quarters away from the blocks."""
    k, classes = rng.randint(1, 1 + size // 2), _classes(rng, 3)
    image, side = _image(rng, size, [(1, 3), (1, 4), (2, 2), (2, 3), (3, 2)][: 1 + size])
    blocks, examples, moves = histograms(image, side), [], unshrunk(rng)
    for _ in range(k + rng.randint(1, 2)):
        shares = moves.choice(blocks)
        for _ in range(moves.randint(0, 4)):
            shares = _quarter_moved(moves, shares)
        examples.append((rng.choice(classes), shares))
    return written(
        image, side, classes, (rng.choice(METRICS), k), examples, _truth(rng, classes, image, side)
    )


def histograms_alone(across: int, side: int) -> Draw:
    """Each block's histogram is an example, closely ringed by lures: one pixel astray changes a prediction."""

    def draw(rng: Random, size: int) -> str:
        image, _ = _image(rng, size, [(across, side)])
        lure, *names = classes = _classes(rng, min(across**2, 4) + 1)
        examples = []
        for number, own in enumerate(histograms(image, side)):
            # Thrice, so that a slip in the neighbours is not taken for one in the histogram.
            examples += [(names[number % len(names)], own)] * 3
            examples.append((lure, [0.9 * share for share in own]))
            for place in range(BINS):
                step = 0.02 + 0.001 * place
                examples.append((lure, [share + step * (at == place) for at, share in enumerate(own)]))
        return written(image, side, classes, ("euclidiana", 1), examples, _truth(rng, names, image, side))

    return draw


def order_alone(rng: Random, size: int) -> str:
    """Near examples, all alike, among far ones: whatever the histogram, the first five near ones must vote."""
    (window, example), classes = _one_pixel(rng, size), _classes(rng, 3)
    _, winner, loser = classes
    far = [(loser, [0.5] * BINS)]
    # An unstable sort must have to move the near ones, or it may keep their order by luck.
    examples = far * 20
    for name in [loser, winner, loser, winner, winner] + [loser] * 15:
        examples += far * rng.randint(0, 1) + [(name, example(*[0.125] * 8))]
    return _one_block(window, classes, ("euclidiana", 5), examples, truth=0)


def realistic(metric: str, k: int, across: int, side: int) -> Draw:
    """Tiles of several textures, and examples taken from other tiles."""

    def draw(rng: Random, size: int) -> str:
        classes = _classes(rng, 4)
        truth = [rng.choice(classes) for _ in range(across**2)]

        def level(name: str, y: int, x: int) -> int:
            pattern = [0, 70 * (x % 3), 25 * (x % 4 + y % 4), 120 * ((x // 2 + y // 2) % 2)][
                NAMES.index(name)
            ]
            return 10 + pattern + rng.randint(0, 90)

        pixels = range(across * side)
        image = [[level(truth[y // side * across + x // side], y, x) for x in pixels] for y in pixels]
        examples = []
        for name in rng.sample(classes * k, 4 * k):
            tile = [[level(name, y, x) for x in range(11)] for y in range(11)]
            # Shares of 81 pixels often tie by chance, and such ties are not exact in binary.
            examples.append((name, [share + rng.random() / 200 for share in histograms(tile, 11)[0]]))
        return written(image, side, classes, (metric, k), examples, truth)

    return draw
