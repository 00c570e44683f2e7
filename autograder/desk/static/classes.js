// What the teacher does to a whole class: create, rename, delete and restore.

import { go, place } from "./address.js";
import { openForm } from "./dialogs.js";
import { h } from "./elements.js";
import { allSaved } from "./saving.js";
import { post } from "./server.js";
import { offerToRevert } from "./undo.js";
import { say } from "./words.js";

/** Ask for a class's name, send it with the request `change`, and show that class on the screen `view`. */
function askForClassName(change, { title, action, value = "", view = "term" }) {
  const box = h("input", { value, required: true, maxlength: 60 });
  async function submit() {
    await allSaved();
    const { name } = await post(change, { name: box.value });
    go(view, { class: name });
  }
  openForm({ title, fields: h("label", {}, say("desk.class.name"), box), action, submit });
}

export const createClass = (view) =>
  askForClassName("new_class", { title: say("desk.class.new"), action: say("desk.class.create"), view });

export const renameClass = () =>
  askForClassName("rename_class", {
    title: say("desk.class.rename"),
    action: say("desk.student.rename"),
    value: place().class,
  });

export async function restoreClass(name) {
  const restored = await post("restore_class", { name });
  go("term", { class: restored.name });
}

export function deleteClass(course) {
  const name = place().class;
  async function submit() {
    await allSaved();
    // Another deleted class may already have this name.
    const deleted = await post("delete_class");
    offerToRevert(say("desk.class.deleted", { name }), () => restoreClass(deleted.name));
    go("term", { class: course.classes.find((other) => other !== name) ?? "" });
  }
  openForm({
    title: say("desk.class.delete.title", { name }),
    fields: h("p", {}, say("desk.class.delete.help")),
    action: say("desk.class.delete"),
    submit,
    isRisky: true,
  });
}
