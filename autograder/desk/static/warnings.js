// The red band at the top. Each line has a cause, so that whoever mends that cause can remove the line.

import { button, fill, h } from "./elements.js";
import { say } from "./words.js";

const band = document.getElementById("alert");
const lineByCause = new Map();

function drawBand() {
  band.hidden = lineByCause.size === 0;
  fill(band, [...lineByCause.values()]);
}

/** Show a sentence, in place of the last one with this cause. By default, its button closes it. */
export function warn(cause, sentence, control = button(say("desk.close"), () => clearWarning(cause))) {
  lineByCause.set(cause, h("div", {}, h("span", {}, sentence), control));
  drawBand();
}

export function clearWarning(cause) {
  if (lineByCause.delete(cause)) drawBand();
}
