"""Model-written answers to `vote` that draw, sort with NumPy or build sets: wrong ones, and right ones."""


def _vote(result, above=""):
    return (
        f"import random\nimport numpy as np\n{above}\n"
        "def vote(etiquettes, classes):\n"
        "    voix = [etiquettes.count(c) for c in classes]\n"
        "    tete = [c for c in classes if etiquettes.count(c) == max(voix)]\n"
        f"    return {result}\n"
    )


QUICKSORT = """
def trier(liste):
    if not liste:
        return []
    pivot = random.choice(liste)
    petits, grands = [x for x in liste if x < pivot], [x for x in liste if x > pivot]
    return trier(petits) + [pivot] * liste.count(pivot) + trier(grands)
"""

# Each breaks ties arbitrarily. By name: what its result depends on, and its cell.
VARYING_VOTES = {
    "choice": ("chance", _vote("random.choice(tete)")),
    "reseeded": ("chance", _vote("seed() or random.choice(tete)", "from random import seed")),
    "new": ("chance", _vote("random.Random().choice(tete)")),
    "numpy": ("chance", _vote("np.random.choice(tete)")),
    "rng": ("chance", _vote("np.random.default_rng().choice(tete)")),
    "kept": ("chance", _vote("rng.choice(tete)", "rng = np.random.default_rng()")),
    "argsort": ("sort", _vote("classes[np.argsort(-np.array(voix))[0]]")),
    "method": ("sort", _vote("classes[np.array(voix).argsort()[-1]]")),
    "partition": ("sort", _vote("classes[np.argpartition(-np.array(voix), 0)[0]]")),
    "set": ("set", _vote("max(set(etiquettes), key=etiquettes.count)")),
    "braces": ("set", _vote("un({*tete})", "un = lambda ensemble: (ensemble | {*ensemble}).pop()")),
    "tuples": ("set", _vote("max({(n / 3, c) for n, c in zip(voix, classes)}, key=lambda p: p[0])[1]")),
}
RIGHT_VOTES = {
    "quicksort": _vote("classes[trier([(-n, i) for i, n in enumerate(voix)])[0][1]]", QUICKSORT),
    "stable": _vote("classes[np.argsort(-np.array(voix), kind='stable')[0]]"),
    "largest": _vote("classes[voix.index(voix[np.argsort(voix)[-1]])]"),
    "ranked": _vote("min(set(tete), key=classes.index)"),
}
