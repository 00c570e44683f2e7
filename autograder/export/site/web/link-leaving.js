// Leaving a browser that other students use: nothing of the student's stays in it, and nothing unsent is lost.
import { downloadAll } from "./download.js";
import { element } from "./elements.js";
import { eraseStorage } from "./erase.js";
import { namesOf } from "./titles.js";

/** Send all the work, end the session and erase the browser's copy. Work that cannot be sent is downloaded first. */
export async function leave(site) {
  const { link, saving, work, course, say, Dialog, showDialog } = site;
  // Another tab may type while the dialog is open, so the last step is always to look again.
  for (;;) {
    await link.sendAll().catch(console.warn);
    const files = await saving.latestFiles();
    const atRisk = link.sync.unsent(files).filter((path) => work.notDownloaded(files).includes(path));
    if (atRisk.length === 0) break;
    const buttons = [Dialog.cancelButton({ label: say("site.link.stay") }), Dialog.okButton({ label: say("site.link.download-and-leave") })];
    const body = say("site.link.cannot-leave", { files: namesOf(site, atRisk) });
    if (!(await showDialog({ title: say("site.link.leave"), body, buttons, defaultButton: 0 })).button.accept) return;
    await downloadAll(site);
  }
  link.stop();
  // With no network the server keeps the session, but no longer honours it without this cookie.
  const hasAnswered = await link.server.leave().then(Boolean, () => false);
  document.cookie = `${course.link.cookie}=; Max-Age=0; Path=/`;
  await eraseStorage(site);
  sessionStorage.clear();
  if (hasAnswered) location.replace(site.root);
  else document.body.replaceChildren(element("p", { id: "site-link-left" }, element("a", { href: site.root }, say("site.link.left"))));
}

/** Erase the work of students who closed this browser without leaving, except what they have yet to send. */
export function eraseOthers({ folder, course }) {
  const prefix = folder.name.slice(0, -course.link.key.length);
  const keys = Object.keys(localStorage);
  for (const name of keys.filter((key) => key.startsWith(prefix) && key !== folder.name)) {
    const studentKey = name.slice(prefix.length);
    const hasTyping = keys.some((key) => key.startsWith(`${name} `));
    if (studentKey.includes(" ") || hasTyping || !JSON.parse(localStorage.getItem(name)).isAllSent) continue;
    localStorage.removeItem(name);
    indexedDB.deleteDatabase(`link ${studentKey}`);
  }
}
