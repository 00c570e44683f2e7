// Stage 3: bears, seals and walruses on the ice, and an unknown animal that their vote names.
import { button, chip, choice, counted, fill, frame, h, panel, slider, studentPanel, svg, toggle } from "./parts.js";
import { decide } from "./knn.js";
import { compareRegions, distanceTie, hatchLegend, neighbourhood, prediction, shadeRegions } from "./neighbours.js";
import { labelList, starLegend, tieNotes, voteCards, voteTie } from "./neighbours.js";
import { Plane } from "./plane.js";

const MOST_ANIMALS = 60;
const HIGHEST_K = 15;

function face({ name, colour }) {
  const dot = (cx, cy, r, paint = "#1f2437") => svg("circle", { cx, cy, r, fill: paint });
  const stroke = (d, paint, width) =>
    svg("path", { d, stroke: paint, "stroke-width": width, "stroke-linecap": "round" });
  return {
    ours: () => [dot(-7, -7.5, 3.6, colour), dot(7, -7.5, 3.6, colour), dot(0, 3.5, 4.2, "#fff"),
      dot(-3.8, -2.5, 1.3), dot(3.8, -2.5, 1.3), dot(0, 2.4, 1.7)],
    phoque: () => [dot(-2.6, -0.5, 1.3), dot(2.6, -0.5, 1.3), dot(0, 3.6, 1.4),
      stroke("M-3 4l-4.5-.6M-3 5.4l-4.5 1.4M3 4l4.5-.6M3 5.4l4.5 1.4", "#1f2437", 0.6)],
    morse: () => [dot(-4, -4, 1.3), dot(4, -4, 1.3), stroke("M-2.8 2v5.5M2.8 2v5.5", "#fff", 2),
      stroke("M-3 .8h6", "#1f2437", 2.6)],
  }[name]();
}

export function mount(root, model, kernel) {
  const { classes, axes } = model;
  let serial = 0;
  const newAnimal = (point, label) => ({ ...point, label, key: ++serial });
  const opening = () => ({ animals: model.examples.map((one) => newAnimal(one, one.label)), point: model.point });
  const state = { ...opening(), k: model.k, tool: "unknown", shown: true };
  const set = (change) => { Object.assign(state, change); update(); };
  const moveUnknown = (point) => set({ point });
  const remove = (animal) => set({ animals: state.animals.filter(({ key }) => key !== animal.key) });

  function add(point, label) {
    if (state.animals.length >= MOST_ANIMALS) return;
    set({ animals: [...state.animals, newAnimal(point, label)] });
    plane.focus(serial);
  }

  function press(point) {
    if (state.tool === "unknown") {
      moveUnknown(point);
      plane.focus("unknown");
      return moveUnknown;
    }
    if (state.tool !== "eraser") add(point, state.tool);
  }

  const plane = new Plane(axes, { label: "La banquise", onPress: press });
  const kSlider = slider("Nombre de voisins k", { min: 1, max: HIGHEST_K, value: state.k }, (k) => set({ k }));
  const vote = panel("Vote des voisins", { name: "result" });
  const byK = panel("La réponse selon k", { name: "by-k" });
  const ties = panel("Égalités", { name: "ties" });
  const census = h("div", { class: "vs-note" });
  const student = studentPanel(kernel);
  vote.body.setAttribute("aria-live", "polite");

  function showAnimals() {
    const { animals, point } = state;
    plane.points([
      ...animals.map((animal) => ({
        ...classes[animal.label], ...animal, size: 9.5, extra: face(classes[animal.label]),
        onMove: (to) => { Object.assign(animal, to); update(); },
        onPress: () => state.tool === "eraser" && remove(animal),
        onRemove: () => remove(animal),
      })),
      { key: "unknown", ...point, shape: model.star, size: 9, kind: "vs-star", name: "Animal inconnu", onTop: true,
        caption: "?", onMove: moveUnknown },
    ]);
    const herds = classes.map(({ name }, label) => counted(animals.filter((one) => one.label === label).length, name));
    fill(census, herds.join(" · "), animals.length >= MOST_ANIMALS && " · La banquise est pleine.");
  }

  function showEmptyIce() {
    plane.draw();
    plane.regions(classes, null);
    plane.cross([]);
    fill(vote.body, "Il n'y a aucun exemple : placez des animaux sur la banquise.");
    fill(byK.body);
    fill(ties.body);
    kernel?.ask(null, student.show);
  }

  function answersByK(setting, highest) {
    return h("div", { class: "vs-by-k" }, Array.from({ length: highest }, (_, i) => {
      const k = i + 1;
      const { winner, leaders } = decide({ ...setting, k }, state.point);
      const title = `k = ${k} : ${classes[winner].name}${leaders.length > 1 ? ", après une égalité" : ""}`;
      return h("button", {
        type: "button", class: "vs-cell", title, "aria-label": title, "aria-pressed": String(k === setting.k),
        onclick: () => set({ k }),
      }, k, chip({ ...classes[winner], name: "" }), h("span", { class: "vs-equal" }, leaders.length > 1 && "="));
    }));
  }

  function update() {
    const { animals, point, shown } = state;
    showAnimals();
    if (animals.length === 0) return showEmptyIce();
    const highest = Math.min(HIGHEST_K, animals.length);
    const k = Math.min(state.k, highest);
    kSlider.set(k, highest);
    const examples = animals.map(({ x, y, label }, i) => ({ x, y, label, name: `${classes[label].name} n° ${i + 1}` }));
    const setting = { examples, classes, k, metric: "euclidienne" };
    const decision = decide(setting, point);
    plane.draw(neighbourhood(plane, point, decision, setting.metric, 15.5));
    fill(vote.body, labelList(decision, classes), voteCards(decision, classes), prediction(decision, classes));
    fill(byK.body, answersByK(setting, highest), h("div", { class: "vs-note" }, "Le signe = marque un vote à égalité."));
    fill(ties.body, tieNotes(distanceTie(decision, { digits: 1 }), voteTie(decision, classes)));
    kernel?.ask({ examples: animals.map(({ x, y, label }) => ({ x, y, label })), point, k }, (reply) =>
      student.show(reply, compareRegions(plane, setting, reply.map, { shown, anyLeader: model.anyLeader })));
    shadeRegions(plane, setting, shown);
  }

  const tools = [["unknown", starLegend(model.star, "inconnu")], ...classes.map((look, label) => [label, chip(look)]),
    ["eraser", "gomme"]];
  frame(root, {
    title: classes.length === 2 ? "Ours ou phoque ?" : "Ours, phoque ou morse ?",
    help: "Choisissez un outil, puis cliquez sur la banquise. Au clavier : Tab, les flèches, et Suppr pour retirer.",
    controls: [
      choice("Outil", tools, state.tool, (tool) => set({ tool })),
      kSlider,
      toggle("Régions", true, (shown) => set({ shown })),
    ],
    left: [
      plane.element,
      h("div", { class: "vs-row" }, census, h("span", { class: "vs-note" }, hatchLegend())),
      h("div", { class: "vs-controls" },
        classes.map(({ name }, label) =>
          button(`+ ${name}`, () => add(plane.settle(state.point.x + 6, state.point.y + 4 * label - 4), label))),
        button("Tout retirer", () => set({ animals: [] })),
        button("Réinitialiser", () => set({ ...opening(), k: model.k }))),
      ties,
    ],
    right: [student, vote, byK],
  });
  update();
}
