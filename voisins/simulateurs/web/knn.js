// The course's k-NN, as in voisins/knn.py. An example is {x, y, label}; a label is a place in the class list.
// Coordinates are integers, or binary fractions, so that equal distances are exactly equal.

export const METRICS = [["euclidienne", "euclidienne"], ["manhattan", "Manhattan"]];

function sortKey(metric, dx, dy) {
  return metric === "manhattan" ? Math.abs(dx) + Math.abs(dy) : dx * dx + dy * dy;
}

export function distance(metric, a, b) {
  const key = sortKey(metric, a.x - b.x, a.y - b.y);
  return metric === "manhattan" ? key : Math.sqrt(key);
}

function elect(votes) {
  const most = Math.max(...votes);
  const leaders = [];
  votes.forEach((count, label) => count === most && leaders.push(label));
  return leaders;
}

/** Every step of one prediction. */
export function decide({ examples, k, metric, classes }, point) {
  const ranking = examples
    .map((example, index) => ({ example, index, distance: distance(metric, example, point) }))
    .sort((a, b) => a.distance - b.distance);
  const neighbours = ranking.slice(0, k);
  const votes = classes.map((_, label) => neighbours.filter(({ example }) => example.label === label).length);
  const leaders = elect(votes);
  return { ranking, neighbours, votes, leaders, winner: leaders[0] };
}

/**
 * A function from (x, y) to the leading classes. A map asks for thousands of nearby places in turn, so the last
 * ranking is nearly right for the next: mending it keeps k = 151 as quick as k = 1. `weights` stretch the two axes.
 * Answers are shared between calls: do not change them.
 */
export function leadersAt({ examples, k, metric, classes, weights: [across, up] = [1, 1] }) {
  const xs = Float64Array.from(examples, ({ x }) => x * across);
  const ys = Float64Array.from(examples, ({ y }) => y * up);
  const labels = Uint8Array.from(examples, ({ label }) => label);
  const order = Uint16Array.from(examples.keys());
  const keys = new Float64Array(examples.length);
  const votes = new Uint16Array(classes.length);
  const isManhattan = metric === "manhattan";
  // Every set of classes, at the place that its bits spell.
  const sets = Array.from({ length: 2 ** classes.length }, (_, bits) => [...classes.keys()].filter((i) => (bits >> i) & 1));
  return (x, y) => {
    for (let i = 0; i < order.length; i++) {
      const index = order[i];
      const dx = xs[index] - x * across;
      const dy = ys[index] - y * up;
      const key = isManhattan ? Math.abs(dx) + Math.abs(dy) : dx * dx + dy * dy;
      let place = i;
      for (; place > 0 && (keys[place - 1] > key || (keys[place - 1] === key && order[place - 1] > index)); place--) {
        keys[place] = keys[place - 1];
        order[place] = order[place - 1];
      }
      keys[place] = key;
      order[place] = index;
    }
    for (let label = 0; label < votes.length; label++) votes[label] = 0;
    let most = 0;
    for (let i = 0; i < k; i++) most = Math.max(most, ++votes[labels[order[i]]]);
    let bits = 0;
    for (let label = 0; label < votes.length; label++) if (votes[label] === most) bits |= 1 << label;
    return sets[bits];
  };
}

export function score(classes, samples, predictions) {
  const matrix = classes.map(() => classes.map(() => 0));
  samples.forEach((sample, i) => matrix[sample.label][predictions[i]]++);
  const right = samples.filter((sample, i) => sample.label === predictions[i]).length;
  return { predictions, matrix, right, total: samples.length, accuracy: right / samples.length };
}
