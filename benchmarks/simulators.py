"""Time the simulators in real JupyterLab, from an action to the frame that shows its result.

    python -m benchmarks.simulators

If ipycanvas or ipympl is installed, the same change of k is also timed on a map drawn with that library.
"""

import shutil
import statistics
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from autograder.course.assignment import Assignment
from tests.browser.lab import Lab, student_server

ROOT = Path(__file__).parents[1]
TARGET_MS = 150
ROUNDS = 20

# The stage 5 map alone, with its regions computed by NumPy on 200 × 200 points.
RIVAL_SCENE = """
import ipywidgets, numpy as np
points = np.array([[70, 70], [25, 85], [85, 50], [60, 15], [30, 30], [15, 55]])
labels = np.array([0, 0, 1, 1, 2, 2])
colours = np.array([[99, 102, 232], [230, 159, 0], [0, 158, 115]], dtype=np.uint8)
grid = np.dstack(np.meshgrid(np.linspace(0, 100, 200), np.linspace(0, 100, 200)))
def regions(k):
    nearest = ((grid[:, :, None] - points) ** 2).sum(-1).argsort(kind="stable")[..., :k]
    return colours[(labels[nearest][..., None] == np.arange(3)).sum(2).argmax(-1)]
k = ipywidgets.ToggleButtons(options=[1, 3, 5])
"""
RIVALS = {
    "ipycanvas": """
from ipycanvas import Canvas, hold_canvas
canvas = Canvas(width=200, height=200, layout={"width": "420px"})
def draw(_=None):
    with hold_canvas():
        canvas.put_image_data(regions(k.value))
        canvas.fill_circles(2 * points[:, 0], 2 * points[:, 1], 4)
draw(); k.observe(draw, "value"); ipywidgets.VBox([k, canvas])
""",
    "ipympl": """
import matplotlib; matplotlib.use("module://ipympl.backend_nbagg")
import matplotlib.pyplot as plt
with plt.ioff(): figure, axes = plt.subplots(figsize=(4.8, 4.8))
image = axes.imshow(regions(1), extent=(0, 100, 100, 0)); axes.scatter(*points.T)
def draw(_): image.set_data(regions(k.value)); figure.canvas.draw_idle()
k.observe(draw, "value"); ipywidgets.VBox([k, figure.canvas])
""",
}

SOLVED = """
from pathlib import Path
from autograder.course.assignment import Assignment
globals().update(Assignment(Path({root!r}), {stage!r}).namespace())
"""

# Runs `act(cell, round)`, waits until `look(cell)` has changed, then waits for that frame to be drawn.
STOPWATCH = """async (cell, [rounds, actSource, lookSource]) => {
  const [act, look] = [eval(actSource), eval(lookSource)];
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const times = [];
  for (let round = 0; round <= rounds; round++) {
    await new Promise((done) => setTimeout(done, 250));
    const [before, start] = [look(cell), performance.now()];
    act(cell, round);
    while (look(cell) === before) {
      if (performance.now() - start > 20000) throw new Error("nothing changed");
      await new Promise((done) => setTimeout(done, 2));
    }
    await frame();
    times.push(performance.now() - start);
  }
  return times.slice(1);
}"""
PIXELS = """(cell) => {
  const canvas = cell.querySelector("canvas");
  return canvas.getContext("2d").getImageData(0, canvas.height / 2, canvas.width, 1).data.join();
}"""
# Each redraw puts new elements in a panel, even when their text is the same.
COURSE_PANEL = '(cell) => cell.querySelector(".vs-body").firstChild'
STUDENT_PANEL = """(cell) => cell.querySelector('[data-panel="student"] .vs-body').firstChild"""
NEXT_K = """(cell, round) => {
  const slider = cell.querySelector("[type=range]");
  slider.value = round % 2 ? round % 14 + 2 : 15 - round % 14;
  slider.dispatchEvent(new Event("input"));
}"""


def clicks(selector: str) -> str:
    return f"(cell, round) => cell.querySelectorAll('{selector}')[[2, 0][round % 2]].click()"


def nudges(point: str) -> str:
    event = "new KeyboardEvent('keydown', {key: round % 8 < 4 ? 'ArrowLeft' : 'ArrowUp'})"
    return f"""(cell, round) => cell.querySelector('[data-point="{point}"]').dispatchEvent({event})"""


PIPELINE_K = clicks('[aria-label="Nombre de voisins k"] input')
# The stage whose solutions are passed in, the simulator, its arguments, and its costliest action.
SIMULATORS = [
    ("01_distances", "distances", "distance_euclidienne, distance_manhattan", nudges("b")),
    ("02_voisins", "voisins", "table_distance, kpp_voisins", nudges("new")),
    ("03_vote", "banquise", "vote", nudges("6")),
    ("03_vote", "prediction", "prediction_kpp", NEXT_K),
    ("04_confusion", "confusion", "matrice_confusion, exactitude, rappels", NEXT_K),
    ("05_pipeline", "pipeline", "programme", nudges("A1")),
]


def measure(page: Page, title: str, act: str, look: str, ready: str) -> float:
    cell = page.locator(".jp-CodeCell").last
    cell.locator(ready).first.wait_for()
    page.wait_for_timeout(1500)
    times = cell.evaluate(STOPWATCH, [ROUNDS, act, look])
    median: float = statistics.median(times)
    print(f"{title:44} {median:6.0f} {max(times):6.0f}", flush=True)
    return median


def compare_libraries(lab: Lab) -> None:
    page = lab.notebook("from voisins.simulateurs import *\nsimulateur_pipeline()")
    ours = measure(page, "change of k, anywidget (whole simulator)", PIPELINE_K, PIXELS, "canvas")
    for library in filter(find_spec, RIVALS):
        page = lab.notebook(RIVAL_SCENE + RIVALS[library])
        act = clicks(".widget-toggle-button")
        theirs = measure(page, f"change of k, {library} (map alone)", act, PIXELS, "canvas")
        print(f"  {theirs / ours:.1f} times anywidget")


def time_simulators(lab: Lab) -> list[float]:
    medians = []
    for stage, name, arguments, act in SIMULATORS:
        page = lab.notebook(f"from voisins.simulateurs import *\nsimulateur_{name}()")
        medians.append(measure(page, name, act, COURSE_PANEL, ".vs"))
        master = Assignment(ROOT, stage)
        if name == "pipeline":
            (lab.folder / "EP07_06.py").write_text(master.solution("EP07_06"), encoding="utf-8")
            code = "programme = 'EP07_06.py'"
        else:
            code = SOLVED.format(root=str(ROOT), stage=stage)
        keywords = ", ".join(f"{argument}={argument}" for argument in arguments.split(", "))
        page = lab.notebook(code, f"from voisins.simulateurs import *\nsimulateur_{name}({keywords})")
        medians.append(measure(page, f"{name}, verdict on the student's code", act, STUDENT_PANEL, ".vs"))
    return medians


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as home,
        student_server(Path(home)) as address,
        sync_playwright() as tool,
    ):
        browser = tool.chromium.launch(executable_path=shutil.which("chromium"))
        lab = Lab(browser.new_page(viewport={"width": 1400, "height": 1400}), Path(home, "travail"), address)
        print(f"{f'Milliseconds, over {ROUNDS} actions':44} median  worst")
        compare_libraries(lab)
        slowest = max(time_simulators(lab))
    print(f"Slowest median: {slowest:.0f} ms (target: under {TARGET_MS} ms)")
    return int(slowest >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
