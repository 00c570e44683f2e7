// Turns JupyterLite into the course: puts together its files, their saving, its kernel, the home page and the bar.
import { Bar } from "./bar.js";
import { nameCells } from "./cell-names.js";
import { Editions } from "./editions.js";
import { loadStyle } from "./elements.js";
import { addEraseCommand, followErasing } from "./erase.js";
import { guideToFoldedCells } from "./folded-cells.js";
import { Folder } from "./folder.js";
import { guardJupyterLab } from "./guards.js";
import { Home } from "./home.js";
import { kernelClass } from "./kernel.js";
import { manageKernels } from "./kernels.js";
import { rewordJupyterLab, rewordKeys } from "./lab-words.js";
import { guardLeaving } from "./leaving.js";
import { Saving } from "./saving.js";
import { Shell } from "./shell.js";
import { readExcelTables } from "./tables.js";
import { titleOf } from "./titles.js";
import { guideTyping } from "./typing.js";
import { Work } from "./work.js";

/**
 * The course's manifest. On a class link it must be that of the student whose storage JupyterLite was given a moment
 * ago. If it is not, or the server has refused it, the page goes no further.
 */
async function courseIn(response, root) {
  const { studentKey } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
  const course = await response.json();
  if (course.link?.key === studentKey) return course;
  if (response.ok || response.status === 401) location.replace(root);
  else document.body.replaceChildren(course.sentence);
  return new Promise(() => {});
}

/** The JupyterLab plug-in. `shared` gives one of JupyterLab's own modules by its name. */
export async function plugin(shared) {
  const root = new URL("../../", import.meta.url);
  // JupyterLite soon takes this out of the address.
  const linkedPath = new URLSearchParams(location.search).get("path");
  const [response, lite, { PyodideKernel }, { IDocumentManager }, apputils, { Widget }, { IMainMenu }, { IDefaultDrive }, translation, ui] =
    await Promise.all([
      // The browser checks with the server each time, so a site that was published again is seen at once.
      fetch(new URL("course.json", root), { cache: "no-cache" }),
      ...["@jupyterlite/services", "@jupyterlite/pyodide-kernel", "@jupyterlab/docmanager", "@jupyterlab/apputils"].map(shared),
      ...["@lumino/widgets", "@jupyterlab/mainmenu", "@jupyterlab/services", "@jupyterlab/translation", "@jupyterlab/ui-components"].map(shared),
      loadStyle(new URL("./site.css", import.meta.url)),
    ]);
  const { Dialog, Notification, showDialog } = apputils;
  const course = await courseIn(response, root);
  const say = (id, values = {}) => course.sentences[id].replace(/\{(\w+)\}/g, (_, name) => values[name]);
  const { Link } = course.link ? await import("./link.js") : {};
  rewordJupyterLab(translation, say);
  rewordKeys((await shared("@lumino/commands")).CommandRegistry, say);

  /** The object through which the site's parts reach each other. `link` is null on a static site. */
  function assemble(app, documentManager, drive) {
    const folder = new Folder(app.serviceManager.contents, root, say, course.link);
    const editions = new Editions(folder, course, root);
    const saving = new Saving(app, documentManager, folder);
    const site = { app, course, root, say, drive, Dialog, showDialog, folder, editions, saving, link: null };
    site.work = new Work(folder, editions, course);
    site.titleOf = (path) => titleOf(site, path);
    site.otherTabsOnErase = followErasing(site);
    site.shell = new Shell(site, ui.TabBarSvg.defaultRenderer);
    site.bar = new Bar(site);
    site.home = new Home(site, Widget);
    if (Link) site.link = new Link(site);
    return site;
  }

  async function activate(app, specs, client, documentManager, mainMenu, drive) {
    const site = assemble(app, documentManager, drive);
    const { bar, editions, folder, link, saving, shell } = site;
    const barWidget = Object.assign(new Widget({ node: bar.node }), { id: "site-bar" });
    app.shell.add(barWidget, "header");
    const Kernel = kernelClass(PyodideKernel, { ...site, report: (text) => bar.tell(text) });
    manageKernels(site, { Kernel, specs, client, Notification });
    guardJupyterLab(site);
    guideTyping(site);
    guideToFoldedCells(site);
    nameCells(site);
    readExcelTables(site);
    if (!link) addEraseCommand(site, mainMenu);
    folder.listeners.push(() => app.commands.execute("filebrowser:refresh"));

    // Drafts go first, so that a file in which something was just typed is not replaced as untouched.
    await saving.saveAll();
    await link?.catchUp();
    await editions.lay().catch((error) => bar.tell(say("site.not-loaded", { cause: error.message })));
    saving.drafts.isCourseLaid = true;
    await saving.saveAll();
    // JupyterLab opens its tabs again only now, so they show the files as they stand.
    app.restored.then(() => {
      shell.start(linkedPath);
      app.commands.execute("filebrowser:refresh");
      bar.follow(barWidget);
      if (link) link.start();
      else guardLeaving(site);
    });
  }

  const requires = [lite.IKernelSpecs, lite.IKernelClient, IDocumentManager, IMainMenu, IDefaultDrive];
  return { id: "autograder:site", autoStart: true, requires, activate };
}
