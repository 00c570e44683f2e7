// The screen of one student's whole copy, with a tab for each question.

import { go, place, redraw, remember } from "./address.js";
import { gradeStored } from "./deposits.js";
import { confirmed } from "./dialogs.js";
import { button, fill, h, help, select, spacer } from "./elements.js";
import { Marker } from "./marker.js";
import { isWaiting, pointsOf } from "./marks.js";
import { allSaved } from "./saving.js";
import { fileAddress, get, post } from "./server.js";
import { versionsMenu } from "./versions.js";
import { number, say } from "./words.js";

/** The index of the question that the address asks for, else of one in doubt, else of one that waits. */
function firstIndex(cards, questionId) {
  for (const test of [(card) => card.question.id === questionId, (card) => card.answer.flag, isWaiting]) {
    if (cards.some(test)) return cards.findIndex(test);
  }
  return 0;
}

function scoreLabel(cards, { penalty, maximum }) {
  let sum = 0;
  for (const card of cards) sum += (pointsOf(card) ?? 0) + (card.answer.given.extra_credit ?? 0);
  const score = cards.every(isWaiting) ? "…" : number(Math.max(0, sum - penalty));
  const isProvisional = cards.some(isWaiting) && !cards.every(isWaiting);
  return `${score} / ${number(maximum)}${isProvisional ? " *" : ""}`;
}

/** Record that the teacher has looked at this copy, and open the next one that needs a look. */
async function settle(student, seen) {
  await allSaved();
  await post("settle", { student, is_settled: true, seen });
  const next = (await get("looks")).copies.find(({ id }) => id !== student);
  if (next) go("copy", { student: next.id });
  else go("looks");
}

async function unsettle(student) {
  await allSaved();
  await post("settle", { student, is_settled: false });
  redraw();
}

/** The list that says which variant of a test the student had. Choosing another grades the copy on it. */
function variantList({ name, variant, variants }, student) {
  if (!variants.length) return null;
  async function onchange() {
    const chosen = list.value;
    list.value = variant;
    const question = say("desk.variant.confirm", { name, variant: chosen });
    if (!chosen || !(await confirmed(say("desk.variant.change"), question, say("desk.variant.regrade")))) return;
    await allSaved();
    gradeStored({ student, variant: chosen });
    go("stage");
  }
  const options = variants.map((each) => [each, say("desk.variant", { variant: each })]);
  const list = select(variant ? options : [["", say("desk.variant.unknown")], ...options], variant, {
    id: "variant",
    "aria-label": say("desk.variant.change"),
    onchange,
  });
  return list;
}

export async function copyScreen(signal, course) {
  const { student, question } = place();
  const copy = await get("copy", { student });
  if (signal.aborted) return null;
  const score = h("b", { id: "score" });
  const tabs = h("div", { class: "row tabs" });

  function questionTab(card, index) {
    const { title, maximum } = card.question;
    const points = isWaiting(card) ? "…" : number(pointsOf(card));
    const label = [title.split(" · ")[0], maximum > 0 && h("b", {}, `${points} / ${number(maximum)}`)];
    return button(label, () => marker.show(index), {
      title,
      class: card.answer.flag ? "look" : isWaiting(card) && "waiting",
      "aria-pressed": String(index === marker.index),
    });
  }

  function onChange() {
    score.textContent = scoreLabel(marker.cards, copy);
    fill(tabs, marker.cards.map(questionTab));
    remember("copy", { student, question: marker.card.question.id });
  }

  const marker = new Marker(copy.cards, { onChange });
  marker.show(firstIndex(copy.cards, question));
  const bar = h(
    "div",
    { class: "row bar" },
    h("h2", {}, copy.name),
    score,
    h("span", { class: "tag" }, copy.status),
    variantList(copy, student),
    spacer(),
    h("a", { href: fileAddress("student", student), target: "_blank" }, say("desk.copy.page")),
    versionsMenu(copy.versions, student, course),
    copy.needs_a_look && button(say("desk.copy.settle"), () => settle(student, copy.seen_concerns), { class: "main" }),
    copy.is_settled && button(say("desk.copy.unsettle"), () => unsettle(student)),
  );
  // A doubt about one question is shown beside that answer instead.
  const reasons = copy.look.filter((reason) => !copy.cards.some(({ answer }) => answer.flag === reason));
  const remarks = h(
    "div",
    { class: "told" },
    reasons.map((reason) => h("p", { class: "note" }, reason)),
    copy.remarks.map((remark) => help(remark)),
  );
  return [bar, remarks, tabs, marker.element];
}
