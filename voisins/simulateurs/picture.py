"""The still picture of a simulator, which a notebook keeps when it is saved. It needs no library."""

import html
import struct
import zlib
from collections.abc import Mapping, Sequence
from itertools import groupby

from voisins import style
from voisins.knn import Point
from voisins.simulateurs.scene import Scene, coordinates
from voisins.svg import mark, text

_SIDE = 360
_NOTES_WIDTH = 310
_REGION_CELL = 8
_GREY_SIDE = 192


class ScenePicture:
    """The scene's examples, with a legend and lines of text beside them."""

    def __init__(self, scene: Scene, title: str, notes: Sequence[str] = ()) -> None:
        self._scene = scene
        self._title = title
        self._notes = notes
        self._looks = style.apparences(scene.classes)
        spans = [high - low for low, high in (scene.axes.x, scene.axes.y)]
        self._scale = _SIDE / max(spans)
        self._width, self._height = (round(span * self._scale) for span in spans)
        self._under: list[str] = []
        self._over: list[str] = []

    def regions(self, k: int) -> None:
        predict = self._scene.classifier(k).predire
        left, top = self._scene.axes.x[0], self._scene.axes.y[1]
        step = _REGION_CELL / self._scale
        for row in range(-(-self._height // _REGION_CELL)):
            columns = range(-(-self._width // _REGION_CELL))
            names = (predict((left + (column + 0.5) * step, top - (row + 0.5) * step)) for column in columns)
            start = 0
            for name, run in groupby(names):
                length = _REGION_CELL * len(list(run))
                self._under.append(
                    f'<path d="M{start} {row * _REGION_CELL}h{length}v{_REGION_CELL}h-{length}Z" '
                    f'fill="{self._looks[name].couleur}" opacity=".17" shape-rendering="crispEdges"/>'
                )
                start += length

    def route(self, points: Sequence[Point], colour: str = style.ENCRE, width: float = 1.2) -> None:
        path = "L".join(map(self._at, points))
        self._under.append(f'<path d="M{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>')

    def star(self, point: Point, name: str = "", *, below: bool = False) -> None:
        self._over.append(mark(self._at(point), style.ETOILE, style.ENCRE, 7))
        place = f'y="{24 if below else -14}" text-anchor="middle"'
        self._over.append(text(f"translate({self._at(point)})", name, place))

    def neighbourhood(self, point: Point, k: int, name: str = "") -> None:
        neighbours = self._scene.classifier(k).voisins(point)
        for neighbour in neighbours:
            self.route([point, coordinates(self._scene.examples[neighbour.rang])])
        radius = neighbours[-1].distance * self._scale
        self._under.append(
            f'<circle transform="translate({self._at(point)})" r="{radius:.1f}" '
            f'fill="none" stroke="{style.ENCRE}"/>'
        )
        self.star(point, name)

    def _at(self, point: Point) -> str:
        axes = self._scene.axes
        return f"{(point[0] - axes.x[0]) * self._scale:.1f} {(axes.y[1] - point[1]) * self._scale:.1f}"

    def _repr_html_(self) -> str:
        scene, width, height = self._scene, self._width, self._height
        size = 4 if len(scene.examples) > 20 else 7
        looks = [self._looks[name] for name in scene.labels(scene.examples)]
        marks = [
            mark(self._at(coordinates(example)), look.forme, look.couleur, size)
            for example, look in zip(scene.examples, looks, strict=True)
        ]
        beside = [text(f"translate({width + 24} 16)", self._title, 'font-size="16" font-weight="bold"')]
        for line, words in enumerate([*scene.classes, *self._notes]):
            look, y = self._looks.get(words), 48 + 22 * line
            beside.append(text(f"translate({width + (44 if look else 24)} {y})", words))
            if look:
                beside.append(mark(f"{width + 31} {y - 4}", look.forme, look.couleur, 6))
        whole = f'width="{width + _NOTES_WIDTH + 50}" height="{height + 50}"'
        middle = 'text-anchor="middle"'
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" {whole} font-family="sans-serif" font-size="13">'
            f'<rect {whole} fill="white"/><g transform="translate(34 16)" fill="{style.ENCRE}">'
            f'<svg width="{width}" height="{height}">{"".join(self._under)}</svg>'
            f'<rect width="{width}" height="{height}" fill="none" stroke="#c5cad6"/>'
            + text(f"translate({width / 2} {height + 22})", scene.axes.xLabel, middle)
            + text(f"translate(-12 {height / 2}) rotate(-90)", scene.axes.yLabel, middle)
            + "".join([*marks, *self._over, *beside])
            + "</g></svg>"
        )
        description = " ".join([self._title, *self._notes])
        return style.image_tag(svg.encode(), "image/svg+xml", description, width + _NOTES_WIDTH + 50)


class GreyPicture:
    """Square images of grey levels, side by side, each under its title."""

    def __init__(self, images: Mapping[str, Sequence[Sequence[int]]]) -> None:
        self._images = images

    def _repr_html_(self) -> str:
        return "".join(
            f'<div style="display:inline-block;margin-right:12px">{html.escape(title)}<br>'
            f"{style.image_tag(_png(rows), 'image/png', title, _GREY_SIDE)}</div>"
            for title, rows in self._images.items()
        )


def _png(rows: Sequence[Sequence[int]]) -> bytes:
    # A browser would blur a small image as it enlarges it.
    zoom = max(1, _GREY_SIDE // len(rows))
    lines = (bytes([0, *(level for level in row for _ in range(zoom))]) * zoom for row in rows)
    header = struct.pack(">IIB4x", zoom * len(rows), zoom * len(rows), 8)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(lines)), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
