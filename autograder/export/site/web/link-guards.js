// Stops those of JupyterLab's commands that would harm a student on the class link, and says why.

const RESTARTS = /^(notebook|kernelmenu|runmenu):(restart|shutdown)/;
const RESTARTS_AND_RUNS = /restart-(run-all|and-run-all)$/;

export function guardCommands({ app, bar, editions, link, say }) {
  const { commands, serviceManager } = app;
  const execute = commands.execute.bind(commands);
  commands.execute = async (id, options) => {
    // A lesson links to its assignment, which may be closed.
    if (id === "rendermime:handle-local-link" && link.state.withheld.includes(options?.path)) return bar.tell(say("site.link.not-open"));
    if (!(link.trouble && RESTARTS.test(id))) return execute(id, options);
    // A new Python would have to come from the server. The one that runs is all that the student has.
    return RESTARTS_AND_RUNS.test(id) ? execute("notebook:run-all-cells") : bar.tell(say("site.link.no-restart"));
  };

  // An assignment is collected by its name, so a student who renamed it would go on in a file that nobody marks.
  const rename = serviceManager.contents.rename;
  serviceManager.contents.rename = async (path, newPath) => {
    if (path !== newPath && editions.has(path)) throw new Error(say("site.link.no-renaming"));
    return rename(path, newPath);
  };
}
