"""Our extension for an installed JupyterLab, which makes what is typed on a written answer land in it.

It is the site's extension, with the `plugin.js` of this folder in place of the site's. Students use it, so it
needs the standard library alone.
"""

import shutil
from pathlib import Path

SITE_EXTENSION = Path(__file__).parents[1] / "export" / "site" / "web"
PLUGIN = Path(__file__).with_name("plugin.js")


def write_lab_extension(data_folder: Path) -> None:
    """Write the extension in `data_folder`. JupyterLab loads it if `JUPYTER_PATH` names that folder."""
    # JupyterLab fetches an extension's scripts from the folder that has the name given in its package.json.
    extension = data_folder / "labextensions" / "autograder"
    extension.mkdir(parents=True, exist_ok=True)
    # The browser fetches only the scripts that the plug-in imports, directly or not.
    for file in [SITE_EXTENSION / "package.json", *SITE_EXTENSION.glob("*.js")]:
        shutil.copyfile(file, extension / file.name)
    shutil.copyfile(PLUGIN, extension / "plugin.js")
