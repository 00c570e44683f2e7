// Our wording for the texts of JupyterLab that its language packs lack or get wrong, or that name a file.

const SENTENCES = {
  "About %1": "site.lab-about",
  "Cell %1/%2": "site.lab-cell-number",
  "Cell toolbar": "site.lab-cell-toolbar",
  Cells: "site.lab-cells",
  "Click to open kernel logs": "site.lab-kernel-logs",
  "Copy Selected Text": "site.lab-copy-text",
  "Copy Shareable Link": "site.lab-copy-link",
  "Copy this cell": "site.lab-copy-cell",
  "Delete the cell": "site.lab-delete-cell",
  "Do you want to restart the kernel of %1? All variables will be lost.": "site.lab-restart-question",
  Download: "site.lab-download",
  "Go to cell…": "site.lab-go-to-cell",
  Licenses: "site.lab-licenses",
  "main area content": "site.lab-content",
  "main area toolbar": "site.lab-toolbar",
  "Markdown Cell Content": "site.lab-text-cell",
  "More commands": "site.lab-more",
  "Open With": "site.lab-open-with",
  "Raw Cell Content": "site.lab-text-cell",
  "Restart Kernel?": "site.lab-restart-title",
};
const KEYS = { Shift: "site.key-shift", Enter: "site.key-enter", Up: "site.key-up", Down: "site.key-down" };

/** `Gettext` and `nullTranslator` are JupyterLab's. Call this before the app starts. */
export function rewordJupyterLab({ Gettext, nullTranslator }, say) {
  const ours = (english, [first, second]) => (Object.hasOwn(SENTENCES, english) ? say(SENTENCES[english], { first, second }) : null);

  // Every translation ends up in this one method.
  const { dcnpgettext } = Gettext.prototype;
  Gettext.prototype.dcnpgettext = function (domain, context, english, plural, count, ...values) {
    const isPlural = plural && count > 1;
    return (!isPlural && ours(english, values)) || dcnpgettext.call(this, domain, context, english, plural, count, ...values);
  };

  // Some of JupyterLab's widgets are given no translator, and fall back on this one, which leaves them in English.
  const untranslated = nullTranslator.load("jupyterlab");
  const { gettext } = untranslated;
  untranslated.gettext = (english, ...values) => ours(english, values) ?? gettext.call(untranslated, english, ...values);
}

/** Name the keys of a shortcut as on the student's keyboard. `CommandRegistry` is Lumino's. */
export function rewordKeys(CommandRegistry, say) {
  const { formatKeystroke } = CommandRegistry;
  const renamed = (key) => (Object.hasOwn(KEYS, key) ? say(KEYS[key]) : key);
  CommandRegistry.formatKeystroke = (keystroke) => formatKeystroke(keystroke).replace(/\w+/g, renamed);
}
