// The plug-in of an installed JupyterLab. `write_lab_extension` puts it among the site's scripts, where `entry.js` starts it.
import { guideTyping } from "./typing.js";

export function plugin() {
  // All of JupyterLab is on show, as on the site after a click on its Files button. So letters stay commands, except on an answer.
  const shell = { showsFiles: true };
  return { id: "autograder:typing", autoStart: true, activate: (app) => guideTyping({ app, shell }) };
}
