// Paints decision regions on a canvas: a tint per class, a line along each border, hatching where the vote ties.

const BLOCK = 6;
// A pixel's code is its class, plus one bit where the vote ties.
const [LABEL, TIED] = [127, 128];
const [TINT, HATCH, BORDER] = [44, 185, 200];

/** The code of each pixel. A block whose four corners agree is filled without asking for its inside. */
function sample(width, height, codeAt) {
  const columns = Math.ceil(width / BLOCK) + 1;
  const corners = new Uint8Array(columns * (Math.ceil(height / BLOCK) + 1));
  // To and fro, since `codeAt` is quickest next to the place that it was last asked about.
  for (let row = 0; row * columns < corners.length; row++) {
    for (let step = 0; step < columns; step++) {
      const column = row % 2 ? columns - 1 - step : step;
      corners[row * columns + column] = codeAt(column * BLOCK, row * BLOCK);
    }
  }
  const codes = new Uint8Array(width * height);
  for (let top = 0; top < height; top += BLOCK) {
    for (let left = 0; left < width; left += BLOCK) {
      const corner = (top / BLOCK) * columns + left / BLOCK;
      const code = corners[corner];
      const plain = code === corners[corner + 1] && code === corners[corner + columns]
        && code === corners[corner + columns + 1];
      for (let y = top; y < Math.min(top + BLOCK, height); y++) {
        for (let x = left; x < Math.min(left + BLOCK, width); x++) {
          codes[y * width + x] = plain ? code : codeAt(x, y);
        }
      }
    }
  }
  return codes;
}

function tint(context, codes, classes) {
  const { width, height } = context.canvas;
  const pixelsOf = (alpha) => new Uint32Array(Uint8Array.from(classes.flatMap(({ colour }) =>
    [...colour.match(/\w\w/g).map((channel) => parseInt(channel, 16)), alpha])).buffer);
  const [plain, hatch, border] = [TINT, HATCH, BORDER].map(pixelsOf);
  const image = (context.image ??= context.createImageData(width, height));
  const pixels = new Uint32Array(image.data.buffer);
  for (let y = 0, i = 0; y < height; y++) {
    const up = y > 0 ? width : 0;
    const down = y < height - 1 ? width : 0;
    let [left, code] = [codes[i], codes[i]];
    for (let x = 0; x < width; x++, i++) {
      const right = x < width - 1 ? codes[i + 1] : code;
      const changes = (code ^ codes[i - up]) | (code ^ codes[i + down]) | (code ^ left) | (code ^ right);
      const shade = changes & LABEL ? border : code & TIED && (x + y) % 12 < 2 ? hatch : plain;
      pixels[i] = shade[code & LABEL];
      left = code;
      code = right;
    }
  }
  context.putImageData(image, 0, 0);
}

/** Strew each region with its class's shape, so that it reads without colour. */
function watermark(context, codes, classes) {
  const { width, height } = context.canvas;
  // A pattern per class, filled once: hundreds of small fills would take half a frame.
  const areas = classes.map(() => new Path2D());
  for (let y = 16, row = 0; y < height; y += 32, row++) {
    for (let x = row % 2 ? 34 : 16; x < width; x += 36) areas[codes[y * width + x]]?.rect(x - 6, y - 6, 12, 12);
  }
  context.patterns ??= classes.map((look) => context.createPattern(tile(look), "repeat"));
  areas.forEach((area, label) => {
    context.fillStyle = context.patterns[label];
    context.fill(area);
  });
}

function tile({ shape, colour }) {
  const context = Object.assign(document.createElement("canvas"), { width: 18, height: 32 }).getContext("2d");
  Object.assign(context, { globalAlpha: 0.3, fillStyle: colour });
  for (const x of [-2, 16]) {
    context.setTransform(2.8, 0, 0, 2.8, x, 16);
    context.fill(new Path2D(shape));
  }
  return context.canvas;
}

/** `leaders(x, y)` gives the leading classes at a pixel, the winner first. */
export function paintRegions(canvas, classes, leaders, patterned) {
  const codes = sample(canvas.width, canvas.height, (x, y) => {
    const leading = leaders(x, y);
    return leading[0] + (leading.length > 1 ? TIED : 0);
  });
  const context = canvas.getContext("2d");
  tint(context, codes, classes);
  if (patterned) watermark(context, codes, classes);
}
