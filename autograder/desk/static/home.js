// The first screen: the steps from an empty desk to the first feedback, then what waits in each class.

import { link, place } from "./address.js";
import { classListSection } from "./class_list.js";
import { createClass } from "./classes.js";
import { button, fill, h, help, row, spacer } from "./elements.js";
import { wasFeedbackTaken } from "./returned.js";
import { get } from "./server.js";
import { classLabel, say } from "./words.js";
import { workLeft } from "./work.js";

const isMarked = (stage) => stage.copies > 0 && stage.waiting === 0;

const hasWorkLeft = ({ waiting, looks, collected }) => waiting + looks + collected > 0;

const isReturned = (stage, className) => stage.is_released || wasFeedbackTaken({ class: className, stage: stage.id });

/** The steps of a first assignment. `controls` are a step's buttons, or nothing while it cannot be done yet. */
function firstSteps(home, hasClass, listSection) {
  const toScreen = (label, view, stage) => link(label, view, stage ? { stage: stage.id } : {}, { class: "button" });
  const withCopies = home.stages.filter(({ copies }) => copies > 0);
  const toMark = withCopies.find(({ waiting }) => waiting) ?? withCopies[0];
  const open = home.stages.find(({ is_open }) => is_open);
  const toReturn = withCopies.find(isMarked) ?? withCopies[0];
  function showListSection() {
    listSection.hidden = false;
    listSection.querySelector("textarea").focus();
  }
  return [
    {
      title: say("desk.home.class"),
      explanation: hasClass ? classLabel(place().class) : say("desk.home.class.help"),
      isDone: hasClass,
      controls: [button(say(hasClass ? "desk.home.class.another" : "desk.home.class.create"), () => createClass("home"))],
    },
    {
      title: say("desk.home.list"),
      explanation: home.students ? say("desk.home.students", { count: home.students }) : say("desk.home.list.help"),
      // Moodle's archive names the students, so a class may never be given a list.
      isDone: home.students > 0,
      controls: hasClass && [button(say(home.has_list ? "desk.list.change" : "desk.home.list.paste"), showListSection)],
      below: hasClass && listSection,
    },
    {
      title: say("desk.home.work"),
      explanation: say("desk.home.work.help"),
      isDone: home.uses_link || withCopies.length > 0,
      controls: hasClass && [toScreen(say("desk.home.work.open"), "link"), toScreen(say("desk.go-deposit"), "stage")],
    },
    {
      title: say("desk.home.mark"),
      explanation: say("desk.home.mark.help"),
      isDone: withCopies.some(isMarked),
      controls: toMark
        ? [toScreen(say("desk.home.mark.go"), "question", toMark)]
        : open && [toScreen(say("desk.home.mark.follow"), "board", open)],
    },
    {
      title: say("desk.home.return"),
      explanation: say("desk.home.return.help"),
      isDone: withCopies.some((stage) => isReturned(stage, place().class)),
      controls: toReturn && [
        home.uses_link && toScreen(say("desk.home.return.link"), "link", toReturn),
        toScreen(say("desk.home.return.files"), "downloads", toReturn),
      ],
    },
  ];
}

function stepList(steps) {
  const next = steps.find(({ isDone }) => !isDone);
  if (next?.controls) next.controls.find(Boolean).classList.add("main");
  const stepItem = (step, index) =>
    h(
      "li",
      { class: step.isDone && "done", "aria-current": step === next && "step" },
      row(
        step.isDone
          ? h("span", { class: "badge", role: "img", "aria-label": say("desk.home.done") }, "✔")
          : h("span", { class: "badge" }, String(index + 1)),
        h("div", { class: "spacer" }, h("b", {}, step.title), help(step.explanation)),
        step.controls,
      ),
      step.below,
    );
  return h("ol", { id: "steps" }, steps.map(stepItem));
}

/** A stage's line: the links to what waits there or, once nothing does, to its feedback. */
function stageRow(stage, className, course, returnView) {
  const fields = { class: className, stage: stage.id };
  const { title } = course.stages.find(({ id }) => id === stage.id);
  const finished = isReturned(stage, className)
    ? h("span", { class: "tag done" }, say("desk.home.returned"))
    : [h("span", { class: "tag done" }, say("desk.home.marked")), link(say("desk.home.return"), returnView, fields)];
  const collected =
    stage.collected > 0 && link(say("desk.home.collected", { count: stage.collected }), "stage", fields, { class: "tag look" });
  const live = stage.is_open && link(say("desk.home.open"), "board", fields, { class: "tag done" });
  const state = hasWorkLeft(stage) || live ? [live, collected, workLeft(stage, fields)] : finished;
  return h(
    "tr",
    {},
    h("th", {}, link(title, "stage", fields, { class: "name" })),
    h("td", { class: "soft" }, say("desk.stage.copies", { count: stage.copies })),
    h("td", {}, h("div", { class: "row wrapping" }, state)),
  );
}

/** The table of a class's stages. Those at which something waits come first. */
function stagesTable({ stages, uses_link }, className, course) {
  const ordered = [...stages.filter(hasWorkLeft), ...stages.filter((stage) => !hasWorkLeft(stage))];
  const rows = ordered.map((stage) => stageRow(stage, className, course, uses_link ? "link" : "downloads"));
  return h("table", { class: "stages" }, h("tbody", {}, rows));
}

function waitingSection(home, course) {
  const className = place().class;
  const isAllMarked = home.stages.some(isMarked) && !home.stages.some(hasWorkLeft);
  return h(
    "section",
    { id: "left" },
    row(
      h("h2", {}, `${say("desk.left.title")} · ${classLabel(className)}`),
      spacer(),
      link(say("desk.home.work.open"), "link", {}, { class: "button" }),
      link(say("desk.go-deposit"), "stage", {}, { class: "button" }),
    ),
    isAllMarked && h("p", { class: "note done" }, say("desk.left.nothing")),
    stagesTable(home, className, course),
  );
}

/** What waits in the other classes. They are read one by one once the screen shows, as each may take a second. */
function otherClasses(signal, course) {
  const holder = h("div", { id: "other-classes" });
  const names = [...course.classes, ...(course.uses_unnamed_class ? [""] : [])].filter((name) => name !== place().class);
  async function waitingIn(name) {
    const home = await get("home", { class: name });
    const stages = home.stages.filter(hasWorkLeft);
    return stages.length > 0 && stagesTable({ ...home, stages }, name, course);
  }
  async function load() {
    const sections = [];
    for (const name of names) {
      if (signal.aborted) return;
      const content = await waitingIn(name).catch((error) => h("p", { class: "note error" }, error.message));
      if (content) sections.push(h("section", {}, h("h2", {}, `${say("desk.left.title")} · ${classLabel(name)}`), content));
      fill(holder, sections);
    }
  }
  load();
  return holder;
}

export async function homeScreen(signal, course) {
  const home = await get("home");
  if (signal.aborted) return null;
  const hasClass = place().class !== "" || course.uses_unnamed_class;
  const steps = firstSteps(home, hasClass, classListSection({ hidden: true }));
  const isMidTerm = home.stages.filter(({ copies }) => copies > 0).length > 1 || steps.every(({ isDone }) => isDone);
  const guide = isMidTerm
    ? h("details", {}, h("summary", {}, say("desk.home.steps")), stepList(steps))
    : [h("h2", {}, say("desk.home.steps")), stepList(steps)];
  return [
    !home.stages.length && h("div", { id: "welcome" }, h("h1", {}, say("desk.welcome")), h("p", {}, say("desk.welcome.help"))),
    home.stages.length > 0 && waitingSection(home, course),
    isMidTerm && otherClasses(signal, course),
    h("section", {}, guide),
    !isMidTerm && otherClasses(signal, course),
  ];
}
