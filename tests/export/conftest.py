import io
import re
import zipfile
from base64 import b64decode

import pytest

from autograder.cli import main


@pytest.fixture(scope="session")
def export(root, tmp_path_factory):
    """Runs `autograder export` in the checkout, once for each set of arguments, and gives its folder."""
    folders = {}

    def export(*arguments):
        if arguments not in folders:
            folders[arguments] = tmp_path_factory.mktemp("export")
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(root)
                assert main(["export", *arguments, "--out", str(folders[arguments])]) == 0
        return folders[arguments]

    return export


@pytest.fixture(scope="session")
def unpacked():
    """The text of every file of an export, those inside its archive included."""

    def unpacked(folder):
        texts = {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir()}
        (packed,) = re.findall(r"(?m)^UEsD[\w+/=\n]+?(?=ARCHIVE$|\"\"\")", "\n".join(texts.values()))
        with zipfile.ZipFile(io.BytesIO(b64decode(packed))) as archive:
            return texts | {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}

    return unpacked
