// Square grey images, their descriptors as in voisins/outils/textures.py, and their drawing.
// An image is {side, pixels}, row by row.
import { french, h } from "./parts.js";

export const NON_UNIFORM = 9;
// Where bits 0 to 7 lie in a 3 × 3 window that is read row by row.
export const RING = [0, 1, 2, 5, 8, 7, 6, 3];
export const CENTRE = 4;

export function unpacked(text) {
  const pixels = Uint8ClampedArray.from(atob(text), (letter) => letter.charCodeAt(0));
  return { side: Math.sqrt(pixels.length), pixels };
}

/** A quarter turn, clockwise. */
export function turned({ side, pixels }) {
  return { side, pixels: pixels.map((_, at) => pixels[(side - 1 - (at % side)) * side + Math.floor(at / side)]) };
}

/** What a sensor gives, with the same noise each time: it rounds, and saturates at 0 and 255. */
export function lit({ side, pixels }, gain, noise = 0) {
  let seed = 1;
  const uniform = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return { side, pixels: pixels.map((level) => Math.round(gain * level + (noise && noise * normal()))) };
}

function ones(byte) {
  return byte.toString(2).replaceAll("0", "").length;
}

export const PATTERNS = Array.from({ length: 256 }, (_, code) => {
  const transitions = ones(code ^ (((code << 1) | (code >> 7)) & 255));
  return { transitions, bin: transitions > 2 ? NON_UNIFORM : ones(code) };
});

/** The code of each pixel; -1 along the border. */
export function codeMap({ side, pixels }) {
  const offsets = RING.map((place) => (Math.floor(place / 3) - 1) * side + (place % 3) - 1);
  return Int16Array.from(pixels, (level, at) =>
    at < side || at >= pixels.length - side || (at + 1) % side < 2
      ? -1
      : offsets.reduce((code, offset, p) => code | ((pixels[at + offset] >= level) << p), 0));
}

export function binMap(image) {
  return codeMap(image).map((code) => PATTERNS[code]?.bin ?? -1);
}

/** The blocks of an image, row by row. */
export function blocksOf({ side, pixels }, blockSide) {
  const across = side / blockSide;
  return Array.from({ length: across ** 2 }, (_, block) => {
    const corner = (Math.floor(block / across) * side + (block % across)) * blockSide;
    const own = new pixels.constructor(blockSide ** 2);
    for (let row = 0; row < blockSide; row++) {
      own.set(pixels.subarray(corner + row * side, corner + row * side + blockSide), row * blockSide);
    }
    return { side: blockSide, pixels: own };
  });
}

function shares(bins, length) {
  const counts = new Float64Array(length);
  for (const bin of bins) if (bin >= 0) counts[bin]++;
  const total = counts.reduce((sum, count) => sum + count);
  return counts.map((count) => count / total);
}

/** Each gives one vector for each block of an image. */
export const DESCRIPTORS = {
  pixels: (image, side) => blocksOf(image, side).map(({ pixels }) => Float64Array.from(pixels)),
  grey: (image, side) => blocksOf(image, side).map(({ pixels }) => shares(pixels.map((level) => level >> 4), 16)),
  lbp: (image, side) =>
    blocksOf({ side: image.side, pixels: binMap(image) }, side).map(({ pixels }) => shares(pixels, 10)),
};

/** `isMarked(at)` picks the pixels to paint in amber, over a darkened image. */
export function imageCanvas({ side, pixels }, label, isMarked = null) {
  const canvas = h("canvas", { class: "vs-image", width: side, height: side, role: "img", "aria-label": label });
  const colours = new ImageData(side, side);
  pixels.forEach((level, at) => {
    const grey = isMarked ? level * 0.6 : level;
    colours.data.set(isMarked?.(at) ? [255, 190, 40, 255] : [grey, grey, grey, 255], 4 * at);
  });
  canvas.getContext("2d").putImageData(colours, 0, 0);
  return canvas;
}

/** Bars, each with a line at the height of `reference`. With `onSelect(bin)` they are buttons. */
export function histogramBars(heights, reference, { selected, onSelect } = {}) {
  const top = Math.max(...heights, ...reference);
  const isLbp = heights.length === NON_UNIFORM + 1;
  const bar = (height, bin) => {
    const name = isLbp ? `case ${bin}` : `gris de ${16 * bin} à ${16 * bin + 15}`;
    const title = `${name} : ${french(100 * height, 1)} %`;
    const style = `--height:${Math.max(0, height) / top};--reference:${reference[bin] / top}`;
    const behaviour = onSelect
      ? { type: "button", "aria-pressed": String(bin === selected), onclick: () => onSelect(bin) }
      : { role: "img" };
    return h(onSelect ? "button" : "div", { class: "vs-bin", style, title, "aria-label": title, ...behaviour },
      h("span", { class: "vs-stack" }), h("span", { class: "vs-note" }, isLbp ? bin : bin % 4 === 0 && 16 * bin));
  };
  return h("div", { class: `vs-histogram ${isLbp ? "" : "vs-greys"}` }, Array.from(heights, bar));
}
