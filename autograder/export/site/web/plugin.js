// Turns JupyterLite into the course: puts together its files, their saving, its kernel and the bar.
import { Bar } from "./bar.js";
import { Editions } from "./editions.js";
import { addEraseCommand } from "./erase.js";
import { Folder } from "./folder.js";
import { guardJupyterLab } from "./guards.js";
import { kernelClass } from "./kernel.js";
import { manageKernels } from "./kernels.js";
import { guardLeaving } from "./leaving.js";
import { Saving } from "./saving.js";
import { Work } from "./work.js";

/** The JupyterLab plug-in. `shared` gives one of JupyterLab's own modules by its name. */
export async function plugin(shared) {
  const root = new URL("../../", import.meta.url);
  const isLinkToAFile = new URLSearchParams(location.search).has("path");
  const [response, lite, { PyodideKernel }, { IDocumentManager }, apputils, { Widget }, { IMainMenu }, { IDefaultDrive }] = await Promise.all([
    // The browser checks with the server each time, so a site that was published again is seen at once.
    fetch(new URL("course.json", root), { cache: "no-cache" }),
    ...["@jupyterlite/services", "@jupyterlite/pyodide-kernel", "@jupyterlab/docmanager"].map(shared),
    ...["@jupyterlab/apputils", "@lumino/widgets", "@jupyterlab/mainmenu", "@jupyterlab/services"].map(shared),
  ]);
  const { Dialog, Notification, showDialog } = apputils;
  const course = await response.json();
  const say = (id, values = {}) => course.sentences[id].replace(/\{(\w+)\}/g, (_, name) => values[name]);

  async function activate(app, specs, client, documentManager, mainMenu, drive) {
    const folder = new Folder(app.serviceManager.contents, root, say);
    const editions = new Editions(folder, course, root);
    const saving = new Saving(app, documentManager, folder);
    const site = { app, course, root, say, folder, editions, saving, work: new Work(folder, editions, course) };
    const bar = new Bar(site);
    const barWidget = Object.assign(new Widget({ node: bar.node }), { id: "site-bar" });
    app.shell.add(barWidget, "header");
    const Kernel = kernelClass(PyodideKernel, { ...site, report: (text) => bar.tell(text) });
    manageKernels(site, { Kernel, specs, client, Notification });
    guardJupyterLab(site);
    addEraseCommand(site, { drive, mainMenu, Dialog, showDialog });
    folder.listeners.push(() => app.commands.execute("filebrowser:refresh"));

    // Drafts go first, so that a file in which something was just typed is not replaced as untouched.
    await saving.saveAll();
    await editions.lay().catch((error) => bar.tell(say("site.not-loaded", { cause: error.message })));
    saving.drafts.isCourseLaid = true;
    await saving.saveAll();
    // JupyterLab opens its tabs again only now, so they show the files as they stand.
    app.restored.then(() => {
      if (!isLinkToAFile && saving.widgets().length === 0) saving.open(course.contents);
      app.commands.execute("filebrowser:refresh");
      bar.follow(barWidget);
      guardLeaving(site);
    });
  }

  const requires = [lite.IKernelSpecs, lite.IKernelClient, IDocumentManager, IMainMenu, IDefaultDrive];
  return { id: "autograder:site", autoStart: true, requires, activate };
}
