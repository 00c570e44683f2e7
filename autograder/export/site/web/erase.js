// The command that erases the student's work from a shared browser. It refuses until all of it has been downloaded.
import { downloadAll } from "./download.js";

const COMMAND = "autograder:erase";

/** `drive` is JupyterLite's storage. `Dialog` and `showDialog` are JupyterLab's. */
export function addEraseCommand(site, { drive, mainMenu, Dialog, showDialog }) {
  const { app, folder, saving, work, say } = site;
  const otherTabs = new BroadcastChannel(`${folder.name} erased`);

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
      const question = isConfirmed ? say("site.erase-question") : say("site.erase-refused", { files: files.join(", ") });
      if (!(await confirm(question, button))) return;
      if (!isConfirmed) await downloadAll(site);
    }
    // A document that stayed open would save itself again.
    otherTabs.postMessage("close");
    await closeAll();
    await folder.lock.hold(async () => {
      await drive.clearStorage();
      for (const key of Object.keys(localStorage)) if (`${key} `.startsWith(`${folder.name} `)) localStorage.removeItem(key);
    });
    otherTabs.postMessage("reload");
    reload();
  }

  const closeAll = () => Promise.all(saving.widgets().map(({ context }) => saving.close(context.path)));

  function reload() {
    folder.known.clear();
    location.replace(site.root);
  }

  otherTabs.onmessage = ({ data }) => (data === "close" ? closeAll() : reload());
  app.commands.addCommand(COMMAND, { label: `${say("site.erase")}…`, execute });
  mainMenu.helpMenu.addGroup([{ command: COMMAND }], 100);
}
