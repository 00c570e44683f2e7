"""What every exercise of the course has in common."""

from random import Random

from autograder.authoring import Mistake, Variant

OWN_WORK = {
    "voisins": "La bibliothèque du cours sert aux simulateurs : ici, c'est à vous d'écrire le calcul."
}
# The numbers of decimals at which the judge can tell a rounded value from the exact one.
DECIMALS = range(7)
# For mistakes that leave ties to rounding: `sum` rounds differently since Python 3.12, and a build must not.
EXACT_SUMS = {"sum(": "__import__('math').fsum("}

TRUNCATED = (
    "Vos distances ignorent les décimales des coordonnées. Que devient 2.7 quand on le convertit en entier ?"
)
FALSE_TIES = "Deux distances proches deviennent égales dans votre programme. Les arrondissez-vous ?"
ALREADY_TAKEN = (
    "Deux exemples à la même distance ne comptent chez vous que pour un voisin. "
    "Reconnaissez-vous un exemple déjà pris à sa valeur, ou à sa position ?"
)


def alike(hint: str, **variants: Variant) -> list[Mistake]:
    """Mistakes that one hint serves."""
    return [Mistake(name.replace("_", "-"), hint, code) for name, code in variants.items()]


def roundings(hint: str, value: str, before: str = "") -> list[Mistake]:
    """An expression of the solution, rounded to each number of decimals. `before` singles out its place."""
    return [
        Mistake(f"{n}-decimals", hint, {before + value: f"{before}round({value}, {n})"}) for n in DECIMALS
    ]


def unshrunk(rng: Random) -> Random:
    """Chance that the build does not shrink choice by choice, where that is slow and helps nobody."""
    return Random(rng.randrange(10**6))


def only_given(*helpers: str) -> dict[str, str]:
    """Refuses all of `voisins` but the named modules of `voisins.outils`."""
    # An empty reason lifts the ban for that part of the package.
    return OWN_WORK | {f"voisins.outils.{helper}": "" for helper in helpers}
