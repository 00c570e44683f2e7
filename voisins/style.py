"""The look shared by figures and simulators: a colour and a shape for each class.

matplotlib is imported only when a figure is drawn.
"""

import base64
import functools
import html
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from voisins.knn import Classifieur, Point

Arguments = ParamSpec("Arguments")


class Apparence(NamedTuple):
    couleur: str
    forme: str  # An SVG path of about unit radius, around the origin.
    marqueur: str  # The same shape for matplotlib.


# After the indigo come colours from Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
_LOOKS = [
    Apparence("#6366e8", "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0Z", "o"),
    Apparence("#e69f00", "M0-1.25L1.2 .9H-1.2Z", "^"),
    Apparence("#009e73", "M-.9-.9H.9V.9H-.9Z", "s"),
    Apparence("#cc79a7", "M0-1.25L1.25 0L0 1.25L-1.25 0Z", "D"),
    Apparence("#56b4e9", "M0 1.25L1.2-.9H-1.2Z", "v"),
    Apparence("#d55e00", "M-.4-1.1H.4V-.4H1.1V.4H.4V1.1H-.4V.4H-1.1V-.4H-.4Z", "P"),
    Apparence("#999933", "M0-1.15L1.1-.35L.68 .93H-.68L-1.1-.35Z", "p"),
    Apparence("#aa4499", "M-1.25 0L.9-1.2V1.2Z", "<"),
    Apparence("#44aa99", "M1.25 0L-.9-1.2V1.2Z", ">"),
    Apparence("#888888", "M0-1.15L1-.58V.58L0 1.15L-1 .58V-.58Z", "h"),
]
COULEURS = [look.couleur for look in _LOOKS]
ENCRE = "#1f2437"
GRIS = "#667085"
JUSTE = "#0b8a5f"
FAUX = "#d1432b"
ETOILE = "M0-1.5L.41-.57L1.43-.46L.67 .22L.88 1.21L0 .7L-.88 1.21L-.67 .22L-1.43-.46L-.41-.57Z"

_DOTS_PER_INCH = 160
_PIXELS_PER_INCH = 96
_MATPLOTLIB: dict[Any, Any] = {
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    "figure.facecolor": "white",
    "font.size": 10,
    "text.color": ENCRE,
    "axes.edgecolor": "#c5cad6",
    "axes.labelcolor": ENCRE,
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={COULEURS})",
    "grid.color": "#e8eaf0",
    "xtick.color": GRIS,
    "ytick.color": GRIS,
    "legend.edgecolor": "#e8eaf0",
    "legend.framealpha": 0.95,
}


@dataclass(frozen=True, repr=False)
class Image:
    """A finished figure, which draws itself in a notebook."""

    content: bytes
    description: str
    width: int = field(kw_only=True)
    media_type: str = field(default="image/png", kw_only=True)

    def _repr_html_(self) -> str:
        return image_tag(self.content, self.media_type, self.description, self.width)

    def __repr__(self) -> str:
        return f"Figure : {self.description}"


def image_tag(content: bytes, media_type: str, description: str, width: int) -> str:
    """An <img> holding its own data: the one kind of picture that an untrusted notebook shows inside HTML."""
    return (
        f'<img src="data:{media_type};base64,{base64.b64encode(content).decode()}" width="{width}" '
        f'alt="{html.escape(description)}" style="max-width:100%;height:auto;border-radius:8px">'
    )


def apparences(classes: Sequence[str]) -> dict[str, Apparence]:
    """The colour and shape of each class, by its place in the list; fire is amber wherever it stands."""
    ordered = ["Roche", "Feu"] if set(classes) <= {"Feu", "Roche"} else list(classes)
    return {name: _LOOKS[ordered.index(name) % len(_LOOKS)] for name in classes}


def nombre(valeur: float, decimales: int = 2) -> str:
    """A number as French prose writes it: `nombre(0.5) == "0,50"`."""
    return f"{valeur:.{decimales}f}".replace(".", ",").replace("-", "−")


def dessin(description: str) -> Callable[[Callable[Arguments, "Figure"]], Callable[Arguments, Image]]:
    """Make a function that returns a matplotlib figure draw it in the course's look, and return an Image."""

    def decorate(draw: Callable[Arguments, "Figure"]) -> Callable[Arguments, Image]:
        @functools.wraps(draw)
        def finished(*arguments: Arguments.args, **options: Arguments.kwargs) -> Image:
            import matplotlib

            png = io.BytesIO()
            with matplotlib.rc_context(_MATPLOTLIB):
                figure = draw(*arguments, **options)
                _use_decimal_commas(figure)
                figure.savefig(png, format="png", dpi=_DOTS_PER_INCH)
            return Image(png.getvalue(), description, width=round(figure.get_figwidth() * _PIXELS_PER_INCH))

        return finished

    return decorate


def _use_decimal_commas(figure: "Figure") -> None:
    from matplotlib.ticker import ScalarFormatter

    class FrenchFormatter(ScalarFormatter):
        def __call__(self, x: float, pos: int | None = None) -> str:
            return super().__call__(x, pos).replace(".", ",")

    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if type(axis.get_major_formatter()) is ScalarFormatter:
                axis.set_major_formatter(FrenchFormatter())


def nuage(
    axes: "Axes",
    points: Sequence["Point"],
    etiquettes: Sequence[str],
    classes: Sequence[str] | None = None,
    **options: Any,
) -> None:
    """Scatter labelled points. `options` go to `Axes.scatter`."""
    for name, look in apparences(classes or list(dict.fromkeys(etiquettes))).items():
        own = [point for point, label in zip(points, etiquettes, strict=True) if label == name]
        defaults: dict[str, Any] = {"s": 60, "edgecolors": "white", "linewidths": 0.7, "zorder": 3}
        defaults |= {"color": look.couleur, "marker": look.marqueur, "label": name}
        axes.scatter([point[0] for point in own], [point[1] for point in own], **defaults | options)


def inconnu(axes: "Axes", point: "Point", legende: str | None = None) -> None:
    """Mark the point to classify with a star."""
    axes.scatter(point[0], point[1], s=260, marker="*", c=ENCRE, edgecolors="white", zorder=5, label=legende)


def regions(
    axes: "Axes", modele: "Classifieur", x: tuple[float, float], y: tuple[float, float], finesse: int = 90
) -> None:
    """Shade each place with the class that the classifier predicts there."""
    import numpy as np

    xs, ys = np.linspace(*x, finesse).tolist(), np.linspace(*y, finesse).tolist()
    predicted = np.array([[modele.predire((across, up)) for across in xs] for up in ys])
    for name, look in apparences(modele.classes).items():
        axes.contourf(xs, ys, predicted == name, levels=[0.5, 1.5], colors=[look.couleur], alpha=0.17)
    axes.set(xlim=x, ylim=y)


def matrice(axes: "Axes", effectifs: Sequence[Sequence[int]], classes: Sequence[str]) -> None:
    """Draw a confusion matrix: a row for each true class, a column for each predicted class."""
    from matplotlib.colors import to_rgba

    largest = max(1, *(max(row) for row in effectifs))

    def shade(row: int, column: int) -> tuple[float, float, float, float]:
        count = effectifs[row][column]
        if count == 0:
            return to_rgba(GRIS, 0.06)
        return to_rgba(JUSTE if row == column else FAUX, 0.18 + 0.37 * count / largest)

    places = range(len(classes))
    axes.imshow([[shade(row, column) for column in places] for row in places])
    for row in places:
        for column in places:
            count = effectifs[row][column]
            ink, weight = (ENCRE, "bold") if count else (GRIS, "normal")
            axes.text(column, row, str(count), ha="center", va="center", color=ink, weight=weight)
        axes.axhline(row + 0.5, color="white", linewidth=2)
        axes.axvline(row + 0.5, color="white", linewidth=2)
    axes.set_xticks(places, classes)
    axes.set_yticks(places, classes)
    axes.set(xlabel="classe prédite", ylabel="classe réelle")
    axes.tick_params(length=0, labelcolor=ENCRE)
    axes.spines[:].set_visible(False)
