// Registers the site's kernel with JupyterLite, and decides when each notebook's Python starts and stops.

const LOOK_MS = 100;

export function manageKernels({ app, saving, say }, { Kernel, specs, client, Notification }) {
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
  setInterval(() => {
    const context = app.shell.currentWidget?.context;
    kernels.get(context?.sessionContext.session?.kernel?.id)?.start();
  }, LOOK_MS);
}
