"""Drawing with no library, for what a student's own values must change even in a browser."""

import html
import math
from collections.abc import Mapping, Sequence

from voisins import style
from voisins.knn import Point

MIDDLE, END = 'text-anchor="middle"', 'text-anchor="end"'


def mark(place: str, shape: str, colour: str, size: float) -> str:
    return f'<path d="{shape}" transform="translate({place}) scale({size})" fill="{colour}"/>'


def text(transform: str, words: str, attributes: str = "") -> str:
    return f'<text transform="{transform}" {attributes}>{html.escape(words)}</text>'


def label(x: float, y: float, words: str, attributes: str = "") -> str:
    return text(f"translate({x:.1f} {y:.1f})", words, attributes)


def image(parts: Sequence[str], width: int, height: int, description: str) -> style.Image:
    size = f'width="{width}" height="{height}"'
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" '
        f'fill="{style.ENCRE}"><rect {size} fill="white"/>{"".join(parts)}</svg>'
    )
    return style.Image(svg.encode(), description, width=width, media_type="image/svg+xml")


class Scale:
    """An axis of `length` pixels, with ticks at round numbers."""

    def __init__(self, low: float, high: float, length: int) -> None:
        self._low, self._high, self.length = low, high, length
        rough = (high - low) / 8
        power = 10.0 ** math.floor(math.log10(rough))
        step = next((size * power for size in (1, 2, 5) if size * power >= rough), 10 * power)
        decimals = max(0, -math.floor(math.log10(step)))
        values = (place * step for place in range(math.ceil(low / step), math.floor(high / step) + 1))
        self.ticks = {value: style.nombre(value, decimals) for value in values}

    @classmethod
    def around(cls, values: Sequence[float], length: int) -> "Scale":
        low, high = min(values, default=0), max(values, default=0)
        margin = (high - low) / 20 or abs(low) / 10 or 1
        return cls(low - margin, high + margin, length)

    def holds(self, value: float) -> bool:
        return self._low <= value <= self._high

    def at(self, value: float) -> float:
        return (value - self._low) / (self._high - self._low) * self.length


class Plot:
    """Two named axes, with room for a title above and a legend beside."""

    def __init__(self, across: Scale, up: Scale, across_name: str, up_name: str) -> None:
        self._across, self._up, self._names = across, up, (across_name, up_name)
        self.left, self.bottom = 40 + 8 * max(map(len, up.ticks.values())), 32 + up.length

    def at(self, point: Point) -> str:
        return f"{self.left + self._across.at(point[0]):.1f} {self.bottom - self._up.at(point[1]):.1f}"

    def axes(self) -> list[str]:
        across, up, left, bottom = self._across, self._up, self.left, self.bottom
        right = left + across.length
        frame = [
            f'<path d="M{left} {bottom - up.length}V{bottom}H{right}" fill="none" stroke="#c5cad6"/>',
            label(left + across.length / 2, bottom + 42, self._names[0], MIDDLE),
            text(f"translate(20 {bottom - up.length / 2}) rotate(-90)", self._names[1], MIDDLE),
        ]
        # Long numbers would run into each other.
        stride = 1 + 8 * sum(len(words) + 1 for words in across.ticks.values()) // across.length
        for value, words in list(across.ticks.items())[::stride]:
            frame.append(f'<path d="M{left + across.at(value):.1f} {bottom}v5" stroke="#c5cad6"/>')
            frame.append(label(left + across.at(value), bottom + 19, words, MIDDLE))
        for value, words in up.ticks.items():
            frame.append(f'<path d="M{left} {bottom - up.at(value):.1f}h-5" stroke="#c5cad6"/>')
            frame.append(label(left - 8, bottom - up.at(value) + 4, words, END))
        return frame

    def legend(self, looks: Mapping[str, style.Apparence]) -> list[str]:
        right, parts = self.left + self._across.length, []
        for line, (name, look) in enumerate(looks.items(), 2):
            parts.append(mark(f"{right + 26} {22 * line}", look.forme, look.couleur, 5))
            parts.append(label(right + 38, 22 * line + 4, name))
        return parts

    def image(self, parts: Sequence[str], legend: Mapping[str, style.Apparence], about: str) -> style.Image:
        width = self.left + self._across.length + 50 + 8 * max(map(len, legend))
        height = max(self.bottom + 54, 22 * len(legend) + 40)
        return image([*self.axes(), *self.legend(legend), *parts], width, height, about)
