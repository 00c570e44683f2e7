// Makes JupyterLab's own commands as safe as the bar's: they neither write over work nor download a stale file.

const READS_THE_STORED_FILE = /download|export|duplicate|filebrowser:(copy|paste)/;

export function guardJupyterLab({ app, folder, saving, work }) {
  const { commands, serviceManager } = app;
  const { contents } = serviceManager;
  const [rename, remove, restoreCheckpoint] = [contents.rename, contents.delete, contents.restoreCheckpoint].map((method) => method.bind(contents));
  const execute = commands.execute.bind(commands);

  async function replace(path, write) {
    await saving.saveAll();
    return folder.lock.hold(async () => {
      await work.makeRoom(path);
      const result = await write();
      await folder.read(path);
      folder.noteByHand(path);
      return result;
    });
  }

  // An upload, or "Save As". A large upload comes in numbered chunks, and only the first one replaces a file.
  contents.save = async (path, model = {}) => {
    const write = () => folder.save(path, model);
    if (!model.chunk || model.chunk === 1) return replace(path, write);
    return write().finally(() => folder.files().then(() => folder.noteByHand(path)));
  };
  // JupyterLite renames onto an existing file without asking.
  contents.rename = (path, newPath) => (path === newPath ? rename(path, newPath) : replace(newPath, () => rename(path, newPath)));
  // The first checkpoint of a notebook is its blank statement.
  contents.restoreCheckpoint = (path, id) => replace(path, () => restoreCheckpoint(path, id)).then(() => folder.announce(path));

  // "Save As" deletes the file whose name it is given, and then saves.
  let isSavingAs = false;
  contents.delete = (path) => (isSavingAs ? replace(path, () => remove(path)) : remove(path));

  commands.execute = (id, options) => {
    if (id === "docmanager:save-as") {
      isSavingAs = true;
      return execute(id, options).finally(() => (isSavingAs = false));
    }
    return READS_THE_STORED_FILE.test(id) ? saving.latestFiles().then(() => execute(id, options)) : execute(id, options);
  };
}
