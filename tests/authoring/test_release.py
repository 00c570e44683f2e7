import os
import shutil
import subprocess
import sys

import nbformat


def test_a_master_that_was_run_releases_the_committed_bytes_and_no_solution(root, tmp_path, master):
    for folder in ("source", "release"):
        shutil.copytree(root / folder / "05_pipeline", tmp_path / folder / "05_pipeline")
    shutil.copytree(root / "exercises", tmp_path / "exercises")
    shutil.copy(root / "nbgrader_config.py", tmp_path)
    beside = tmp_path / "source/05_pipeline"
    (beside / "EP07_06.py").write_text(master("05_pipeline").solution("EP07_06"))
    (beside / "ancien_nom.py").write_text("### BEGIN SOLUTION\nprint(1)\n### END SOLUTION")
    notebook = nbformat.read(beside / "05_pipeline.ipynb", 4)
    notebook.metadata.widgets = {"state": "the solved simulator"}
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="Tout est prêt.")]
    nbformat.write(notebook, beside / "05_pipeline.ipynb")
    released = tmp_path / "release/05_pipeline/05_pipeline.ipynb"
    released.write_text("out of date")

    command = [sys.executable, "-m", "nbgrader", "generate_assignment", "05_pipeline"]
    subprocess.run(
        command, cwd=tmp_path, check=True, capture_output=True, env={**os.environ, "HOME": str(tmp_path)}
    )

    assert list(released.parent.iterdir()) == [released]
    assert released.read_bytes() == (root / "release/05_pipeline/05_pipeline.ipynb").read_bytes()
