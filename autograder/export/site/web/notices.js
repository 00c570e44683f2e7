// What the bar tells the student, as a list of { text, actions, isUrgent }. An action is { id, label, act }.
import { erasesAfterAWeek } from "./leaving.js";
import { nameOf, namesOf } from "./titles.js";

/** For each reason to set a version aside, the sentence that tells it from the version that has the file's name. */
const KEPT_SENTENCES = {
  "other-tab": "site.kept-other-tab",
  "other-computer": "site.link.kept-other-computer",
  replaced: "site.kept-replaced",
  newer: "site.kept-newer",
  "old-statement": "site.kept-old-statement",
  "new-statement": "site.kept-new-statement",
};

/** The line that is always there: whether any work exists only in this browser. */
export function downloadState(site, allWork, waiting) {
  const { say } = site;
  if (waiting.length === 0) return say(allWork.length > 0 ? "site.all-downloaded" : "site.nothing-waits");
  return say(erasesAfterAWeek ? "site.not-downloaded-safari" : "site.not-downloaded", { files: namesOf(site, waiting) });
}

/** The notices about saving and about versions. `current` is the path of the file in front. */
export function notices(site, current) {
  const { folder, saving, editions, say } = site;
  const found = [];
  if (saving.hasFailed) found.push({ text: say("site.not-saved"), actions: [], isUrgent: true });
  const record = folder.record.read();
  for (const path of Object.keys(record.kept)) {
    const kept = folder.keptAs(path, folder.known.get(path), record);
    if (kept && path === current) found.push(onKeptVersion(site, path, kept));
    else if (kept?.isNew) found.push(onNewlyKept(site, path, kept));
  }
  if (editions.isOlder(current)) {
    const act = () => reopening(site, current, current, () => editions.moveToLatest(current));
    const text = say("site.older", { file: nameOf(site, current) });
    found.push({ text, actions: [{ id: "site-latest", label: say("site.show-latest"), act }] });
  }
  return found;
}

function describe(site, path, { of, reason, saved }) {
  const { say, course } = site;
  const time = new Date(saved).toLocaleString(course.language, { day: "numeric", month: "long", hour: "2-digit", minute: "2-digit" });
  return say(KEPT_SENTENCES[reason], { file: nameOf(site, of), kept: nameOf(site, path), time });
}

function onNewlyKept(site, path, kept) {
  const { folder, saving, say } = site;
  const markRead = () => folder.record.amend((record) => (record.kept[path].isNew = false));
  const open = () => {
    markRead();
    saving.open(path);
  };
  const actions = [
    { id: "site-open-kept", label: say("site.open-kept"), act: open },
    { id: "site-dismiss", label: say("site.dismiss"), act: markRead },
  ];
  // A student who overlooks this notice would hand in their older work.
  return { text: describe(site, path, kept), actions, isUrgent: kept.reason === "newer" };
}

function onKeptVersion(site, path, kept) {
  const { saving, work, say } = site;
  const actions = [
    { id: "site-open-main", label: say("site.open-main", { file: nameOf(site, kept.of) }), act: () => saving.open(kept.of) },
    { id: "site-prefer", label: say("site.prefer"), act: () => reopening(site, path, kept.of, () => work.prefer(path)) },
  ];
  return { text: `${say("site.on-kept", { kept: nameOf(site, path) })} ${describe(site, path, kept)}`, actions };
}

/** Replace a whole file: save and close it first, and open the result with a new Python. */
async function reopening({ saving }, closed, opened, replace) {
  await saving.saveAll();
  await Promise.all([saving.close(closed), saving.close(opened)]);
  try {
    await saving.drafts.saveOthers();
    await replace();
  } finally {
    saving.open(opened);
  }
}
