// Shows a CSV file from a French or Brazilian Excel as it is: in Windows-1252, with semicolons. Its bytes do not change.
import { bytesOf, cellsOf, modelOf } from "./files.js";

export function readExcelTables({ app }) {
  const { contents } = app.serviceManager;
  const get = contents.get.bind(contents);

  // JupyterLite would decode any file as UTF-8.
  contents.get = async (path, options) => {
    if (!options?.content || options.format !== "text") return get(path, options);
    const stored = await get(path, { ...options, format: undefined });
    const isOtherEncoding = stored.format === "base64" && modelOf("", bytesOf(stored)).format === "base64";
    return isOtherEncoding ? { ...stored, format: "text", content: cellsOf(stored)[0].source } : get(path, options);
  };

  app.docRegistry.addWidgetExtension("CSVTable", { createNew: (widget, context) => void chooseDelimiter(widget, context) });
}

async function chooseDelimiter(widget, context) {
  await widget.revealed;
  const [heading] = context.model.toString().split("\n", 1);
  if (heading.split(";").length <= heading.split(",").length) return;
  widget.content.delimiter = ";";
  const choice = widget.toolbar.node.querySelector("select");
  if (choice) choice.value = ";";
}
