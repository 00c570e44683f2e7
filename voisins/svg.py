"""Drawing with no library, for what a student's own values must change even in a browser."""

import html
import math
from collections.abc import Sequence

from voisins import style
from voisins.knn import Point

_WIDTH, _HEIGHT = 440, 300
_MIDDLE = 'text-anchor="middle"'


def mark(place: str, shape: str, colour: str, size: float) -> str:
    return f'<path d="{shape}" transform="translate({place}) scale({size})" fill="{colour}"/>'


def text(transform: str, words: str, attributes: str = "") -> str:
    return f'<text transform="{transform}" {attributes}>{html.escape(words)}</text>'


def image(parts: Sequence[str], width: int, height: int, description: str) -> style.Image:
    size = f'width="{width}" height="{height}"'
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" '
        f'fill="{style.ENCRE}"><rect {size} fill="white"/>{"".join(parts)}</svg>'
    )
    return style.Image(svg.encode(), description, width=width, media_type="image/svg+xml")


class Scale:
    """An axis of `length` pixels that holds `values`, from one round number to another."""

    def __init__(self, values: Sequence[float], length: int) -> None:
        low, high = min(values, default=0), max(values, default=0)
        margin = (high - low) / 50 or abs(low) / 10 or 1
        rough = (high - low + 2 * margin) / 8
        power = math.floor(math.log10(rough))
        step = next(size * 10.0**power for size in (1, 2, 5, 10) if size * 10.0**power >= rough)
        places = range(math.floor((low - margin) / step), math.ceil((high + margin) / step) + 1)
        self._low, self._pixels = places[0] * step, length / step / (len(places) - 1)
        decimals = max(0, -math.floor(math.log10(step)))
        self.ticks = {self.at(place * step): style.nombre(place * step, decimals) for place in places}

    def at(self, value: float) -> float:
        return round((value - self._low) * self._pixels, 1)


def scatter(
    points: Sequence[Point], labels: Sequence[str], classes: Sequence[str], names: Sequence[str], about: str
) -> style.Image:
    """Labelled points, with a legend. `names` are those of the two axes."""
    across, up = (Scale([p[axis] for p in points], length) for axis, length in enumerate((_WIDTH, _HEIGHT)))
    left, bottom = 40 + 8 * max(map(len, up.ticks.values())), 16 + _HEIGHT
    right, looks = left + _WIDTH, style.apparences(classes)
    parts = [
        text(f"translate({left + _WIDTH / 2} {bottom + 42})", names[0], _MIDDLE),
        text(f"translate(20 {bottom - _HEIGHT / 2}) rotate(-90)", names[1], _MIDDLE),
    ]
    # Long numbers would run into each other.
    stride = 1 + 8 * sum(len(number) + 1 for number in across.ticks.values()) // _WIDTH
    for x, number in list(across.ticks.items())[::stride]:
        parts.append(f'<path d="M{left + x} {bottom}v-{_HEIGHT}" stroke="#e8eaf0"/>')
        parts.append(text(f"translate({left + x} {bottom + 19})", number, _MIDDLE))
    for y, number in up.ticks.items():
        parts.append(f'<path d="M{left} {bottom - y}H{right}" stroke="#e8eaf0"/>')
        parts.append(text(f"translate({left - 8} {bottom - y + 4})", number, 'text-anchor="end"'))
    for (x, y), label in zip(points, labels, strict=True):
        place = f"{left + across.at(x):.1f} {bottom - up.at(y):.1f}"
        parts.append(mark(place, looks[label].forme, looks[label].couleur, 3.6))
    for line, (name, look) in enumerate(looks.items(), 1):
        parts.append(mark(f"{right + 26} {22 * line}", look.forme, look.couleur, 5))
        parts.append(text(f"translate({right + 38} {22 * line + 4})", name))
    width = right + 50 + 8 * max(map(len, classes))
    return image(parts, width, max(bottom + 54, 22 * len(classes) + 16), about)
