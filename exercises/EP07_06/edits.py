"""The passages of the solution that mistakes replace, and ways to replace them."""

Edit = dict[str, str]

NUMBER = "float(mot)"
GAPS = "ecarts = [x - y for x, y in zip(a, b)]"
METRIC = 'metrique == "manhattan"'
MANHATTAN = "sum(abs(e) for e in ecarts)"
EUCLIDEAN = "sum(e**2 for e in ecarts) ** 0.5"
MEASURE = "distance(point, p, metrique)"
TABLE = "table = [(distance(point, p, metrique), nom) for nom, p in apprentissage]"
SORT = "table.sort(key=lambda couple: couple[0])"
NEAREST = "return [nom for _, nom in table[:k]]"
VOTE = "return max(classes, key=etiquettes.count)"
MATRIX = "matrice = [[0] * len(classes) for _ in classes]"
PREDICTION = "print(predite)"
COUNT = "matrice[classes.index(reelle)][classes.index(predite)] += 1"
RIGHT = "sum(matrice[i][i] for i in range(len(classes)))"
ACCURACY = "justes / len(test)"
ROWS = "for ligne in matrice:\n    print(*ligne)"
ROW = "print(*ligne)"
LAST_LINE = 'print(f"Acuracia: {exactitude:.4f}")'


def after_reading(code: str) -> Edit:
    return {MATRIX: f"{code}\n{MATRIX}"}


def neighbours(labels: str) -> Edit:
    """`labels` is an expression of the sorted `table` and `k`."""
    return {NEAREST: f"return {labels}"}


def vote(*lines: str) -> Edit:
    """A vote that also sees the neighbours as `proches`, and the classes in the lead as `tete`."""
    start = [
        "proches, etiquettes = etiquettes, [nom for _, nom in etiquettes]",
        "tete = [c for c in classes if etiquettes.count(c) == max(map(etiquettes.count, classes))]",
    ]
    return {NEAREST: "return table[:k]", VOTE: "\n    ".join([*start, *lines])}


def shown_for(names: str) -> Edit:
    """The matrix, with the rows and columns of these classes. `paires` holds each (truth, prediction)."""
    rows = f"noms = {names}\nfor r in noms:\n    print(*[paires.count((r, p)) for p in noms])"
    return {**after_reading("paires = []"), COUNT: f"{COUNT}; paires.append((reelle, predite))", ROWS: rows}


def shown_as(cell: str) -> Edit:
    """The matrix with each cell as this expression of `i` and `j`, and the accuracy left right."""
    return {ROWS: f"for i in range(len(classes)):\n    print(*[{cell} for j in range(len(classes))])"}


def last_line(text: str) -> Edit:
    return {LAST_LINE: f"print({text})"}
