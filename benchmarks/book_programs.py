"""A model's programs for five exercises of the PDI+VC book, written before any proposed case was read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class BookExercise:
    """A `solution`, and the edits that each make a wrong program of it.

    `is_valid` is given the numbers of an input, and tells whether the statement allows them.
    """

    solution: str
    slips: Sequence[Mapping[str, str]]
    is_valid: Callable[[list[float]], bool]

    def wrong_programs(self) -> list[str]:
        programs = []
        for edits in self.slips:
            code = self.solution
            for old, new in edits.items():
                assert old in code, old
                code = code.replace(old, new)
            programs.append(code)
        return programs


READ = "import sys\nwords = iter(sys.stdin.read().split())\n"

REMAP = f"""{READ}rows, columns, limit, dark, light = (int(next(words)) for _ in range(5))
for i in range(rows):
    row = [int(next(words)) for _ in range(columns)]
    print(*[p + dark if p < limit else p + light for p in row])
"""
REMAP_SLIPS = [
    {"p < limit": "p <= limit"},
    {"p + dark if": "p + abs(dark) if"},
    {"p + light": "p - abs(light)"},
    {"p < limit": "p < 128"},
    {"p + dark if p < limit": "(p + dark if p + dark < limit else p + dark + light) if p < limit"},
    {"p + dark if": "min(p + dark, 254) if"},
    {"in range(rows)": "in range(min(rows, columns))"},
    {"p + light": "max(1, p + light)"},
    {"p + dark if": "(p + dark if p else 0) if"},
    {"in range(rows)": "in range(min(rows, 3))"},
]


def is_remap(numbers: list[float]) -> bool:
    rows, columns, limit, dark, light, *pixels = numbers
    results = [p + dark if p < limit else p + light for p in pixels]
    return len(pixels) == rows * columns > 0 and all(0 <= p <= 255 for p in [limit, *pixels, *results])


MAXIMUM = f"""{READ}n = int(next(words))
v = [int(next(words)) for _ in range(n)]
print("v2:")
for i in range(n):
    print(max(v[max(0, i - 1) : i + 2]))
"""
WINDOW = "max(v[max(0, i - 1) : i + 2])"
MAXIMUM_SLIPS = [
    {WINDOW: "max(v[i - 1], v[i], v[min(i + 1, n - 1)])"},
    {WINDOW: "max(v[max(0, i - 1)], v[i], v[(i + 1) % n])"},
    {WINDOW: "max(v[max(0, i - 1)], v[min(i + 1, n - 1)])"},
    {f"print({WINDOW})": f"v[i] = {WINDOW}\n    print(v[i])"},
    {WINDOW: "max(v[max(0, i - 1) : i + 2], key=str)"},
    {WINDOW: f"{WINDOW} if i < n - 1 else max(v[-3:])"},
    {WINDOW: f"{WINDOW} if i else max(v[:3])"},
    {WINDOW: f"{WINDOW} if i < n - 1 or n < 2 else v[i - 1]"},
    {WINDOW: f"v[i - 1] if i and v[i - 1] > v[i] else {WINDOW}"},
    {WINDOW: f"v[i] if 0 < i < n - 1 and v[i - 1] == v[i + 1] else {WINDOW}"},
]


def is_signal(numbers: list[float]) -> bool:
    return len(numbers) - 1 == numbers[0] > 0


BRIGHTEN = f"""{READ}rows, columns, k = (int(next(words)) for _ in range(3))
for i in range(rows):
    row = [int(next(words)) for _ in range(columns)]
    print(*[max(0, min(255, p + k)) for p in row])
"""
CLIP = "max(0, min(255, p + k))"
BRIGHTEN_SLIPS = [
    {CLIP: "(p + k) % 256"},
    {CLIP: "min(255, abs(p + k))"},
    {CLIP: "255 if p + k > 256 else max(0, p + k)"},
    {CLIP: "0 if p + k < -1 else min(255, p + k)"},
    {CLIP: "255 if p + k >= 254 else max(0, p + k)"},
    {CLIP: f"{CLIP} if p else 0"},
    {CLIP: "p + k if 0 < p + k < 255 else 255 if k > 0 else 0"},
    {"in range(rows)": "in range(min(rows, columns))"},
    {"in range(rows)": "in range(min(rows, 2))"},
    {"for p in row": "for p in dict.fromkeys(row)"},
]


def is_image(numbers: list[float]) -> bool:
    rows, columns, _, *pixels = numbers
    return len(pixels) == rows * columns > 0 and all(0 <= p <= 255 for p in pixels)


NEAREST = f"""{READ}n, k = int(next(words)), int(next(words))
points = [(float(next(words)), float(next(words)), int(next(words))) for _ in range(n)]
total = 0
for _ in range(int(next(words))):
    x, y = float(next(words)), float(next(words))
    nearest = sorted(points, key=lambda p: (p[0] - x) ** 2 + (p[1] - y) ** 2)[:k]
    labels = [p[2] for p in nearest]
    label = max(labels, key=labels.count)
    total += label
    print(label)
print("Total classe 1:", total)
"""
DISTANCE, VOTE = "(p[0] - x) ** 2 + (p[1] - y) ** 2", "max(labels, key=labels.count)"
NEAREST_SLIPS = [
    {DISTANCE: "abs(p[0] - x) + abs(p[1] - y)"},
    {DISTANCE: "(p[0] - x) ** 2"},
    {DISTANCE: f"({DISTANCE}, p[2])"},
    {DISTANCE: f"int(({DISTANCE}) ** 0.5)"},
    {VOTE: "labels[0]"},
    {VOTE: "int(2 * sum(labels) > k)"},
    {VOTE: "labels[-1]"},
    {"total += label": "total = max(total, label)"},
    {"x, y = float": "y, x = float"},
    {"sorted(points,": "sorted(dict.fromkeys(points[:-1] or points),"},
]


def is_classification(numbers: list[float]) -> bool:
    """The statement announces an odd k, but one of the book's own cases has an even one."""
    count, k, *rest = numbers
    points, (queries, *coordinates) = rest[: 3 * int(count)], rest[3 * int(count) :]
    return 1 <= k <= count and set(points[2::3]) <= {0, 1} and len(coordinates) == 2 * queries > 0


PATTERN = f"""{READ}for _ in range(int(next(words))):
    patch = [int(next(words)) for _ in range(9)]
    bits = [int(patch[at] >= patch[4]) for at in (0, 1, 2, 5, 8, 7, 6, 3)]
    code = sum(bit * 2**p for p, bit in enumerate(bits))
    changes = sum(bits[p] != bits[(p + 1) % 8] for p in range(8))
    print(f"LBP={{code}} transicoes={{changes}}", "UNIFORME" if changes <= 2 else "NAO_UNIFORME")
"""
PATTERN_SLIPS = [
    {">= patch[4]": "> patch[4]"},
    {"8, 7, 6, 3": "8, 7, 3, 6"},
    {"5, 8, 7, 6, 3": "5, 6, 7, 8, 3"},
    {"for p in range(8)": "for p in range(7)"},
    {"changes <= 2": "changes <= 4"},
    {"changes <= 2": "changes == 2"},
    {"patch[at] >= patch[4]": "str(patch[at]) >= str(patch[4])"},
    {">= patch[4]": ">= sum(patch) / 9"},
    {">= patch[4]": ">= sorted(patch)[4]"},
    {"changes <= 2": "changes < 8"},
]


def is_patches(numbers: list[float]) -> bool:
    count, *pixels = numbers
    return len(pixels) == 9 * count > 0 and all(0 <= p <= 255 for p in pixels)


EXERCISES = {
    "EP01_08": BookExercise(REMAP, REMAP_SLIPS, is_remap),
    "EP01_11": BookExercise(MAXIMUM, MAXIMUM_SLIPS, is_signal),
    "EP03_01": BookExercise(BRIGHTEN, BRIGHTEN_SLIPS, is_image),
    "EP07_01": BookExercise(NEAREST, NEAREST_SLIPS, is_classification),
    "EP07_04": BookExercise(PATTERN, PATTERN_SLIPS, is_patches),
}
