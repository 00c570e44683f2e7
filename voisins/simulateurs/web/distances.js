// Stage 1: two points, the two ways from one to the other, and the ball of each metric.
import { button, fill, frame, french, h, panel, studentPanel, svg, toggle } from "./parts.js";
import { distance } from "./knn.js";
import { Plane } from "./plane.js";

const DISC = "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0Z";

function comparison(dx, dy) {
  if (dx === 0 && dy === 0) return "A et B sont confondus : les deux distances sont nulles.";
  if (dx === 0 || dy === 0) return "Un seul descripteur change : les deux distances sont égales.";
  return "Les deux descripteurs changent : le chemin de Manhattan est plus long que la ligne droite.";
}

export function mount(root, model, kernel) {
  let points = structuredClone(model.points);
  const balls = { euclidienne: true, manhattan: true };
  const plane = new Plane(model.axes, { label: "Les points A et B" });
  const gaps = panel("Écarts entre A et B", { name: "gaps" });
  const straight = panel("Distance euclidienne : en ligne droite", { name: "euclidienne" });
  const grid = panel("Distance de Manhattan : par la grille", { name: "manhattan" });
  const remark = h("div", { class: "vs-note", role: "status" });
  const student = studentPanel(kernel);

  function update() {
    const { a, b } = points;
    const [dx, dy] = [Math.abs(b.x - a.x), Math.abs(b.y - a.y)];
    const length = (metric) => distance(metric, a, b);
    const legLabel = (x, y, text) => svg("text", { class: "vs-leg", x, y }, text);
    plane.draw(
      Object.keys(balls).map((metric) => balls[metric] && plane.ball(a, length(metric), metric, `vs-${metric}`)),
      ["manhattan", "euclidienne"].map((metric) => plane.route(a, b, metric, { class: `vs-route vs-${metric}` })),
      dx > 4 && legLabel(plane.left((a.x + b.x) / 2), plane.top(a.y) + (b.y > a.y ? 16 : -8), dx),
      dy > 4 && legLabel(plane.left(b.x) + (b.x < a.x ? -14 : 14), plane.top((a.y + b.y) / 2) + 4, dy));
    plane.points(Object.entries(points).map(([key, point]) => ({
      key, ...point, shape: DISC, size: 6, kind: "vs-star", name: `Point ${key.toUpperCase()}`,
      extra: svg("text", { x: (key === "a") === (a.x <= b.x) ? -15 : 15, y: key === "b" && b.y < a.y ? 16 : -8 },
        key.toUpperCase()),
      onMove: (to) => { points[key] = to; update(); },
    })));
    fill(gaps.body,
      h("div", {}, h("b", {}, "A"), ` = (${a.x}, ${a.y}) et `, h("b", {}, "B"), ` = (${b.x}, ${b.y})`),
      h("div", {}, `${model.axes.xLabel} : |${b.x} − ${a.x}| = `, h("b", {}, dx)),
      h("div", {}, `${model.axes.yLabel} : |${b.y} − ${a.y}| = `, h("b", {}, dy)));
    const whole = Number.isInteger(length("euclidienne"));
    fill(straight.body,
      h("div", {}, `√(${dx}² + ${dy}²) = √${dx * dx + dy * dy} ${whole ? "=" : "≈"} `,
        h("span", { class: "vs-figure" }, french(length("euclidienne"), whole ? 0 : 3))),
      h("div", { class: "vs-note" }, "Les points situés à cette distance de A forment un cercle."));
    fill(grid.body,
      h("div", {}, `${dx} + ${dy} = `, h("span", { class: "vs-figure" }, length("manhattan"))),
      h("div", { class: "vs-note" }, "Les points situés à cette distance de A forment un losange."));
    fill(remark, comparison(dx, dy));
    kernel?.ask(points, student.show);
  }

  frame(root, {
    title: "Deux façons de mesurer",
    help: "Faites glisser A et B. Au clavier : Tab pour choisir un point, puis les flèches.",
    controls: [
      toggle("Cercle euclidien", true, (on) => { balls.euclidienne = on; update(); }),
      toggle("Losange de Manhattan", true, (on) => { balls.manhattan = on; update(); }),
      button("Réinitialiser", () => { points = structuredClone(model.points); update(); }),
    ],
    left: [plane.element, remark],
    right: [student, gaps, straight, grid],
  });
  update();
}
