// Registers the site's kernel with JupyterLite, and decides when each notebook's Python starts and stops.

// The contents page is mostly read, so its Python starts later than that of a notebook opened from it.
const CONTENTS_START_MS = 5000;
const LOOK_MS = 100;

export function manageKernels({ app, course, saving, say }, { Kernel, specs, client, Notification }) {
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

  // JupyterLite's own interrupt only drops the cells that wait. Ours stops the running one, and its error drops them.
  client.interrupt = async (id) => {
    if (await kernels.get(id)?.interrupt()) return;
    const sessions = saving.widgets().map(({ context }) => context.sessionContext);
    await sessions.find(({ session }) => session?.kernel?.id === id)?.restartKernel();
    Notification.warning(say("site.restarted"), { autoClose: 15000 });
  };

  // Each Python takes seconds and memory, so only that of the notebook in front starts ahead of its first cell.
  let shownAt = Infinity;
  app.restored.then(() => (shownAt = performance.now()));
  setInterval(() => {
    const context = app.shell.currentWidget?.context;
    if (context?.path === course.contents && performance.now() < shownAt + CONTENTS_START_MS) return;
    kernels.get(context?.sessionContext.session?.kernel?.id)?.start();
  }, LOOK_MS);
}
