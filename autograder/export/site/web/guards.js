// Makes JupyterLab's own commands as safe as the bar's: they neither write over work nor download a stale file.
import { bytesOf, modelOf } from "./files.js";

const READS_THE_STORED_FILE = /^(docmanager|filebrowser):(download|duplicate|paste)$|^notebook:export/;

export function guardJupyterLab({ app, folder, saving, work }) {
  const { commands, serviceManager } = app;
  const { contents } = serviceManager;
  const [rename, restoreCheckpoint] = [contents.rename, contents.restoreCheckpoint].map((method) => method.bind(contents));
  const execute = commands.execute.bind(commands);

  async function replace(path, write, replacement) {
    await saving.saveAll();
    return folder.lock.hold(async () => {
      await work.makeRoom(path, replacement);
      const result = await write();
      await folder.read(path);
      folder.noteByHand(path);
      return result;
    });
  }

  // An upload, or "Save As". A large upload comes in numbered chunks, and only the first one replaces a file.
  contents.save = async (path, model = {}) => {
    const write = () => folder.save(path, model);
    if (!model.chunk) return replace(path, write, model.content && modelOf(path, bytesOf(model)));
    if (model.chunk === 1) return replace(path, write);
    return write().finally(() => folder.files().then(() => folder.noteByHand(path)));
  };
  // JupyterLite renames onto an existing file without asking.
  contents.rename = (path, newPath) => (path === newPath ? rename(path, newPath) : replace(newPath, () => rename(path, newPath)));
  // The first checkpoint of a notebook is its blank statement.
  contents.restoreCheckpoint = (path, id) => replace(path, () => restoreCheckpoint(path, id)).then(() => folder.announce(path));

  // "Save As" would delete the file whose name it is given. Without that step, `contents.save` sets the file aside.
  for (const factory of ["Notebook", "Editor"]) {
    app.docRegistry.addWidgetExtension(factory, { createNew: (_widget, context) => void (context._maybeOverWrite = async () => {}) });
  }

  commands.execute = (id, options) => {
    return READS_THE_STORED_FILE.test(id) ? saving.latestFiles().then(() => execute(id, options)) : execute(id, options);
  };
}
