// Stage 4: a split of the Pokémon, the confusion matrix that it gives, and the Pokémon behind each cell.
import { button, chip, choice, fill, frame, french, h, listed, panel, slider, studentPanel, svg } from "./parts.js";
import { decide, score } from "./knn.js";
import { matrixTable } from "./matrix.js";
import { shadeRegions } from "./neighbours.js";
import { Plane } from "./plane.js";

function ratio(part, whole) {
  if (whole === 0) return "indéfinie";
  const percent = (100 * part) / whole;
  return `${part}/${whole} ${Number.isInteger(percent) ? "=" : "≈"} ${french(percent)} %`;
}

function measuresTable(matrix, classes) {
  const total = (counts) => counts.reduce((sum, count) => sum + count);
  return h("table", { class: "vs-measures" },
    h("tr", {}, h("th"), h("th", { scope: "col" }, "rappel (sa ligne)"), h("th", { scope: "col" }, "précision (sa colonne)")),
    classes.map((look, i) => h("tr", {},
      h("th", { scope: "row" }, chip(look)),
      h("td", {}, ratio(matrix[i][i], total(matrix[i]))),
      h("td", {}, ratio(matrix[i][i], total(matrix.map((row) => row[i])))))));
}

export function mount(root, model, kernel) {
  const { classes, examples, axes, splits } = model;
  const state = { ...model.settings, selected: null };
  const set = (change) => { Object.assign(state, change); update(); };
  const plane = new Plane(axes, { label: "Les Pokémon d'apprentissage et de test", crowded: true });
  const confusion = panel("Matrice de confusion", { name: "matrix" });
  const contents = panel("Dans cette case", { name: "cell" });
  const measures = panel("Mesures", { name: "measures" });
  const remark = h("div", { role: "status" });
  const student = studentPanel(kernel);
  contents.body.setAttribute("aria-live", "polite");

  function showCell(inCell) {
    if (!state.selected) {
      return fill(contents.body, h("div", { class: "vs-note" }, "Cliquez sur une case de la matrice pour voir ses Pokémon."));
    }
    const [real, predicted] = state.selected.map((label) => h("b", {}, chip(classes[label])));
    fill(contents.body,
      h("div", {}, "Classe réelle ", real, ", classe prédite ", predicted, " :"),
      h("div", {}, inCell.length === 0 ? "aucun Pokémon." : `${listed(inCell.map(({ name }) => name))}.`));
  }

  function advice({ right, total }, samples) {
    const fire = samples.filter(({ label }) => label === 0).length;
    const tie = (text) => h("div", { class: "vs-tie" }, text);
    if (state.constant) return tie("Ce modèle ne regarde aucun descripteur, et ne trouve aucun Pokémon Roche.");
    if (state.onTraining) return tie("Score flatteur : chaque Pokémon évalué figure parmi ses propres voisins.");
    return h("div", { class: "vs-note" },
      `Repère : répondre toujours « Feu » donne ${ratio(fire, total)}. Ici, k-NN fait `,
      right > fire ? "mieux." : right === fire ? "aussi bien, pas mieux." : "moins bien.");
  }

  function update() {
    const { split, k, onTraining, constant, selected } = state;
    kernel?.ask({ split, k, onTraining, constant }, student.show);
    const isTest = (_, i) => splits[split].includes(i);
    const training = examples.filter((one, i) => !isTest(one, i));
    const samples = onTraining ? training : examples.filter(isTest);
    const setting = { examples: training, classes, k, metric: "euclidienne" };
    const result = score(classes, samples, samples.map((sample) => (constant ? 0 : decide(setting, sample).winner)));
    const inCell = samples.filter((one, i) => one.label === selected?.[0] && result.predictions[i] === selected[1]);

    if (constant) plane.regions(classes, () => [0], "constant");
    else shadeRegions(plane, setting);
    plane.draw(samples.map((sample, i) => svg("circle", {
      class: `vs-ring ${sample.label === result.predictions[i] ? "" : "vs-wrong"} ${
        selected && !inCell.includes(sample) ? "vs-faded" : ""}`,
      cx: plane.left(sample.x), cy: plane.top(sample.y), r: 9,
    })));
    plane.points(examples.map((example, key) => {
      const place = samples.indexOf(example);
      const missed = place >= 0 && result.predictions[place] !== example.label;
      const faded = selected ? !inCell.includes(example) : onTraining && place < 0;
      return {
        ...classes[example.label], ...example, key, size: 4.5, kind: faded ? "vs-faded" : "",
        caption: inCell.length <= 3 && inCell.includes(example) ? example.name : null,
        extra: missed && svg("text", { class: "vs-missed", x: 14, y: 14 }, "✗"),
      };
    }));
    fill(confusion.body, matrixTable(result.matrix, classes, {
      selected, onSelect: (...cell) => set({ selected: String(cell) === String(selected) ? null : cell }),
    }));
    showCell(inCell);
    fill(measures.body,
      h("div", { class: "vs-row" }, "exactitude (la diagonale)",
        h("span", { class: "vs-figure" }, ratio(result.right, result.total))),
      measuresTable(result.matrix, classes));
    fill(remark, advice(result, samples));
    fill(splitNote, `Partage n° ${split + 1} : ${training.length} exemples d'apprentissage, `,
      `${splits[split].length} exemples de test.`);
    kSlider.querySelector("input").disabled = constant;
  }

  const splitNote = h("div", { class: "vs-note" });
  const kSlider = slider("Nombre de voisins k", { min: 1, max: 15, value: state.k }, (k) => set({ k }));
  frame(root, {
    title: "Où le modèle se trompe-t-il ?",
    help: "Les Pokémon évalués sont entourés. Une croix ✗ marque une erreur.",
    legend: classes.map(chip),
    controls: [
      choice("Évaluer sur les exemples", [[false, "de test"], [true, "d'apprentissage"]], state.onTraining,
        (onTraining) => set({ onTraining })),
      choice("Modèle", [[false, "k-NN"], [true, "toujours Feu"]], state.constant, (constant) => set({ constant })),
      kSlider,
      button("Autre partage", () => set({ split: (state.split + 1) % splits.length })),
    ],
    left: [plane.element, contents],
    right: [student, confusion, measures, remark, splitNote],
  });
  update();
}
