// The steps of one prediction, drawn and told: the neighbourhood, the sorted table, the vote, the ties.
import { chip, counted, french, h, listed, mark, svg, verdict } from "./parts.js";
import { leadersAt } from "./knn.js";

/** The ball that just holds the k neighbours, with a dashed line to each and a ring around it. */
export function neighbourhood(plane, point, { neighbours }, metric, ring = 13) {
  if (neighbours.length === 0) return [];
  return [
    plane.ball(point, neighbours.at(-1).distance, metric),
    neighbours.map(({ example }) => [
      plane.route(point, example, metric, { class: "vs-link" }),
      svg("circle", { class: "vs-ring", cx: plane.left(example.x), cy: plane.top(example.y), r: ring })]),
  ];
}

/** The sorted distances, the first k ticked. `unit` is the number of coordinate steps in 1. */
export function rankingTable({ ranking, neighbours }, classes, { digits, unit = 1, noun = "exemple" }) {
  // Bars are scaled to the rows near the cut, which a far outlier would otherwise flatten.
  const farthest = (ranking[neighbours.length + 8] ?? ranking.at(-1)).distance || 1;
  const rows = ranking.map(({ example, index, distance }, place) => {
    const kept = place < neighbours.length;
    const tied = [place - 1, place + 1].some((other) => ranking[other]?.distance === distance);
    const bar = `--length:${Math.min(100, (100 * distance) / farthest)}%;--colour:${classes[example.label].colour}`;
    return h("tr", { class: `${kept ? "vs-kept" : ""} ${place === neighbours.length - 1 ? "vs-cut" : ""}` },
      h("td", { class: "vs-tick" }, kept && "✓"),
      h("td", { class: "vs-rank", title: `Rang de lecture : ${index + 1}. À distance égale, le premier lu passe devant.` },
        `#${index + 1}`),
      h("td", {}, example.name),
      h("td", {}, chip(classes[example.label])),
      h("td", { class: "vs-length", style: bar }),
      h("td", { class: "vs-number" },
        tied && h("span", { class: "vs-equal", title: "Même distance qu'une ligne voisine" }, "="),
        french(distance / unit, digits)));
  });
  const heads = ["", "lu", noun, "classe", "", "distance"];
  return h("table", { class: "vs-ranking" },
    h("thead", {}, h("tr", {}, heads.map((text) => h("th", { scope: "col" }, text)))), h("tbody", {}, rows));
}

/** A card per class: the winner is outlined, tied classes are flagged. */
export function voteCards({ votes, leaders, winner }, classes) {
  return h("div", { class: "vs-votes" }, classes.map((look, label) =>
    h("div", { class: `vs-vote ${label === winner ? "vs-winner" : ""}`, style: `--colour:${look.colour}` },
      chip(look),
      h("span", { class: "vs-tally" }, h("b", {}, votes[label]), " voix"),
      leaders.length > 1 && leaders.includes(label) && h("span", { class: "vs-flag" }, "égalité"))));
}

/** The neighbours' labels, nearest first. */
export function labelList({ neighbours }, classes) {
  return h("div", { class: "vs-legend" }, neighbours.map(({ example }) => chip(classes[example.label])));
}

export function prediction(decision, classes) {
  return h("span", { class: "vs-prediction" }, "Classe prédite : ", h("b", {}, chip(classes[decision.winner])));
}

function tieNote(title, text) {
  return h("div", { class: "vs-tie" }, h("b", {}, title, " "), text);
}

function tieWithin(neighbours, { digits, unit = 1 }) {
  const tie = neighbours.find((row, place) => row.distance === neighbours[place + 1]?.distance);
  if (!tie) return null;
  const names = neighbours.filter((row) => row.distance === tie.distance).map((row) => row.example.name);
  return tieNote("Distances égales.",
    `${listed(names)} sont à ${french(tie.distance / unit, digits)}. Il y a de la place pour chacun :`
    + " ils restent dans l'ordre de lecture.");
}

/** Why the k-th place went as it did when several examples could claim it, or else any tie among the neighbours. */
export function distanceTie({ ranking, neighbours }, { digits, unit = 1 }) {
  const k = neighbours.length;
  const limit = neighbours.at(-1).distance;
  const names = (rows) => rows.filter((row) => row.distance === limit).map((row) => row.example.name);
  const [kept, dropped] = [names(neighbours), names(ranking.slice(k))];
  if (dropped.length === 0) return tieWithin(neighbours, { digits, unit });
  const plural = kept.length > 1 ? "s" : "";
  return tieNote("Distances égales.",
    `${listed([...kept, ...dropped])} sont à ${french(limit / unit, digits)}, pour ${counted(kept.length, "place")}`
    + ` restante${plural}. On garde ${listed(kept)}, lu${plural} en premier.`);
}

export function voteTie({ votes, leaders, winner }, classes) {
  if (leaders.length === 1) return null;
  const names = leaders.map((label) => `« ${classes[label].name} »`);
  return tieNote("Vote à égalité.",
    `${listed(names)} ont ${votes[winner]}\u00a0voix chacune. Parmi ces classes, ${names[0]} est déclarée en premier :`
    + " elle l'emporte.");
}

export function tieNotes(...notes) {
  return notes.some(Boolean) ? notes : h("div", { class: "vs-note" }, "Aucune égalité à départager pour ces voisins.");
}

export function starLegend(star, text) {
  return h("span", { class: "vs-chip" }, mark({ shape: star, colour: "currentColor" }), text);
}

export function hatchLegend() {
  return h("span", { class: "vs-chip" }, h("span", { class: "vs-hatch" }), "vote à égalité");
}

function labelNear({ labels, columns, step, ...origin }, x, y) {
  const nearest = (offset, count) => Math.min(count - 1, Math.max(0, Math.round(offset / step)));
  return labels[nearest(y - origin.y, labels.length / columns) * columns + nearest(x - origin.x, columns)];
}

function subjectOf({ examples, k, metric }, shown) {
  return JSON.stringify([examples, k, metric, shown]);
}

/** Shade the plane with the course's regions, at once. A student's map stays for as long as the setting does. */
export function shadeRegions(plane, setting, shown = true) {
  const subject = subjectOf(setting, shown);
  if (plane.subject === subject) return;
  plane.cross([]);
  plane.regions(setting.classes, shown && leadersAt(setting), subject);
}

/**
 * Show a student's `map` ({x, y, step, columns, labels}) where it is wrong, with crosses, and else the course's
 * regions. Returns the sentence that counts the crosses. `anyLeader` accepts any tied class.
 */
export function compareRegions(plane, setting, map, { shown = true, anyLeader = false } = {}) {
  const leaders = leadersAt(setting);
  const wrong = (map?.labels ?? [])
    .map((label, i) => (
      { label, x: map.x + (i % map.columns) * map.step, y: map.y + Math.floor(i / map.columns) * map.step }))
    .filter(({ label, x, y }) => !leaders(x, y).slice(0, anyLeader ? undefined : 1).includes(label));
  const right = wrong.length === 0;
  const own = (x, y) => leaders(x, y).map(() => labelNear(map, x, y));
  plane.cross(shown ? wrong : []);
  plane.regions(setting.classes, shown && (right ? leaders : own), subjectOf(setting, shown), right ? null : map);
  if (!map) return null;
  return verdict({ right, text: right
    ? `Votre carte est juste aux ${map.labels.length} points essayés.`
    : `Votre carte est fausse à ${counted(wrong.length, "endroit")} sur ${map.labels.length} : voyez les croix.` });
}
