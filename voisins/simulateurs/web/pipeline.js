// Stage 5: the whole pipeline on six training examples and three test examples, down to the program's text.
import { badge, button, chip, choice, fill, frame, french, h, panel, studentPanel, svg, toggle } from "./parts.js";
import { METRICS, decide, score } from "./knn.js";
import { matrixTable } from "./matrix.js";
import { compareRegions, distanceTie, hatchLegend, neighbourhood, prediction, rankingTable, shadeRegions } from "./neighbours.js";
import { starLegend, tieNotes, voteCards, voteTie } from "./neighbours.js";
import { Plane } from "./plane.js";
import { floatsAgree, programInput, programOutput } from "./program.js";

const K_VALUES = [1, 2, 3, 4, 5];
const HUNDREDTHS = { unit: 100, digits: 4 };

function evaluate(setting, tests) {
  const decisions = tests.map((test) => decide(setting, test));
  return { decisions, ...score(setting.classes, tests, decisions.map(({ winner }) => winner)) };
}

/** `notes` are drawn beside the lines by CSS, so that copying the listing leaves them out. */
function listing(lines, kindOf, notes = []) {
  return h("pre", {}, lines.map((line, i) =>
    h("span", { class: kindOf(line, i), "data-note": notes[i] }, new Text(`${line}\n`))));
}

/** The student's output, with the lines that differ marked. */
function studentOutput({ lines }, expected) {
  const same = (line, i) => line?.trim().split(/\s+/).join(" ") === expected[i];
  const right = lines.length === expected.length && lines.every(same);
  const first = [...lines, null].findIndex((line, i) => !same(line, i));
  const text = right ? "Votre programme affiche la sortie attendue."
    : first >= lines.length ? "La sortie de votre programme s'arrête trop tôt."
    : `Votre sortie diffère à partir de la ligne ${first + 1}.`;
  return { printed: listing(lines, (line, i) => (same(line, i) ? null : "vs-differs")), check: { right, text } };
}

export function mount(root, model, kernel) {
  const { classes, axes } = model;
  const opening = () => structuredClone({ examples: model.examples, tests: model.tests });
  const state = { ...opening(), metric: "euclidienne", k: 1, chosen: 0, shown: true };
  const set = (change) => { Object.assign(state, change); update(); };

  const plane = new Plane(axes, {
    label: "Les exemples d'apprentissage et de test", snap: 5, format: (value) => french(value / 100, 2).replace(/,?0+$/, ""),
  });
  const controls = {
    metric: choice("Distance", METRICS, state.metric, (metric) => set({ metric })),
    k: choice("Nombre de voisins k", K_VALUES.map((k) => [k, k]), state.k, (k) => set({ k })),
    chosen: choice("Exemple de test", model.tests.map(({ name }, i) => [i, name]), 0, (chosen) => set({ chosen })),
  };
  const ranking = panel("Distances triées", { name: "ranking", step: 1 });
  const vote = panel("Vote des voisins", { name: "result", step: 2 });
  const confusion = panel("Matrice de confusion", { name: "matrix", step: 3 });
  const ties = panel("Égalités", { name: "ties" });
  const settings = panel("Exactitude de chaque réglage", { name: "settings" });
  const input = panel("Entrée du programme", { name: "input" });
  const output = panel("Sortie attendue", { name: "output" });
  const ownOutput = kernel && panel("Votre sortie", { name: "own-output" });
  const student = studentPanel(kernel, "Votre programme");
  const status = h("div", { class: "vs-status", role: "status" });

  function showPlane(result) {
    const { examples, tests, chosen, metric } = state;
    plane.draw(neighbourhood(plane, tests[chosen], result.decisions[chosen], metric, 15));
    plane.points([
      ...examples.map((example) => ({
        ...classes[example.label], ...example, key: example.name, size: 8.5, caption: example.name,
        name: `${example.name}, ${classes[example.label].name}`,
        onMove: (to) => { Object.assign(example, to); update(); },
      })),
      ...tests.map((test, i) => {
        const right = result.predictions[i] === test.label;
        const look = classes[test.label];
        return {
          ...test, key: test.name, shape: model.star, size: i === chosen ? 14 : 10, onTop: true,
          extra: svg("path", { d: look.shape, fill: look.colour, transform: `scale(${i === chosen ? 4.6 : 3.2})` }),
          kind: `vs-star ${right ? "vs-right" : "vs-wrong"}`, caption: `${test.name} ${right ? "✓" : "✗"}`,
          name: `${test.name}, ${look.name}, ${right ? "bien" : "mal"} classé`,
          onPress: () => set({ chosen: i }),
          onMove: (to) => { Object.assign(test, to); set({ chosen: i }); },
        };
      }),
    ]);
  }

  function showSteps(result) {
    const decision = result.decisions[state.chosen];
    const truth = state.tests[state.chosen].label;
    fill(ranking.body, rankingTable(decision, classes, HUNDREDTHS));
    fill(vote.body, voteCards(decision, classes), h("div", { class: "vs-row" },
      h("div", {}, prediction(decision, classes), h("div", {}, "Classe réelle : ", h("b", {}, chip(classes[truth])))),
      badge(decision.winner === truth, decision.winner === truth ? "juste" : "erreur")));
    fill(confusion.body, h("div", { class: "vs-row" },
      matrixTable(result.matrix, classes, { short: true }),
      h("div", { class: "vs-accuracy" },
        h("div", { class: "vs-figure" }, french(result.accuracy, 4)),
        h("div", { class: "vs-note" }, `exactitude : ${result.right}/${result.total}`))));
    fill(ties.body, tieNotes(distanceTie(decision, HUNDREDTHS), voteTie(decision, classes)));
  }

  function showSettings(setting) {
    const cell = (metric, metricName, k) => {
      const { right, total, predictions } = evaluate({ ...setting, metric, k }, state.tests);
      const title = `${metricName}, k = ${k} : ${predictions.map((label) => classes[label].name).join(", ")}`;
      return h("td", {}, h("button", {
        type: "button", class: "vs-cell", title, "data-key": `${metric}-${k}`, style: `--share:${right / total}`,
        "aria-pressed": String(metric === setting.metric && k === setting.k), onclick: () => set({ metric, k }),
      }, `${right}/${total}`));
    };
    fill(settings.body, h("table", { class: "vs-matrix" },
      h("tr", {}, h("th"), K_VALUES.map((k) => h("th", { scope: "col", class: "vs-corner" }, `k = ${k}`))),
      METRICS.map(([metric, name]) =>
        h("tr", {}, h("th", { scope: "row" }, name), K_VALUES.map((k) => cell(metric, name, k))))));
  }

  function showProgram(setting, result) {
    const { examples, tests, chosen, k, metric, shown } = state;
    const decimals = tests.every((test, i) => floatsAgree(test, result.decisions[i]));
    const lines = programInput(setting, tests, decimals);
    const expected = programOutput(classes, result);
    const names = (points) => points.map(({ name, label }) => `${name} · ${classes[label].name}`);
    fill(input.body,
      listing(lines, (_, i) => (i === lines.length - tests.length + chosen ? "vs-current" : null),
        ["classes", "H, métrique, k", "N", ...names(examples), "Q", ...names(tests)]),
      !decimals && h("div", { class: "vs-note" },
        "Coordonnées multipliées par 100, pour que les distances égales le restent dans votre programme.",
        " Avec des décimaux, un arrondi les départagerait : pour Python, ", h("code", {}, "0.7 - 0.5 < 0.5 - 0.3"), "."));
    fill(output.body, listing(expected, (_, i) => (i === chosen ? "vs-current" : null),
      [...tests.map(({ name }, i) => `${name} → ${classes[result.predictions[i]].name}`),
        ...classes.map(({ name }) => `réelle : ${name}`), "exactitude"]));
    kernel?.ask({ examples, tests, k, metric, decimals }, (reply) => {
      const { printed, check } = reply.lines ? studentOutput(reply, expected) : {};
      fill(ownOutput.body, printed ?? h("div", { class: "vs-note" }, "Rien à montrer pour l'instant."));
      student.show(check ?? reply, compareRegions(plane, setting, reply.map, { shown }));
    });
    shadeRegions(plane, setting, shown);
  }

  function update() {
    const { examples, tests, k, metric } = state;
    const setting = { examples, classes, k, metric };
    const result = evaluate(setting, tests);
    for (const [name, control] of Object.entries(controls)) control.set(state[name]);
    showPlane(result);
    showSteps(result);
    showSettings(setting);
    showProgram(setting, result);
    fill(status, `Distance ${metric === "manhattan" ? "de Manhattan" : metric}, k = ${k} · prédictions : `,
      result.predictions.map((label) => classes[label].name).join(", "), ` · exactitude ${french(result.accuracy, 4)}`);
  }

  frame(root, {
    title: "Classer des textures",
    help: "Faites glisser les points (au clavier : Tab, puis les flèches).",
    legend: [classes.map(chip), starLegend(model.star, "test"), hatchLegend()],
    controls: [
      Object.values(controls),
      h("div", { class: "vs-controls vs-extras" },
        toggle("Régions", true, (shown) => set({ shown })), button("Replacer les points", () => set(opening()))),
    ],
    left: [plane.element, student, ties],
    right: [ranking, vote, confusion, settings],
    below: [h("div", { class: "vs-program" }, input, output, ownOutput), status],
  });
  update();
}
