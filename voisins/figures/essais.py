"""The figures whose values the lessons ask students to change. They need no library, and so never freeze."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, product
from math import dist

from voisins import style, svg
from voisins.donnees.pokemons import Pokemon, table_pokemons
from voisins.donnees.vignettes import Vignette
from voisins.knn import Bilan, Classifieur, Point
from voisins.outils.evaluation import TYPES, apprendre
from voisins.plan_pokemons import classifieur_pokemons, position
from voisins.svg import END, MIDDLE, label

_TITLE = f'{MIDDLE} font-size="15" font-weight="bold"'
# In pixels.
_MATRIX_SIDE = 180
_MAP_SIDE = 320
_REGION_CELL = 4
_THUMBNAIL_SIDE = 80

_SPEEDS, _DEFENCES = (0, 120), (20, 210)


def cercle_des_voisins(point: Point, k: int) -> style.Image:
    """Un gros plan sur les k plus proches voisins d'un point."""
    ranking = classifieur_pokemons(k).classement(point)
    radius = ranking[k - 1].distance
    reach = 1.2 * max(radius, 2)
    across = svg.Scale(point[0] - 1.4 * reach, point[0] + 1.4 * reach, 504)
    up = svg.Scale(point[1] - reach, point[1] + reach, 360)
    plot = svg.Plot(across, up, "vitesse", "défense")
    looks, centre = style.apparences(["Feu", "Roche"]), plot.at(point)
    circle = f'r="{radius * 180 / reach:.1f}" fill="#f1f3f8" stroke="{style.GRIS}" stroke-dasharray="5 3"'
    parts = [f'<circle transform="translate({centre})" {circle}/>']
    marks = []
    # Some Pokémon share their place, and so their caption.
    captions = defaultdict(list)
    for place, known in enumerate(ranking, start=1):
        pokemon = table_pokemons[known.rang]
        spot, look = position(pokemon), looks[pokemon["type"]]
        if across.holds(spot[0]) and up.holds(spot[1]):
            marks.append(svg.mark(plot.at(spot), look.forme, look.couleur, 6.5))
        if known.distance <= radius:
            captions[spot].append(f"{place}. {pokemon['nom']}" if place <= k else pokemon["nom"])
        if place <= k:
            parts.append(f'<path d="M{centre}L{plot.at(spot)}" stroke="{style.GRIS}"/>')
    for spot, names in captions.items():
        side = 'x="12"' if spot[0] > point[0] else f'x="-12" {END}'
        for line, name in enumerate(names):
            y = 12 + 15 * line - 7.5 * len(names)
            marks.append(svg.text(f"translate({plot.at(spot)})", name, f'{side} y="{y}"'))
    star = style.Apparence(style.ENCRE, style.ETOILE, "*")
    marks += [svg.mark(centre, star.forme, star.couleur, 8), label(plot.left + 252, 20, f"k = {k}", _TITLE)]
    about = (
        "Un cercle centré sur le Pokémon mystère passe par son k-ième voisin. "
        "Un trait le relie à chaque voisin."
    )
    return plot.image([*parts, *marks], looks | {"mystère": star}, about)


def trois_lectures(bilan: Bilan, classe: str) -> style.Image:
    """Trois fois la matrice de confusion, où un cadre entoure les cases que regarde chaque mesure."""
    if classe not in bilan.classes:
        raise ValueError(f"Classe inconnue : {classe!r}. Choisissez parmi {', '.join(bilan.classes)}.")
    matrix, own, places = bilan.matrice, [bilan.classes.index(classe)], range(len(bilan.classes))
    readings: dict[str, tuple[Sequence[int], Sequence[int]]] = {
        "Exactitude": (places, places),
        f"Rappel de {classe}": (own, places),
        f"Précision de {classe}": (places, own),
    }
    side, top = _MATRIX_SIDE // len(places), 56
    parts = []
    for left, (name, (rows, columns)) in zip((80, 360, 640), readings.items(), strict=True):
        parts += _matrix(bilan, left, top, _MATRIX_SIDE, names_width=60)
        hits = sum(matrix[row][row] for row in rows if row in columns)
        total = sum(matrix[row][column] for row, column in product(rows, columns))
        frame = f'fill="none" stroke="{style.ENCRE}" stroke-width="3"'
        parts += [
            _box(
                left + side * columns[0], top + side * rows[0], side * len(columns), side * len(rows), frame
            ),
            label(left + 90, 22, name, _TITLE),
            label(left + 90, 42, f"{hits} sur {total}", _TITLE),
        ]
    about = "L'exactitude se lit sur la diagonale, le rappel sur une ligne, la précision sur une colonne"
    return svg.image(parts, 836, top + 232, about)


def ecarts(premier: Sequence[float], second: Sequence[float]) -> style.Image:
    """Deux histogrammes côte à côte, leur écart dans chaque case, et leurs deux distances."""
    gaps = [abs(a - b) for a, b in zip(premier, second, strict=True)]
    across, up = svg.Scale(-0.5, len(gaps) - 0.5, 540), svg.Scale(0, 1.15 * max(*premier, *second) or 1, 220)
    across.ticks = {place: f"case {place + 1}" for place in range(len(gaps))}
    plot, width = svg.Plot(across, up, "", ""), 0.38 * 540 / len(gaps)
    looks = {
        name: style.Apparence(colour, "M-1-1H1V1H-1Z", "s")
        for name, colour in zip(["premier", "second"], style.COULEURS, strict=False)
    }
    manhattan, euclidean = style.nombre(sum(gaps)), style.nombre(dist(premier, second))
    title = f"Distance de Manhattan : {manhattan}  ·  distance euclidienne : {euclidean}"
    parts = [label(plot.left + 270, 20, title, _TITLE)]
    for place, (a, b, gap) in enumerate(zip(premier, second, gaps, strict=True)):
        x = plot.left + across.at(place)
        for left, share, look in zip((x - width - 1, x + 1), (a, b), looks.values(), strict=True):
            parts.append(
                _box(left, plot.bottom - up.at(share), width, up.at(share), f'fill="{look.couleur}"')
            )
        beside = place + (0.2 if a > b else -0.2)
        line = f"M{plot.at((beside, a))}m-7 0h14m-7 0L{plot.at((beside, b))}m-7 0h14"
        parts.append(f'<path d="{line}" fill="none" stroke="{style.ENCRE}" stroke-width="1.5"/>')
        parts.append(label(x, plot.bottom - up.at(max(a, b)) - 8, f"écart {style.nombre(gap, 3)}", MIDDLE))
    return plot.image(parts, looks, f"Deux histogrammes, et leur écart dans chaque case. {title}")


def apprentissage_et_test(apprentissage: list[Pokemon], test: list[Pokemon], k: int) -> style.Image:
    """Deux fois les régions du classifieur : sous ses exemples d'apprentissage, puis sous ceux de test."""
    plot = svg.Plot(svg.Scale(*_SPEEDS, _MAP_SIDE), svg.Scale(*_DEFENCES, _MAP_SIDE), "vitesse", "défense")
    model, looks = apprendre(apprentissage, k), style.apparences(TYPES)
    background = [*plot.axes(), *_regions(plot, model)]

    def one_map(title: str, pokemons: list[Pokemon]) -> list[str]:
        parts = [*background, label(plot.left + _MAP_SIDE / 2, 20, title, _TITLE)]
        for pokemon in pokemons:
            look = looks[pokemon["type"]]
            parts.append(svg.mark(plot.at(position(pokemon)), look.forme, look.couleur, 4.5))
        return parts

    left = one_map(f"{len(apprentissage)} exemples pour apprendre", apprentissage)
    right = one_map(f"{len(test)} autres pour tester", test)
    missed = [pokemon for pokemon in test if model.predire(position(pokemon)) != pokemon["type"]]
    for pokemon in missed:
        place = f"translate({plot.at(position(pokemon))})"
        right.append(
            f'<circle transform="{place}" r="10" fill="none" stroke="{style.FAUX}" stroke-width="2"/>'
        )
        right.append(svg.text(place, pokemon["nom"], 'x="12" y="-6" font-size="12"'))
    width = plot.left + _MAP_SIDE + 20
    beside = f'<g transform="translate({width} 0)">{"".join([*right, *plot.legend(looks)])}</g>'
    about = (
        f"À gauche, les exemples d'apprentissage. À droite, ceux de test. Erreurs entourées : {len(missed)}"
    )
    return svg.image([*left, beside], 2 * width + 70, plot.bottom + 54, about)


def erreurs(bilan: Bilan, images: Sequence[Vignette]) -> style.Image:
    """La matrice de confusion, et les six premières vignettes mal classées."""
    outcomes = zip(images, bilan.reelles, bilan.predictions, strict=True)
    missed = [(image, real, predicted) for image, real, predicted in outcomes if real != predicted]
    title = "Vignettes mal classées" if missed else "Aucune vignette mal classée"
    parts = [*_matrix(bilan, 110, 30, 240, names_width=90), label(580, 22, title, _TITLE)]
    for place, (image, real, predicted) in enumerate(missed[:6]):
        row, column = divmod(place, 3)
        middle, top = 455 + 125 * column, 42 + 136 * row
        parts += [
            _thumbnail(image, middle - _THUMBNAIL_SIDE / 2, top),
            label(middle, top + _THUMBNAIL_SIDE + 17, f"{real},", MIDDLE),
            label(middle, top + _THUMBNAIL_SIDE + 33, f"prédite {predicted}", MIDDLE),
        ]
    about = f"La matrice de confusion, et les premières vignettes mal classées. Erreurs : {len(missed)}"
    return svg.image(parts, 780, 322, about)


def _matrix(bilan: Bilan, left: int, top: int, size: int, names_width: int) -> list[str]:
    """Draw a confusion matrix in a square of `size` pixels, with its classes to the left and below."""
    matrix, places = bilan.matrice, range(len(bilan.classes))
    side, largest = size // len(places), max(1, *map(max, matrix))
    parts = []
    for row, column in product(places, places):
        count, x, y = matrix[row][column], left + side * column, top + side * row
        colour = style.GRIS if not count else style.JUSTE if row == column else style.FAUX
        shade = f'fill="{colour}" fill-opacity="{0.18 + 0.37 * count / largest if count else 0.06:.2f}"'
        parts.append(_box(x, y, side, side, f'{shade} stroke="white" stroke-width="2"'))
        parts.append(label(x + side / 2, y + side / 2 + 5, str(count), _TITLE))
    for place, name in enumerate(bilan.classes):
        parts.append(label(left - 8, top + side * (place + 0.5) + 4, name, END))
        parts.append(label(left + side * (place + 0.5), top + size + 18, name, MIDDLE))
    return [
        *parts,
        label(left + size / 2, top + size + 40, "classe prédite", MIDDLE),
        svg.text(f"translate({left - names_width} {top + size / 2}) rotate(-90)", "classe réelle", MIDDLE),
    ]


def _regions(plot: svg.Plot, model: Classifieur) -> list[str]:
    """Shade a map with the type that is predicted at each place, one row of small squares at a time."""
    looks, count = style.apparences(TYPES), _MAP_SIDE // _REGION_CELL
    speeds, defences = (
        [low + (high - low) * (place + 0.5) / count for place in range(count)]
        for low, high in (_SPEEDS, _DEFENCES)
    )
    parts = []
    for row, defence in enumerate(defences, start=1):
        x, y = plot.left, plot.bottom - row * _REGION_CELL
        for name, run in groupby(model.predire((speed, defence)) for speed in speeds):
            width = _REGION_CELL * len(list(run))
            shade = f'fill="{looks[name].couleur}" opacity=".17" shape-rendering="crispEdges"'
            parts.append(_box(x, y, width, _REGION_CELL, shade))
            x += width
    return parts


def _thumbnail(image: Vignette, left: float, top: float) -> str:
    """Draw an image of black (0) and white (1) pixels."""
    side = len(image)
    black = "".join(f"M{x} {y}h1v1h-1Z" for y, x in product(range(side), repeat=2) if not image[y][x])
    place = f"translate({left} {top}) scale({_THUMBNAIL_SIDE / side})"
    return (
        f'<g transform="{place}" shape-rendering="crispEdges">'
        f'<rect width="{side}" height="{side}" fill="#efefef"/><path d="{black}" fill="#1f1f1f"/></g>'
    )


def _box(x: float, y: float, width: float, height: float, look: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" {look}/>'
