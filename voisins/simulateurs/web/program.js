// The input and output of EP07_06 for the points on show. Their coordinates are whole hundredths.

/**
 * Whether a right program that works on floats keeps the same neighbours as exact arithmetic, in whatever order it
 * reads the examples. A tie for the last place must then be one in binary too: 0.7 - 0.5 is less than 0.5 - 0.3.
 */
export function floatsAgree(point, { ranking, neighbours }) {
  const limit = neighbours.at(-1).distance;
  if (ranking[neighbours.length]?.distance !== limit) return true;
  const gaps = ranking.filter((row) => row.distance === limit).map(({ example }) =>
    [Math.abs(example.x / 100 - point.x / 100), Math.abs(example.y / 100 - point.y / 100)].sort().join());
  return new Set(gaps).size === 1;
}

export function programInput({ classes, examples, k, metric }, tests, decimals) {
  const number = (value) => (decimals ? (value / 100).toFixed(2) : value);
  const block = (points) =>
    [points.length, ...points.map(({ x, y, label }) => `${classes[label].word} ${number(x)} ${number(y)}`)];
  return [
    `${classes.length} ${classes.map(({ word }) => word).join(" ")}`,
    `2 ${metric === "manhattan" ? "manhattan" : "euclidiana"} ${k}`,
    ...block(examples),
    ...block(tests),
  ].map(String);
}

export function programOutput(classes, { predictions, matrix, accuracy }) {
  return [
    ...predictions.map((label) => classes[label].word),
    ...matrix.map((row) => row.join(" ")),
    `Acuracia: ${accuracy.toFixed(4)}`,
  ];
}
