// Takes the teacher's list of students, pasted or dropped, and shows how it was read before keeping it.

import { redraw } from "./address.js";
import { openForm } from "./dialogs.js";
import { button, dropTarget, h, help, row } from "./elements.js";
import { post } from "./server.js";
import { say } from "./words.js";

function toBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

function previewTable(students) {
  const hasKnown = students.some(({ known_as }) => known_as);
  const headings = [
    say("desk.student.surname"),
    say("desk.student.given-name"),
    hasKnown && say("desk.list.known-as"),
  ];
  const studentRow = ({ surname, given_name, known_as }) =>
    h("tr", {}, h("td", {}, surname), h("td", {}, given_name), hasKnown && h("td", {}, known_as));
  const head = h(
    "tr",
    {},
    headings.map((heading) => heading && h("th", {}, heading)),
  );
  return h(
    "div",
    { class: "preview" },
    h("table", {}, h("thead", {}, head), h("tbody", {}, students.map(studentRow))),
  );
}

/** Show what the server reads in a list. Nothing changes until the teacher confirms. */
async function preview(blob, name) {
  const list = { name, content: await toBase64(blob) };
  const { students, unlisted } = await post("class_list", { ...list, is_confirmed: false });
  const fields = [
    help(say("desk.list.check")),
    previewTable(students),
    unlisted.length > 0 &&
      h(
        "p",
        { class: "note" },
        say("desk.list.lacks", { count: unlisted.length, names: unlisted.join(", ") }),
      ),
  ];
  async function submit() {
    await post("class_list", { ...list, is_confirmed: true });
    redraw();
  }
  openForm({
    title: say("desk.list.read", { count: students.length }),
    fields,
    action: say("desk.list.keep"),
    submit,
  });
}

/** The section in which a list is pasted or dropped. */
export function classListSection({ hidden }) {
  const cause = h("p", { class: "error", role: "alert" });
  async function read(blob, name) {
    cause.textContent = "";
    await preview(blob, name).catch((error) => (cause.textContent = error.message));
  }
  const pasted = h("textarea", {
    id: "pasted-list",
    rows: 5,
    placeholder: say("desk.list.paste"),
    "aria-label": say("desk.list.paste"),
    oninput: () => (cause.textContent = ""),
  });
  const target = dropTarget(say("desk.list.drop"), say("desk.list.drop.help"), ([file]) =>
    read(file, file.name),
  );
  return h(
    "section",
    { id: "class-list", class: "actions", hidden },
    h("h2", {}, say("desk.list.title")),
    help(say("desk.list.help")),
    h("div", { class: "pair" }, pasted, target),
    cause,
    row(button(say("desk.list.read-pasted"), () => read(new Blob([pasted.value]), ""), { class: "main" })),
  );
}
