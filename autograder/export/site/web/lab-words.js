// Our wording for the texts of JupyterLab that its language packs lack or get wrong, or that name a file.

const SENTENCES = {
  Cells: "site.lab-cells",
  "Cell toolbar": "site.lab-cell-toolbar",
  "Copy this cell": "site.lab-copy-cell",
  "Delete the cell": "site.lab-delete-cell",
  "main area content": "site.lab-content",
  "main area toolbar": "site.lab-toolbar",
  "Do you want to restart the kernel of %1? All variables will be lost.": "site.lab-restart-question",
  "Restart Kernel?": "site.lab-restart-title",
};

/** `Gettext` is JupyterLab's class, in which every translation ends up in one method. Call this before the app starts. */
export function rewordJupyterLab(Gettext, say) {
  const translate = Gettext.prototype.dcnpgettext;
  Gettext.prototype.dcnpgettext = function (domain, context, english, plural, count, ...values) {
    const isOurs = Object.hasOwn(SENTENCES, english) && !(plural && count > 1);
    return isOurs ? say(SENTENCES[english]) : translate.call(this, domain, context, english, plural, count, ...values);
  };
}
