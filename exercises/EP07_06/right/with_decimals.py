from collections import Counter
from decimal import Decimal, getcontext
from fractions import Fraction

# Enough digits for every sum of squares to be exact.
getcontext().prec = 100

with open(0) as stdin:
    words = iter(stdin.read().split())
classes = [next(words) for _ in range(int(next(words)))]
dimension, metric, k = int(next(words)), next(words), int(next(words))
train, tests = (
    [(next(words), [Decimal(next(words)) for _ in range(dimension)]) for _ in range(int(next(words)))]
    for _ in range(2)
)
power = 1 if metric == "manhattan" else 2
pairs: Counter[tuple[str, str]] = Counter()
for truth, query in tests:
    ranking = sorted(
        (sum(abs(a - b) ** power for a, b in zip(query, point, strict=True)), position, name)
        for position, (name, point) in enumerate(train)
    )
    votes = Counter(name for _, _, name in ranking[:k])
    predicted = next(name for name in classes if votes[name] == max(votes.values()))
    pairs[truth, predicted] += 1
    print(predicted)
for truth in classes:
    print(" ".join(str(pairs[truth, predicted]) for predicted in classes))
accuracy = Fraction(sum(pairs[name, name] for name in classes), len(tests))
whole, decimals = divmod(int(accuracy * 10000 + Fraction(1, 2)), 10000)
print(f"Acuracia: {whole}.{decimals:04}")
