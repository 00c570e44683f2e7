// Stage 7: one window of 3 × 3 pixels, its bits, its code and its bin.
import { button, counted, fill, frame, h, panel, studentPanel } from "./parts.js";
import { CENTRE, NON_UNIFORM, PATTERNS, RING, codeMap, turned } from "./images.js";

const EXAMPLES = {
  "bord": [170, 180, 175, 130, 120, 125, 60, 55, 65],
  "coin": [60, 180, 190, 50, 160, 170, 55, 65, 60],
  "point clair": [70, 60, 75, 65, 200, 60, 70, 80, 65],
  "trait": [60, 190, 55, 65, 170, 60, 50, 180, 70],
};
const LIGHT_STEP = 40;

export function mountLbp(root, model, kernel) {
  // A clamped array saturates at 0 and 255, as a sensor does.
  let pixels = Uint8ClampedArray.from(model.window.flat());
  const fields = Array.from(pixels, (_, place) => h("input", {
    type: "number", min: 0, max: 255, class: place === CENTRE && "vs-centre",
    "aria-label": place === CENTRE ? "centre" : `pixel ${RING.indexOf(place)}`,
    oninput: ({ target }) => {
      if (target.value === "") return;
      pixels[place] = target.valueAsNumber;
      update();
    },
    onchange: () => load(pixels),
  }));
  const levels = panel("Niveaux de gris", { step: 1, name: "levels" });
  const bits = panel("Bits et poids", { step: 2, name: "bits" });
  const sum = panel("Code", { step: 3, name: "code" });
  const bin = panel("Case de l'histogramme", { step: 4, name: "bin" });
  const student = studentPanel(kernel, "Votre fonction");
  fill(levels.body, h("div", { class: "vs-window" }, fields));
  sum.body.setAttribute("aria-live", "polite");

  function load(newPixels) {
    pixels = Uint8ClampedArray.from(newPixels);
    fields.forEach((field, place) => (field.value = pixels[place]));
    update();
  }

  function update() {
    const code = codeMap({ side: 3, pixels })[CENTRE];
    const ring = RING.map((_, p) => (code >> p) & 1);
    const weights = ring.flatMap((bit, p) => (bit ? [2 ** p] : []));
    const pattern = PATTERNS[code];
    fields.forEach((field, place) => {
      const level = pixels[place];
      field.style = `background:rgb(${level} ${level} ${level});color:${level < 118 ? "white" : "black"}`;
    });
    fill(bits.body, h("div", { class: "vs-window" }, Array.from(pixels, (level, place) => {
      if (place === CENTRE) return h("div", { class: "vs-note" }, `≥ ${level} ?`);
      const p = RING.indexOf(place);
      return h("div", { class: `vs-bit vs-bit-${ring[p]}` }, h("b", {}, ring[p]), h("small", {}, `× ${2 ** p}`));
    })));
    fill(sum.body, h("div", {},
      weights.length > 1 && `${weights.join(" + ")} = `, h("span", { class: "vs-figure" }, code)));
    fill(bin.body,
      h("div", { class: "vs-tour", "aria-hidden": "true" },
        ring.map((bit, p) => [
          h("span", { class: `vs-bit vs-bit-${bit}` }, bit), h("b", {}, bit !== ring[(p + 1) % 8] && "≠")]),
        h("span", { class: `vs-bit vs-bit-${ring[0]} vs-faded` }, ring[0])),
      h("div", { class: "vs-note" }, "Le tour de la couronne, du bit 0 au bit 7, puis de retour au bit 0."),
      h("div", {}, `${counted(pattern.transitions, "transition")} : `,
        pattern.bin === NON_UNIFORM ? "motif non uniforme" : `motif uniforme, ${counted(pattern.bin, "bit")} à 1`,
        " → ", h("span", { class: "vs-figure" }, `case ${pattern.bin}`)));
    kernel?.ask([0, 3, 6].map((start) => [...pixels.slice(start, start + 3)]), student.show);
  }

  const buttons = (label, ...members) => h("div", { class: "vs-control", role: "group", "aria-label": label },
    h("span", { class: "vs-label" }, label), h("div", { class: "vs-buttons" }, members));
  frame(root, {
    title: "Le code d'une fenêtre",
    help: "Cliquez sur un pixel, puis tapez son niveau de gris (de 0 à 255) ou utilisez les flèches ↑ et ↓.",
    controls: [
      buttons("Exemples", Object.entries(EXAMPLES).map(([name, example]) => button(name, () => load(example)))),
      buttons("Toute la fenêtre",
        button("Éclaircir", () => load(pixels.map((level) => level + LIGHT_STEP))),
        button("Assombrir", () => load(pixels.map((level) => level - LIGHT_STEP))),
        button("Tourner", () => load(turned({ side: 3, pixels }).pixels))),
    ],
    left: h("div", { class: "vs-pair" }, levels, bits),
    right: [student, sum, bin],
  });
  load(pixels);
}
