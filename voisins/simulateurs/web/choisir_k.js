// Cross-validation on the penguins. Python has made every score; only the regions are worked out here.
import { chip, choice, fill, frame, french, h, panel, slider, studentPanel, svg } from "./parts.js";
import { leadersAt } from "./knn.js";
import { Plane } from "./plane.js";

const SQUARES_PER_UNIT = 6;
const CURVE = { width: 360, height: 150, lowest: 0.65 };

function percent(share, digits = 1) {
  return `${french(100 * share, digits)} %`;
}

/** Answer once for each small square of the map. */
function bySquare(answer) {
  const known = new Map();
  return (x, y) => {
    const column = Math.round(x * SQUARES_PER_UNIT);
    const row = Math.round(y * SQUARES_PER_UNIT);
    const key = (column << 16) | row;
    let leaders = known.get(key);
    if (!leaders) known.set(key, (leaders = answer(column / SQUARES_PER_UNIT, row / SQUARES_PER_UNIT)));
    return leaders;
  };
}

/** A table that is right is too large to show. */
function worded(check) {
  return check.right && !check.shown ? { right: true, text: [h("code", {}, check.name), " donne les valeurs attendues"] } : check;
}

function validationCurve(ks, training, validation, current, onPick) {
  const { width, height, lowest } = CURVE;
  const left = (k) => 10 + ((width - 20) * Math.log(k)) / Math.log(ks.at(-1));
  const top = (share) => (height * (1 - share)) / (1 - lowest);
  const line = (shares, kind) =>
    svg("polyline", { class: kind, points: ks.map((k, i) => `${left(k)},${top(shares[i])}`).join(" ") });
  return svg("svg",
    { class: "vs-curve", viewBox: `-40 -10 ${width + 44} ${height + 30}`, role: "img", "aria-label": "Exactitude selon k" },
    svg("g", { class: "vs-grid" },
      [0.7, 0.8, 0.9, 1].map((share) => [
        svg("path", { d: `M0 ${top(share)}H${width}` }),
        svg("text", { x: -5, y: top(share) + 4, "text-anchor": "end" }, percent(share, 0))]),
      ks.map((k) => svg("text", { x: left(k), y: height + 15, "text-anchor": "middle" }, String(k)))),
    svg("path", { class: "vs-cursor", d: `M${left(ks[current])} -6V${height}` }),
    line(training, "vs-training"), line(validation, "vs-validation"),
    ks.map((k, i) => svg("circle",
      { cx: left(k), cy: top(validation[i]), r: i === current ? 6 : 3.5, "data-k": k, onclick: () => onPick(i) },
      svg("title", {}, `k = ${k} : ${percent(validation[i])}`))));
}

export function mount(root, model, kernel) {
  const { classes, examples, axes, ks, scales } = model;
  const state = { ...model.settings };
  const set = (change) => { Object.assign(state, change); update(); };
  const foldNumbers = [...scales[0].folds.keys()];
  const foldOf = (row) => row % foldNumbers.length;
  const held = foldNumbers.map((fold) => examples.filter((_, row) => foldOf(row) === fold));
  const plane = new Plane(axes, { label: "Les manchots d'apprentissage et de validation" });
  const scores = panel("Exactitude sur chaque pli", { name: "folds" });
  const curve = panel("Courbe de validation : l'exactitude selon k", { name: "curve" });
  const student = studentPanel(kernel);
  scores.body.setAttribute("aria-live", "polite");

  function showScores({ folds, training }, rank) {
    const hits = (fold, i) => held[fold].filter(({ label }, row) => folds[fold].predictions[i][row] === label).length;
    const means = ks.map((_, i) =>
      foldNumbers.reduce((sum, fold) => sum + hits(fold, i) / held[fold].length, 0) / foldNumbers.length);
    fill(scores.body,
      h("div", { class: "vs-folds" }, foldNumbers.map((fold) =>
        h("div", { class: fold === state.fold && "vs-current" },
          h("div", { class: "vs-note" }, `pli ${fold}`), h("b", {}, `${hits(fold, rank)}/${held[fold].length}`)))),
      h("div", { class: "vs-row" }, "moyenne des cinq plis", h("span", { class: "vs-figure" }, percent(means[rank]))));
    fill(curve.body,
      validationCurve(ks, training, means, rank, (i) => { kSlider.set(i); set({ k: ks[i] }); }),
      h("div", { class: "vs-legend" },
        h("span", { class: "vs-key vs-validation" }, `validation : ${percent(means[rank])}`),
        h("span", { class: "vs-key vs-training" }, `apprentissage : ${percent(training[rank])}`)));
  }

  function showMap({ weights, predictions }, rank) {
    const tested = held[state.fold];
    const isMissed = (example) => predictions[rank][tested.indexOf(example)] !== example.label;
    const known = examples.filter((_, row) => foldOf(row) !== state.fold);
    const leaders = leadersAt({ examples: known, k: state.k, metric: "euclidienne", classes, weights });
    plane.regions(classes, bySquare((x, y) => leaders(x, y).slice(0, 1)), JSON.stringify(state));
    plane.draw(tested.map((example) => svg("circle", {
      class: `vs-ring ${isMissed(example) ? "vs-wrong" : ""}`, cx: plane.left(example.x), cy: plane.top(example.y), r: 7,
    })));
  }

  function update() {
    const scale = scales[Number(state.scaled)];
    const rank = ks.indexOf(state.k);
    plane.cross([]);
    kernel?.ask(state, (reply) => {
      const crosses = reply.crosses ?? [];
      plane.cross(crosses);
      student.show({ ...reply, checks: reply.checks?.map(worded) }, crosses.length > 0 && h("div", { class: "vs-note" },
        "Aux croix de la carte, vos fonctions mènent à une autre espèce que celles du cours."));
    });
    showMap(scale.folds[state.fold], rank);
    showScores(scale, rank);
  }

  const kSlider = slider("Nombre de voisins k",
    { min: 0, max: ks.length - 1, value: ks.indexOf(state.k), format: (i) => String(ks[i]) }, (i) => set({ k: ks[i] }));
  frame(root, {
    title: "Quelle échelle, et quel k ?",
    help: "Les manchots du pli de validation sont entourés, d'un trait rouge épais s'ils sont mal classés.",
    legend: classes.map(chip),
    controls: [
      choice("Échelle", [[false, "brute (g et mm)"], [true, "scores z"]], state.scaled, (scaled) => set({ scaled })),
      kSlider,
      choice("Pli de validation", foldNumbers.map((fold) => [fold, String(fold)]), state.fold, (fold) => set({ fold })),
    ],
    left: [plane.element, student],
    right: [scores, curve],
  });
  plane.points(examples.map((example, key) => ({ ...classes[example.label], ...example, key, size: 3.4 })));
  update();
}
