// Stage 7: a mosaic classified block by block, and the neighbours behind each prediction.
import { badge, chip, choice, fill, frame, french, h, mark, panel, slider, studentPanel } from "./parts.js";
import { score } from "./knn.js";
import { matrixTable } from "./matrix.js";
import { DESCRIPTORS, blocksOf, histogramBars, imageCanvas, lit, unpacked } from "./images.js";

const DESCRIPTOR_NAMES = [["pixels", "pixels bruts"], ["grey", "gris"], ["lbp", "LBP"]];
const SAME_SHARE = 1e-6;

/** The k nearest examples, the first read winning at equal distance, and the class that they elect. */
function classify(vector, examples, k, classes) {
  const nearest = [];
  for (const example of examples) {
    const toBeat = nearest[k - 1]?.squared ?? Infinity;
    let squared = 0;
    for (let i = 0; i < vector.length && squared < toBeat; i++) squared += (vector[i] - example.vector[i]) ** 2;
    if (squared >= toBeat) continue;
    nearest.splice(nearest.findLastIndex((kept) => kept.squared <= squared) + 1, 0, { example, squared });
    nearest.length = Math.min(nearest.length, k);
  }
  const votes = classes.map((_, label) => nearest.filter(({ example }) => example.label === label).length);
  const most = Math.max(...votes);
  return { nearest, winner: votes.indexOf(most), isTied: votes.indexOf(most) !== votes.lastIndexOf(most) };
}

export function mountMosaique(root, model, kernel) {
  const { classes } = model;
  const state = { descriptor: "lbp", side: model.side, k: model.k, light: 100 };
  const [mosaic, truth] = [model.mosaic, model.truth].map(unpacked);
  const training = model.training.map(unpacked);
  const [photo, grid] = [h("div"), h("div", { class: "vs-blocks", onkeydown: walk })];
  const results = panel("Toute la mosaïque", { name: "results" });
  const inspector = panel("Le bloc choisi", { name: "block" });
  const own = studentPanel(kernel, "Votre fonction");
  let blocks, chosen, reply;

  function compute() {
    const describe = (image) => DESCRIPTORS[state.descriptor](image, state.side);
    const examples = training.flatMap((image, label) => {
      const pictures = blocksOf(image, state.side);
      return describe(image).map((vector, i) => ({ vector, label, picture: pictures[i] }));
    });
    const image = lit(mosaic, state.light / 100);
    const [pictures, labels] = [image, truth].map((each) => blocksOf(each, state.side));
    blocks = describe(image).map((expected, i) => {
      const vector = reply?.value?.[i] ?? expected;
      const differs = expected.some((share, bin) => Math.abs(share - vector[bin]) > SAME_SHARE);
      const decision = classify(vector, examples, state.k, classes);
      return { vector, expected, differs, picture: pictures[i], label: labels[i].pixels[0], ...decision };
    });
    const firstOf = (isWanted) => blocks.findIndex(isWanted);
    chosen ??= [firstOf((b) => b.differs), firstOf((b) => b.winner !== b.label), 0].find((at) => at >= 0);
    fill(photo, imageCanvas(image, "La mosaïque"));
    showResults();
    choose(chosen);
  }

  function showResults() {
    const { matrix, right, total, accuracy } = score(classes, blocks, blocks.map(({ winner }) => winner));
    fill(results.body, h("div", { class: "vs-row" }, matrixTable(matrix, classes, { short: true }),
      h("div", { role: "status" }, h("div", { class: "vs-figure" }, `${french(100 * accuracy)} %`),
        h("div", { class: "vs-note" }, `exactitude : ${right} / ${total}`))));
    if (!own) return;
    const wrong = blocks.filter(({ differs }) => differs).length;
    const text = wrong === 0
      ? `Vos ${total} histogrammes sont justes : les erreurs qui restent sont celles du k-NN.`
      : `Histogrammes faux : ${wrong} sur ${total}. Le signe ≠ marque leurs blocs.`;
    if (reply.value) own.show({ right: wrong === 0, text });
    else own.show(reply, h("div", { class: "vs-note" }, "En attendant, la carte montre le calcul du cours."));
  }

  const across = () => mosaic.side / state.side;
  const placeOf = (at) => `(${Math.floor(at / across())}, ${at % across()})`;

  function walk(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across(), ArrowDown: across() }[event.key];
    if (!step) return;
    event.preventDefault();
    if (blocks[chosen + step]) choose(chosen + step);
    grid.querySelector("[aria-pressed=true]").focus();
  }

  function choose(at) {
    chosen = at;
    grid.style = `--across:${across()}`;
    fill(grid, blocks.map(({ winner, label, differs }, i) => h("button", {
      type: "button", class: winner !== label && "vs-missed", style: `--colour:${classes[winner].colour}`,
      "aria-label": `bloc ${placeOf(i)} : ${classes[winner].name}${winner === label ? "" : ", erreur"}`,
      "aria-pressed": String(i === at), tabindex: i === at ? 0 : -1, onclick: () => choose(i),
    }, mark(classes[winner]), differs && h("b", {}, "≠"))));
    inspect(blocks[at]);
  }

  function inspect({ vector, expected, differs, picture, label, nearest, winner, isTied }) {
    const digits = state.descriptor === "pixels" ? 0 : 3;
    const reference = differs ? expected : nearest[0].example.vector;
    fill(inspector.body,
      h("div", { class: "vs-subject" }, imageCanvas(picture, `Le bloc ${placeOf(chosen)}`),
        h("div", {},
          h("div", {}, `Bloc ${placeOf(chosen)}. Classe réelle : `, chip(classes[label])),
          h("div", {}, "Classe prédite : ", badge(winner === label, classes[winner].name)),
          isTied && h("div", { class: "vs-note" }, "Égalité : parmi les classes en tête, la première de la liste."))),
      h("div", { class: "vs-note" }, "Ses voisins, et leur distance :"),
      h("div", { class: "vs-nearest" }, nearest.map(({ example, squared }) => h("div", {},
        imageCanvas(example.picture, classes[example.label].name),
        h("span", { class: "vs-chip" }, mark(classes[example.label]), french(Math.sqrt(squared), digits))))),
      state.descriptor !== "pixels" && [
        histogramBars(vector, reference),
        h("div", { class: "vs-note" }, differs
          ? "Barres : votre histogramme. Traits : l'histogramme attendu."
          : "Barres : son histogramme. Traits : celui de son plus proche voisin.")]);
  }

  const set = (key) => (value) => {
    state[key] = value;
    if (key === "side") chosen = null;
    compute();
  };
  const kSlider = slider("k", { min: 1, max: 9, value: state.k }, set("k"));
  frame(root, {
    title: "Une mosaïque, bloc par bloc",
    help: "Chaque bloc porte sa classe prédite ; les erreurs sont barrées. Cliquez sur un bloc (au clavier : les flèches).",
    legend: classes.map(chip),
    controls: kernel ? kSlider : [
      choice("Descripteur", DESCRIPTOR_NAMES, state.descriptor, set("descriptor")),
      choice("Côté des blocs", [8, 16, 32].map((side) => [side, String(side)]), state.side, set("side")),
      kSlider,
      slider("Lumière", { min: 10, max: 200, step: 10, value: 100, format: (value) => `${value}\u00a0%` }, set("light")),
    ],
    left: h("div", { class: "vs-view" }, photo, grid),
    right: [own, results, inspector],
  });
  if (!kernel) return compute();
  kernel.ask(null, (latest) => {
    [reply, chosen] = [latest, null];
    compute();
  });
}
