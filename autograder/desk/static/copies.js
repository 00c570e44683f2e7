// The copies to look at, those that are alike, and one whole copy.

import {
  address,
  button,
  deposit,
  fileAddress,
  fill,
  get,
  go,
  h,
  language,
  link,
  number,
  place,
  post,
  redraw,
  say,
} from "./common.js";
import { isWaiting, Marker, pointsOf } from "./marker.js";
import { allSaved } from "./saving.js";

const dates = new Intl.DateTimeFormat(language, { dateStyle: "long", timeStyle: "short" });

export async function looksScreen() {
  const { copies, pairs } = await get("looks");
  const row = ({ id, name, score, status, look }) =>
    h(
      "tr",
      {},
      h("th", {}, link(name, "copy", { student: id })),
      h(
        "td",
        { class: "number" },
        score === null ? h("span", { class: "tag failed" }, status) : number(score),
      ),
      h(
        "td",
        {},
        look.map((reason) => h("div", {}, reason)),
      ),
    );
  const sides = ({ names, cells }, index) =>
    h(
      "details",
      { open: index === 0 },
      h("summary", {}, names.join(" · ")),
      cells.map(({ id, texts }) =>
        h(
          "div",
          { class: "pair" },
          names.map((name) => h("span", { class: "soft" }, `${name} · ${id}`)),
          texts.map((text) => h("pre", { class: "code" }, text)),
        ),
      ),
    );
  return [
    h(
      "section",
      { id: "looks" },
      h("h2", {}, say("desk.looks.title")),
      copies.length ? h("table", {}, h("tbody", {}, copies.map(row))) : h("p", {}, say("desk.looks.none")),
    ),
    pairs.length > 0 &&
      h(
        "section",
        { id: "alike" },
        h("h2", {}, say("desk.alike.title")),
        h("p", { class: "soft" }, say("desk.alike.help")),
        pairs.map(sides),
      ),
  ];
}

export async function copyScreen(signal) {
  const { student, question } = place();
  const copy = await get("copy", { student });
  if (signal.aborted) return null;
  const [total, tabs] = [h("b", { id: "score" }), h("div", { class: "row tabs" })];

  function onChange() {
    const { cards } = marker;
    const sum = cards.reduce(
      (sum, card) => sum + (pointsOf(card) ?? 0) + (card.answer.given.extra_credit ?? 0),
      0,
    );
    total.textContent = `${cards.every(isWaiting) ? "…" : number(Math.max(0, sum - copy.penalty))} / ${number(copy.maximum)}`;
    fill(tabs, cards.map(tab));
    const { id } = marker.card.question;
    if (place().question !== id) history.replaceState(null, "", address("copy", { student, question: id }));
  }

  function tab(card, index) {
    const { title, maximum } = card.question;
    const points = isWaiting(card) ? "…" : number(pointsOf(card));
    const label = [title.split(" · ")[0], maximum > 0 && h("b", {}, `${points} / ${number(maximum)}`)];
    const state = card.answer.flag ? "look" : isWaiting(card) && "waiting";
    return button(label, () => marker.show(index), {
      title,
      class: state,
      "aria-pressed": String(index === marker.index),
    });
  }

  async function settle(is_settled) {
    await allSaved();
    await post("settle", { student, is_settled });
    if (!is_settled) return redraw();
    const next = (await get("looks")).copies.find(({ id }) => id !== student);
    return next ? go("copy", { student: next.id }) : go("looks");
  }

  const marker = new Marker(copy.cards, 0, signal, { onChange });
  const wanted = [(card) => card.question.id === question, (card) => card.answer.flag, isWaiting];
  marker.show(wanted.map((test) => copy.cards.findIndex(test)).find((index) => index >= 0) ?? 0);
  const bar = h(
    "div",
    { class: "row bar" },
    h("h2", {}, copy.name),
    total,
    h("span", { class: "tag" }, copy.status),
    h("span", { class: "spacer" }),
    h("a", { href: fileAddress("student", student), target: "_blank" }, say("desk.copy.page")),
    versions(copy.versions),
    copy.needs_a_look && button(say("desk.copy.settle"), () => settle(true), { class: "main" }),
    copy.is_settled && button(say("desk.copy.unsettle"), () => settle(false)),
  );
  // A question's own flag shows beside its answer.
  const reasons = copy.look.filter((reason) => !copy.cards.some(({ answer }) => answer.flag === reason));
  const told = h(
    "div",
    { class: "told" },
    reasons.map((each) => h("p", { class: "note" }, each)),
    copy.remarks.map((each) => h("p", { class: "soft" }, each)),
  );
  return [bar, told, tabs, marker.element];
}

function versions(list) {
  if (!list.length) return null;
  const count = async (version) => {
    await allSaved();
    await deposit({ version });
    go("stage");
  };
  const line = ({ id, date, counts }) =>
    h(
      "div",
      { class: "row" },
      h(
        "a",
        { href: fileAddress("version", id), download: true },
        say("desk.copy.version", { date: dates.format(new Date(date)) }),
      ),
      counts
        ? h("span", { class: "tag" }, say("desk.copy.counts"))
        : button(say("desk.copy.make-count"), () => count(id)),
    );
  return h(
    "details",
    { class: "menu" },
    h("summary", {}, say("desk.copy.versions", { count: list.length })),
    h("div", {}, list.map(line)),
  );
}
