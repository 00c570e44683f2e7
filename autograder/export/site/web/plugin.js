// Turns JupyterLite into the course: its files, its kernel, and the bar that keeps work safe.
import { Bar } from "./bar.js";
import { Folder } from "./folder.js";
import { kernelClass } from "./kernel.js";

// The contents page is mostly read, so its Python starts later than that of a notebook opened from it.
const CONTENTS_START_MS = 5000;

export async function plugin(shared) {
  const root = new URL("../../", import.meta.url);
  const isLinkToAFile = new URLSearchParams(location.search).has("path");
  const [response, services, { PyodideKernel }, { IDocumentManager }, { Notification }, { Widget }] = await Promise.all([
    // Whatever the server lets browsers keep, a site that was published again is seen at once.
    fetch(new URL("course.json", root), { cache: "no-cache" }),
    ...["@jupyterlite/services", "@jupyterlite/pyodide-kernel", "@jupyterlab/docmanager"].map(shared),
    ...["@jupyterlab/apputils", "@lumino/widgets"].map(shared),
  ]);
  const course = await response.json();
  const say = (id, values = {}) => course.sentences[id].replace(/\{(\w+)\}/g, (_, name) => values[name]);

  async function activate(app, specs, client, documents) {
    const folder = new Folder(app, documents, course, root);
    const bar = new Bar(app, folder, say);
    const site = { app, course, root, folder, say, report: (text) => bar.tell(text) };
    const Kernel = kernelClass(PyodideKernel, site);
    const kernels = new Map();
    specs.register({
      spec: { name: "python3", display_name: "Python 3", language: "python", argv: [], resources: {} },
      create: async (options) => {
        const kernel = new Kernel(options);
        kernels.set(options.id, kernel);
        kernel.disposed.connect(() => kernels.get(options.id) === kernel && kernels.delete(options.id));
        return kernel;
      },
    });

    // JupyterLite's own only drops the cells that wait. Here they are dropped as after any other error.
    client.interrupt = async (id) => {
      if (await kernels.get(id)?.interrupt()) return;
      await sessionOf(id)?.restartKernel();
      Notification.warning(say("site.restarted"), { autoClose: 15000 });
    };
    const sessionOf = (id) => folder.open().map(({ context }) => context.sessionContext).find(({ session }) => session?.kernel?.id === id);

    // Each Python takes seconds and memory: start that of the notebook in front, and none for the other tabs.
    setInterval(() => {
      const context = app.shell.currentWidget?.context;
      if (context?.path === course.contents && performance.now() < shownAt + CONTENTS_START_MS) return;
      kernels.get(context?.sessionContext.session?.kernel?.id)?.start();
    }, 100);
    let shownAt = Infinity;

    for (const factory of ["Notebook", "Editor"]) app.docRegistry.addWidgetExtension(factory, { createNew: saveInTurn });
    app.shell.add(Object.assign(new Widget({ node: bar.node }), { id: "site-bar" }), "header");
    // Tabs are restored after this, so none is open on a file that is replaced.
    await folder.lay().catch((error) => bar.tell(say("site.not-loaded", { cause: error.message })));
    app.restored.then(() => {
      shownAt = performance.now();
      if (!isLinkToAFile && folder.open().length === 0) folder.show(course.contents);
      app.commands.execute("filebrowser:refresh");
      bar.follow();
    });
  }

  const requires = [services.IKernelSpecs, services.IKernelClient, IDocumentManager];
  return { id: "autograder:site", autoStart: true, requires, activate };
}

/** Files are saved often here. When two saves overlap, JupyterLab takes the first for someone else's, and asks. */
function saveInTurn(_widget, context) {
  const { save } = Object.getPrototypeOf(context);
  let last = Promise.resolve();
  context.save = () => (last = last.catch(() => {}).then(() => context.isDisposed || save.call(context)));
}
