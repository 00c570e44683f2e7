// Stages 2 and 3: a new Pokémon among the 37. Stage 2 stops at the neighbours; stage 3 adds the vote and its map.
import { chip, choice, fill, frame, h, panel, slider, studentPanel } from "./parts.js";
import { METRICS, decide } from "./knn.js";
import { compareRegions, distanceTie, hatchLegend, neighbourhood, prediction, rankingTable, shadeRegions } from "./neighbours.js";
import { labelList, starLegend, tieNotes, voteCards, voteTie } from "./neighbours.js";
import { Plane } from "./plane.js";

const NAMED_NEIGHBOURS = 5;

/** A close-up of the neighbourhood in the map's empty corner: in a cluster, the star hides its own neighbours. */
function magnifier({ classes, examples, star }) {
  const plane = new Plane({ x: [0, 1], y: [0, 1] }, { label: "Loupe autour de l'étoile", width: 190, bare: true });
  const element = h("div", { class: "vs-magnifier" }, plane.element, h("span", { class: "vs-note" }, "loupe"));
  element.show = (point, decision, metric) => {
    const reach = 1.5 * Math.max(3, decision.neighbours.at(-1).distance);
    element.hidden = reach > 40 || (point.x > 75 && point.y > 120);
    const named = decision.neighbours.length <= NAMED_NEIGHBOURS ? decision.neighbours.map(({ index }) => index) : [];
    plane.look({ x: [point.x - reach, point.x + reach], y: [point.y - reach, point.y + reach] });
    plane.draw(neighbourhood(plane, point, decision, metric, 9));
    plane.points([
      ...examples.map((example, key) => ({
        ...classes[example.label], ...example, key, size: 5,
        caption: named.includes(key) && `#${key + 1}`, captionBelow: example.y < point.y,
      })),
      { key: "centre", ...point, shape: star, size: 5, kind: "vs-star", name: "Nouveau Pokémon", onTop: true },
    ]);
  };
  return element;
}

export function mount(root, model, kernel) {
  const { classes, examples, axes, withVote } = model;
  const state = { point: model.point, k: model.k, metric: "euclidienne" };
  const set = (change) => { Object.assign(state, change); update(); };
  const moveTo = (point) => set({ point });
  const plane = new Plane(axes, {
    label: "Les Pokémon selon leur vitesse et leur défense",
    onPress: (point) => { moveTo(point); plane.focus("new"); return moveTo; },
    crowded: true,
  });
  const closeUp = magnifier(model);
  plane.element.append(closeUp);
  const table = panel("Distances triées", { name: "ranking", step: 1 });
  const nearest = panel(withVote ? "Vote des voisins" : "Les k plus proches voisins", { name: "result", step: 2 });
  const ties = panel("Égalités", { name: "ties" });
  const student = studentPanel(kernel);
  table.body.classList.add("vs-scroll");
  // The keyboard can only scroll what it can reach.
  table.body.tabIndex = 0;
  nearest.body.setAttribute("aria-live", "polite");

  function update() {
    const { point, k, metric } = state;
    const setting = { examples, classes, k, metric };
    const decision = decide(setting, point);
    const digits = metric === "manhattan" ? 0 : 3;
    plane.draw(neighbourhood(plane, point, decision, metric, 8));
    closeUp.show(point, decision, metric);
    plane.points([
      ...examples.map((example, key) => ({
        ...classes[example.label], ...example, key, size: 4.5,
        onPress: () => moveTo({ x: example.x, y: example.y }),
      })),
      { key: "new", ...point, shape: model.star, size: 6, kind: "vs-star", name: "Nouveau Pokémon", onTop: true,
        onMove: moveTo },
    ]);
    fill(table.body, rankingTable(decision, classes, { digits, noun: "Pokémon" }));
    fill(nearest.body,
      h("div", {}, `Nouveau Pokémon : vitesse\u00a0${point.x}, défense\u00a0${point.y}.`),
      withVote ? [voteCards(decision, classes), prediction(decision, classes)] : labelList(decision, classes));
    fill(ties.body, tieNotes(distanceTie(decision, { digits }), withVote && voteTie(decision, classes)));
    kernel?.ask({ point, k }, (reply) =>
      student.show(reply, withVote && compareRegions(plane, setting, reply.map, { anyLeader: true })));
    if (withVote) shadeRegions(plane, setting);
  }

  frame(root, {
    title: withVote ? "Feu ou Roche ?" : "Qui sont ses voisins ?",
    help: "Cliquez sur la carte ou faites glisser l'étoile, puis ajustez avec les flèches.",
    legend: [classes.map(chip), starLegend(model.star, "nouveau"), withVote && hatchLegend()],
    controls: [
      slider("Nombre de voisins k", { min: 1, max: examples.length, value: state.k }, (k) => set({ k })),
      // The student's functions know the Euclidean distance alone.
      !kernel && choice("Distance", METRICS, state.metric, (metric) => set({ metric })),
    ],
    left: [plane.element, ties],
    right: [student, table, nearest],
  });
  update();
}
