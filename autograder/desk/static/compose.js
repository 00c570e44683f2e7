// The screen on which an assignment is composed: tick questions, order them, set their points, and save.

import { go, link, place } from "./address.js";
import { button, fill, h, help, row, spacer } from "./elements.js";
import { get, post } from "./server.js";
import { number, say } from "./words.js";

const PREVIEW_DELAY_MS = 250;

/** The choice under way is kept in the tab, so that a reload or a look at another screen loses nothing. */
const storageKey = (edited) => `desk-composes/${edited}`;

function keptChoice(edited, seen) {
  const kept = JSON.parse(sessionStorage.getItem(storageKey(edited)));
  return kept?.seen === seen ? kept : null;
}

export async function composeScreen(signal) {
  const edited = place().edited ?? "";
  const saved = await get("composition", { edited });
  // Every question on offer, in the course's order.
  const offered = saved.assignments.flatMap(({ stage, title, questions }) =>
    questions.map((question) => ({ ...question, stage, origin: title })),
  );
  const questionOf = (take) => offered.find(({ stage, ids }) => stage === take.stage && ids.includes(take.id));
  const start = keptChoice(edited, saved.seen) ?? saved;
  const takes = start.takes.map((take) => ({ ...take, points: take.points ?? questionOf(take)?.points ?? 0 }));

  const title = h("input", { id: "compose-title", value: start.title, autocomplete: "off", oninput: changed });
  const list = h("ol", { id: "chosen" });
  const totals = h("b", { id: "totals", role: "status" });
  const notes = h("div", { id: "compose-notes", role: "status" });
  const page = h("div", { id: "student-version", class: "prose" });
  const boxes = new Map();
  const choice = () => ({ edited, seen: saved.seen, title: title.value, takes });
  const showFault = (error) => fill(notes, h("p", { class: "note error" }, error.message));
  let timer;
  let previews = 0;

  async function drawPreview() {
    const own = ++previews;
    const isOutdated = () => own !== previews || signal.aborted;
    try {
      const shown = takes.length ? await post("preview", choice()) : { totals: "", advice: [], cells: [] };
      if (isOutdated()) return;
      fill(totals, shown.totals);
      fill(
        notes,
        shown.advice.map((sentence) => h("p", { class: "note" }, sentence)),
      );
      const cells = shown.cells.map(({ html, code }) => (html == null ? h("pre", {}, code) : h("div", { html })));
      fill(page, cells.length ? cells : help(say("desk.compose.empty")));
    } catch (error) {
      if (isOutdated()) return;
      showFault(error);
      fill(totals);
    }
  }

  function changed() {
    sessionStorage.setItem(storageKey(edited), JSON.stringify(choice()));
    clearTimeout(timer);
    timer = setTimeout(drawPreview, PREVIEW_DELAY_MS);
  }

  /** A question goes before the first one that follows it in the course, since that one may need it. */
  function tick(question) {
    const rank = offered.indexOf(question);
    const following = takes.findIndex((take) => offered.indexOf(questionOf(take)) > rank);
    const { stage, id, points } = question;
    takes.splice(following < 0 ? takes.length : following, 0, { stage, id, points });
    drawList();
    changed();
  }

  function remove(index) {
    takes.splice(index, 1);
    drawList();
    changed();
  }

  function move(index, step) {
    takes.splice(index + step, 0, ...takes.splice(index, 1));
    drawList();
    // The same key can then move the question further.
    list.children[index + step].querySelector(`[data-step="${step}"]`).focus();
    changed();
  }

  function chosenLine(take, index) {
    const { label, origin } = questionOf(take) ?? { label: take.id, origin: take.stage };
    const named = (text) => ({ "aria-label": `${text} (${label})`, title: text });
    const points = h("input", {
      class: "short",
      inputmode: "decimal",
      value: typeof take.points === "number" ? number(take.points) : take.points,
      ...named(say("desk.compose.points")),
      oninput: () => {
        take.points = points.value;
        changed();
      },
    });
    const mover = (arrow, text, step) =>
      button(arrow, () => move(index, step), {
        ...named(text),
        disabled: !(index + step in takes),
        "data-step": step,
        "data-repeatable": true,
      });
    return h(
      "li",
      {},
      row(
        h("span", { class: "spacer" }, label, h("div", { class: "soft" }, origin)),
        points,
        mover("↑", say("desk.compose.up"), -1),
        mover("↓", say("desk.compose.down"), 1),
        button("✕", () => remove(index), named(say("desk.compose.remove"))),
      ),
    );
  }

  function drawList() {
    fill(list, takes.map(chosenLine));
    for (const [question, box] of boxes) box.checked = takes.some((take) => questionOf(take) === question);
  }

  function offerLine(question) {
    const place = () => takes.findIndex((take) => questionOf(take) === question);
    const box = h("input", {
      type: "checkbox",
      "data-question": `${question.stage}/${question.id}`,
      onchange: () => (box.checked ? tick(question) : remove(place())),
    });
    boxes.set(question, box);
    const kind = say(question.is_code ? "desk.compose.code" : "desk.compose.written");
    const worth = say("desk.compose.worth", { count: question.points });
    return h("label", { class: "row" }, box, question.label, spacer(), h("span", { class: "soft" }, `${kind}, ${worth}`));
  }

  async function save() {
    saveButton.disabled = true;
    // A preview that is still to come must not hide why saving failed.
    clearTimeout(timer);
    previews++;
    fill(notes, help(say("desk.compose.saving")));
    try {
      const { stage } = await post("compose", choice());
      sessionStorage.removeItem(storageKey(edited));
      if (!signal.aborted) go("subjects", { stage });
    } catch (error) {
      showFault(error);
    }
    saveButton.disabled = false;
  }

  const saveButton = button(say("desk.compose.save"), save, { class: "main", id: "save-assignment" });
  const cancel = link(say("desk.cancel"), "subjects", {}, { onclick: () => sessionStorage.removeItem(storageKey(edited)) });
  const offers = saved.assignments.map(({ stage, title }) => [
    h("h3", {}, title),
    offered.filter((question) => question.stage === stage).map(offerLine),
  ]);
  drawList();
  drawPreview();
  return h(
    "div",
    { class: "composer" },
    h("div", { class: "pane offers" }, h("h2", {}, say("desk.compose.offered")), offers),
    h(
      "div",
      { class: "pane" },
      h("h2", {}, say("desk.compose.chosen")),
      h("label", {}, say("desk.compose.its-title"), title),
      list,
      h("div", { id: "compose-actions" }, notes, row(totals, spacer(), cancel, saveButton)),
    ),
    h("div", { class: "pane" }, h("h2", {}, say("desk.compose.preview")), page),
  );
}
