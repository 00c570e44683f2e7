// What the teacher does to a student's record: add, rename, merge, remove and restore.

import { redraw } from "./address.js";
import { openForm } from "./dialogs.js";
import { h, help, select } from "./elements.js";
import { post } from "./server.js";
import { say } from "./words.js";

async function changeStudent(action, details) {
  await post("student", { action, ...details });
  redraw();
}

/** Ask for a surname and a given name, and pass them to `save`. */
function askForName({ title, action, surname = "", given_name = "" }, save) {
  const surnameBox = h("input", { id: "surname", value: surname, required: true });
  const givenNameBox = h("input", { id: "given-name", value: given_name });
  const fields = [
    h("label", {}, say("desk.student.surname"), surnameBox),
    h("label", {}, say("desk.student.given-name"), givenNameBox),
  ];
  const submit = () => save({ surname: surnameBox.value, given_name: givenNameBox.value });
  openForm({ title, fields, action, submit });
}

export function addStudent() {
  const form = { title: say("desk.student.add"), action: say("desk.student.add.confirm") };
  askForName(form, (name) => changeStudent("add", name));
}

export function renameStudent({ id, name, surname, given_name }) {
  const form = { title: say("desk.student.rename.title", { name }), action: say("desk.student.rename") };
  askForName({ ...form, surname: surname || name, given_name }, (newName) =>
    changeStudent("rename", { student: id, ...newName }),
  );
}

/** Ask which of `students` is the same person as this one, and merge the two records. */
export function mergeStudent({ id, name }, students) {
  const others = students.filter((other) => other.id !== id);
  const options = others.map((other) => {
    const stages = Object.keys(other.stages).join(", ");
    return [other.id, stages ? `${other.name} · ${stages}` : other.name];
  });
  const into = select([["", ""], ...options], "", { required: true });
  const fields = [h("label", {}, say("desk.student.merge.with"), into), help(say("desk.student.merge.help"))];
  const submit = () => mergeGroups([[into.value, id]]);
  openForm({
    title: say("desk.student.merge.title", { name }),
    fields,
    action: say("desk.student.merge"),
    submit,
  });
}

/** Merge each group of ids into its first one. All the groups make one action of the history. */
export const mergeGroups = (groups) => changeStudent("merge", { groups });

export const removeStudent = ({ id }) => changeStudent("remove", { student: id });

export const restoreStudent = ({ id }) => changeStudent("restore", { student: id });
