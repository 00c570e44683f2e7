// The dialogs that move copies which were dropped under the wrong student, or in the wrong class.

import { go, place, redraw } from "./address.js";
import { openForm } from "./dialogs.js";
import { fill, h, help, select } from "./elements.js";
import { allSaved } from "./saving.js";
import { get, post } from "./server.js";
import { classLabel, say } from "./words.js";

const classOptions = (course) => [...course.classes, ""].map((name) => [name, classLabel(name)]);

/** Give one version to another student, of this class or of another. */
export async function moveCopy(version, owner, course) {
  const ownClass = place().class;
  const toClass = select(classOptions(course), ownClass, { id: "to-class", onchange: listStudents });
  const toStudent = h("select", { id: "to-student" });

  async function listStudents() {
    const chosenClass = toClass.value;
    const isOwnClass = chosenClass === ownClass;
    // Until the new list comes, the form cannot be sent with a student of the last class.
    fill(toStudent);
    toStudent.required = true;
    const { students } = await get("term", { class: chosenClass });
    if (toClass.value !== chosenClass) return;
    const others = students.filter(({ id }) => !(isOwnClass && id === owner));
    toStudent.required = isOwnClass;
    fill(
      toStudent,
      h("option", { value: "" }, !isOwnClass && say("desk.move.same-name")),
      others.map(({ id, name }) => h("option", { value: id }, name)),
    );
  }

  async function submit() {
    await allSaved();
    await post("move", { versions: [version], to_class: toClass.value, to_student: toStudent.value });
    if (toClass.value === ownClass) go("copy", { student: toStudent.value });
    else go("term");
  }

  await listStudents();
  const fields = [
    h("label", {}, say("desk.class"), toClass),
    h("label", {}, say("desk.term.student"), toStudent),
  ];
  openForm({ title: say("desk.move.copy"), fields, action: say("desk.move"), submit });
}

/** Move all the copies that one entry of the history filed to another class. */
export function moveDeposit({ stage, versions }, course) {
  const options = classOptions(course).filter(([name]) => name !== place().class);
  const toClass = select(options, options[0]?.[0], { id: "to-class", required: !options.length });

  async function submit() {
    await allSaved();
    await post("move", { stage, versions, to_class: toClass.value, to_student: "" });
    redraw();
  }

  const fields = [h("label", {}, say("desk.class"), toClass), help(say("desk.move.help"))];
  const title = say("desk.move.deposit", { count: versions.length });
  openForm({ title, fields, action: say("desk.move"), submit });
}
