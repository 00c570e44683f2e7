// Sentences, numbers and dates, in the course's language.

import { setup } from "./setup.js";

const language = document.documentElement.lang;
const numbers = new Intl.NumberFormat(language, { maximumFractionDigits: 2, useGrouping: false });
const percents = new Intl.NumberFormat(language, { style: "percent" });
const dates = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });
const plurals = new Intl.PluralRules(language);

export const number = (value) => numbers.format(value);

export const percent = (share) => percents.format(share);

export const date = (isoDate) => dates.format(new Date(isoDate));

/** Read a number written with a comma or a point. Any other text gives NaN. */
export function parseNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^-?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

/** The catalogue's sentence, with its blanks filled in. A `count` chooses between singular and plural. */
export function say(id, values = {}) {
  const [one, many] = setup.sentences[id];
  const sentence = "count" in values && plurals.select(values.count) !== "one" ? many : one;
  return sentence.replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? number(values[name]) : values[name],
  );
}

/** The name to show for a class. The course's own gradebook has none. */
export const classLabel = (name) => name || say("desk.class.unnamed");
