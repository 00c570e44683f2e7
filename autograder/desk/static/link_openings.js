// Opening a stage on the class link, closing it, and releasing its feedback. The link's screen and the board share this.
//
// A `stage` is { id, title, is_test } with the fields of `_stage_state` in `desk/link.py`.

import { confirmed, openForm } from "./dialogs.js";
import { button, h, help, plainButton } from "./elements.js";
import { moment } from "./link_polling.js";
import { get, post } from "./server.js";
import { say } from "./words.js";

const namesOf = (ids, students) => students.filter(({ id }) => ids.includes(id)).map(({ name }) => name).join(", ");

/** A stage's state, as a tag and a few words. */
export function openingState(stage, students) {
  const { opening, is_open_for_all, still_open_for, handed_in, unfiled, late } = stage;
  const tag = (kind, text) => h("span", { class: `tag ${kind}` }, text);
  let state = tag("", say("desk.link.state.closed"));
  if (!opening.is_shown) state = h("span", { class: "soft" }, say("desk.link.state.hidden"));
  else if (opening.is_released) state = tag("waiting", say("desk.link.state.released"));
  else if (is_open_for_all && opening.closes_at) state = tag("done", say("desk.link.state.open-until", { time: moment(opening.closes_at) }));
  else if (is_open_for_all) state = tag("done", say("desk.link.state.open"));
  const longer = still_open_for.map((id) => `${namesOf([id], students)} (${moment(opening.own_closings[id])})`);
  const details = [
    still_open_for.length > 0 && say("desk.link.state.longer", { names: longer.join(", ") }),
    handed_in > 0 && say("desk.link.state.handed-in", { count: handed_in }),
    unfiled > 0 && say("desk.link.state.unfiled", { count: unfiled }),
  ];
  return [state, " ", h("span", { class: "soft" }, details.filter(Boolean).join(" · ")), " ", late > 0 && tag("look", say("desk.link.state.late", { count: late }))];
}

/** A box of minutes for each student. `typed()` gives their texts by student id. */
function minutesTable(students, heading, minutesOf = () => "") {
  const boxes = students.map(({ id }) => h("input", { class: "short", inputmode: "numeric", value: minutesOf(id) }));
  const rows = students.map(({ name }, index) => h("label", { class: "row" }, h("span", { class: "spacer" }, name), boxes[index], heading));
  const typed = () => Object.fromEntries(students.map(({ id }, index) => [id, boxes[index].value]));
  return [h("div", { class: "preview minutes" }, rows), typed];
}

/** The date and the time of a closing. `seconds()` gives null if no time is typed. */
function closingFields(closesAt) {
  const shown = closesAt ? new Date(closesAt * 1000) : new Date();
  const [day, time] = new Date(shown - shown.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).split("T");
  const dayBox = h("input", { type: "date", id: "closing-day", value: day, required: true });
  const timeBox = h("input", { type: "time", id: "closing-time", value: closesAt ? time : "" });
  function seconds() {
    if (!timeBox.value && dayBox.value !== day) throw new Error(say("desk.link.error.no-time"));
    return timeBox.value ? new Date(`${dayBox.value}T${timeBox.value}`).getTime() / 1000 : null;
  }
  const fields = [h("label", {}, say("desk.link.closing.time"), timeBox), h("label", {}, say("desk.link.closing.day"), dayBox)];
  return [h("div", { class: "row" }, fields), seconds];
}

function askToOpen(stage, students, change) {
  const { opening, is_open_for_all, is_test } = stage;
  const closesAt = is_open_for_all ? opening.closes_at : null;
  const extraOf = (id) => (closesAt && opening.own_closings[id] > closesAt ? Math.round((opening.own_closings[id] - closesAt) / 60) : "");
  const [closing, seconds] = closingFields(closesAt);
  const [table, typed] = minutesTable(students, say("desk.link.extra.minutes"), extraOf);
  const wasClosed = !is_open_for_all && opening.closes_at > 0;
  openForm({
    title: stage.title,
    fields: [
      opening.is_released && h("p", { class: "note" }, say("desk.link.opening.was-released")),
      is_test && !is_open_for_all && h("p", { class: "note" }, say(wasClosed ? "desk.link.opening.test-again" : "desk.link.opening.test")),
      closing,
      help(say("desk.link.closing.help")),
      h("details", { open: students.some(({ id }) => extraOf(id)) }, h("summary", {}, say("desk.link.extra")), table),
    ],
    action: say(is_open_for_all ? "desk.link.opening.save" : "desk.link.opening.open"),
    submit: () => change("open_stage", { closes_at: seconds(), minutes: typed() }),
  });
}

function askToReopen(stage, students, change) {
  const [table, typed] = minutesTable(students, say("desk.link.reopen.minutes"));
  openForm({
    title: stage.title,
    fields: [stage.opening.is_released && h("p", { class: "note" }, say("desk.link.opening.was-released")), help(say("desk.link.reopen.help")), table],
    action: say("desk.link.opening.open"),
    submit: () => change("reopen_stage", { minutes: typed() }),
  });
}

async function askToClose(stage, students, change) {
  const longer = stage.still_open_for.length > 0 ? say("desk.link.close.longer", { names: namesOf(stage.still_open_for, students) }) : "";
  if (await confirmed(stage.title, `${say("desk.link.close.question")} ${longer}`, say("desk.link.close"))) await change("close_stage");
}

async function askToRelease(stage, change) {
  const { copies, absent, waiting, looks, late, unfiled } = await get("before_release", { stage: stage.id });
  const doubts = [
    unfiled + stage.unfiled > 0 && say("desk.link.state.unfiled", { count: Math.max(unfiled, stage.unfiled) }),
    waiting > 0 && say("desk.left.waiting", { count: waiting }),
    looks > 0 && say("desk.left.looks", { count: looks }),
    late > 0 && say("desk.link.state.late", { count: late }),
  ].filter(Boolean);
  openForm({
    title: stage.title,
    fields: [
      h("p", {}, say("desk.link.release.question", { count: copies })),
      doubts.length > 0 && h("p", { class: "note" }, say("desk.link.release.unfinished", { what: doubts.join(", ") })),
      absent.length > 0 && h("p", { class: "note" }, say("desk.link.release.absent", { names: absent.join(", ") })),
    ],
    action: say("desk.link.release.confirm"),
    submit: () => change("release_stage", { is_released: true }),
    isRisky: true,
  });
}

/** The buttons that a stage's state allows. `refresh` is called after each change. */
export function openingControls(stage, students, refresh) {
  const { opening, is_open_for_all, still_open_for } = stage;
  // A change that is refused because the page is out of date must bring the page up to date too.
  const change = (name, fields = {}) => post(name, { stage: stage.id, before: opening, ...fields }).finally(refresh);
  const control = (make, role, label, act) => make(label, act, { "data-role": role });
  const open = () => askToOpen(stage, students, change);
  const close = control(button, "close", say("desk.link.close"), () => askToClose(stage, students, change));
  const reopen = control(plainButton, "reopen", say("desk.link.reopen"), () => askToReopen(stage, students, change));
  const hide = control(plainButton, "hide", say("desk.link.hide"), () => change("hide_stage"));
  const wasNeverOpen = opening.closes_at === 0 && Object.keys(opening.own_closings).length === 0;
  const show = control(plainButton, "show", say("desk.link.show"), () => change("show_stage"));
  const openAgain = control(plainButton, "open", say("desk.link.open-again"), open);
  const openForAll = wasNeverOpen ? control(button, "open", say("desk.link.opening.ask"), open) : openAgain;
  if (!opening.is_shown) return [show, reopen, openForAll];
  if (is_open_for_all) return [control(plainButton, "times", say("desk.link.times"), open), close];
  if (still_open_for.length > 0) return [reopen, close];
  if (stage.is_collecting) return [openAgain, h("span", { class: "soft" }, say("desk.link.collecting"))];
  const release = opening.is_released
    ? control(button, "unrelease", say("desk.link.unrelease"), () => change("release_stage", { is_released: false }))
    : control(button, "release", say("desk.link.release"), () => askToRelease(stage, change));
  return [hide, reopen, openForAll, release];
}
