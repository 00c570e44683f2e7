// Erases the student's work from a shared browser. The command refuses until all of it has been downloaded.
import { downloadAll } from "./download.js";
import { nameOf } from "./titles.js";

export const ERASE_COMMAND = "autograder:erase";

/** Close the documents of every tab, and erase all that the site has stored. The other tabs reload, and this one does not. */
export async function eraseStorage(site) {
  const { drive, folder, otherTabsOnErase } = site;
  // A document that stayed open would save itself again.
  otherTabsOnErase.postMessage("close");
  await closeAll(site);
  await folder.lock.hold(async () => {
    await drive.clearStorage();
    for (const key of Object.keys(localStorage)) if (`${key} `.startsWith(`${folder.name} `)) localStorage.removeItem(key);
  });
  folder.known.clear();
  otherTabsOnErase.postMessage("reload");
}

/** Do this tab's part when another one erases the storage. Returns the channel on which tabs say so. */
export function followErasing(site) {
  const otherTabs = new BroadcastChannel(`${site.folder.name} erased`);
  otherTabs.onmessage = ({ data }) => (data === "close" ? closeAll(site) : reload(site));
  return otherTabs;
}

const closeAll = ({ saving }) => Promise.all(saving.widgets().map(({ context }) => saving.close(context.path)));

function reload({ folder, root }) {
  // With no work left in sight, the page does not ask whether to leave.
  folder.known.clear();
  location.replace(root);
}

export function addEraseCommand(site, mainMenu) {
  const { app, saving, work, say, Dialog, showDialog } = site;

  /** Enter and the space bar choose the first button, which cancels. */
  async function confirm(body, button) {
    const buttons = [Dialog.cancelButton({ label: say("site.cancel") }), button];
    return (await showDialog({ title: say("site.erase"), body, buttons, defaultButton: 0 })).button.accept;
  }

  const waiting = async () => work.notDownloaded(await saving.latestFiles());

  async function execute() {
    // Another tab may type while a dialog is open, so the last step is always to look again.
    let isConfirmed = false;
    for (let files = await waiting(); files.length > 0 || !isConfirmed; files = await waiting()) {
      isConfirmed = files.length === 0;
      const button = isConfirmed ? Dialog.warnButton({ label: say("site.erase-now") }) : Dialog.okButton({ label: say("site.download") });
      const names = files.map((path) => nameOf(site, path)).join(", ");
      const question = isConfirmed ? say("site.erase-question") : say("site.erase-refused", { files: names });
      if (!(await confirm(question, button))) return;
      if (!isConfirmed) await downloadAll(site);
    }
    await eraseStorage(site);
    reload(site);
  }

  app.commands.addCommand(ERASE_COMMAND, { label: `${say("site.erase")}…`, execute });
  mainMenu.helpMenu.addGroup([{ command: ERASE_COMMAND }], 100);
}
