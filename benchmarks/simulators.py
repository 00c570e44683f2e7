"""Time the simulators in real JupyterLab, from an action to the frame that shows its result.

    python -m benchmarks.simulators

A drag is timed with the real pointer, from each move to the end of the page's work on its frame.
If ipycanvas or ipympl is installed, the same change of k is also timed on a map drawn with that library.
"""

import math
import shutil
import statistics
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from autograder.course import Course
from tests.browser.lab import Lab, student_server

ROOT = Path(__file__).parents[1]
TARGET_MS = 100
FRAME_MS = 1000 / 60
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
from autograder.course import Course
globals().update(Course(Path({root!r})).assignment({stage!r}).namespace())
"""

# Runs `act(cell, round)`, waits for `look(cell)` to change and for any reply, then for that frame.
STOPWATCH = """async (cell, [rounds, actSource, lookSource]) => {
  const [act, look] = [eval(actSource), eval(lookSource)];
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const times = [];
  for (let round = 0; round <= rounds; round++) {
    await new Promise((done) => setTimeout(done, 250));
    const [before, start] = [look(cell), performance.now()];
    act(cell, round);
    while (cell.querySelector("[aria-busy=true]") || look(cell) === before) {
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
COURSE_PANEL = "(cell) => cell.querySelector('.vs-columns').innerHTML"
TICK = '[data-panel="student"] .vs-right'
SLIDES = """(cell, round) => {
  const slider = cell.querySelector('[type=range][aria-label$="LABEL"]');
  const [min, max, step] = [slider.min, slider.max, slider.step].map(Number);
  const stops = Math.min(15, (max - min) / step + 1);
  slider.value = min + step * ((round * (stops % 7 ? 7 : 5) + 1) % stops);
  slider.dispatchEvent(new Event("input"));
}"""
NEXT_K, NEXT_LIGHT = SLIDES.replace("LABEL", "k"), SLIDES.replace("LABEL", "Lumière")
NEXT_WINDOW = "(cell, round) => cell.querySelectorAll('.vs-button')[round % 4].click()"
# A move's cost is its handler, plus the style, layout and paint of its frame: the wait between is left out.
DRAG_WATCH = """(cell) => {
  window.dragTimes = [];
  let start, changes;
  const watcher = new MutationObserver(() => (changes = true));
  watcher.observe(cell.querySelector(".vs"), { subtree: true, childList: true, attributes: true });
  cell.addEventListener("pointermove", () => ([start, changes] = [performance.now(), false]), true);
  cell.addEventListener("pointermove", ({ buttons }) => {
    if (!buttons || !changes) return;
    const handled = performance.now() - start;
    requestAnimationFrame(() => {
      const [drawing, { port1, port2 }] = [performance.now(), new MessageChannel()];
      port1.onmessage = () => dragTimes.push(handled + performance.now() - drawing);
      port2.postMessage(null);
    });
  });
}"""


def clicks(selector: str) -> str:
    return f"(cell, round) => cell.querySelectorAll('{selector}')[[2, 0][round % 2]].click()"


def nudges(point: str) -> str:
    """Round a square, so that the point stays on the map and never comes back to a cached place."""
    key = "'Arrow' + ['Left', 'Up', 'Right', 'Down'][Math.floor(round / 6) % 4]"
    event = f"new KeyboardEvent('keydown', {{key: {key}}})"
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
    ("06_choisir_k", "choisir_k", "standardiser, matrice_distances, validation_croisee", NEXT_K),
    ("07_textures", "lbp", "code_lbp", NEXT_WINDOW),
    # These two ask the kernel nothing at a change: the mosaic tries the student's function once.
    ("07_textures", "lumiere", "", NEXT_LIGHT),
    ("07_textures", "mosaique", "", NEXT_LIGHT),
]
# The point that costs most to drag: an example repaints the regions.
DRAGGED = {"distances": "b", "voisins": "new", "banquise": "6", "prediction": "new", "pipeline": "A1"}
IMPORTS = """
from voisins.simulateurs import *
from voisins.simulateurs.choisir_k import simulateur_choisir_k
from voisins.simulateurs.textures import simulateur_lbp, simulateur_lumiere, simulateur_mosaique
"""


def measure(page: Page, title: str, act: str, look: str, ready: str) -> float:
    cell = page.locator(".jp-CodeCell").last
    cell.locator(ready).first.wait_for()
    page.wait_for_timeout(1500)
    return report(title, cell.evaluate(STOPWATCH, [ROUNDS, act, look]))


def measure_drag(page: Page, title: str, point: str) -> float:
    cell = page.locator(".jp-CodeCell").last
    cell.evaluate(DRAG_WATCH)
    cell.locator(f'[data-point="{point}"] > circle').hover()
    ground = cell.locator(".vs-ground").first.bounding_box()
    assert ground is not None
    page.mouse.down()
    for step in range(2 * ROUNDS):
        across, down = 0.4 + 0.3 * math.cos(step / 4), 0.6 + 0.3 * math.sin(step / 4)
        page.mouse.move(ground["x"] + across * ground["width"], ground["y"] + down * ground["height"])
        page.wait_for_timeout(30)
    page.mouse.up()
    return report(title, page.evaluate("dragTimes"))


def report(title: str, times: list[float]) -> float:
    median = statistics.median(times)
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


def time_simulators(lab: Lab) -> tuple[list[float], list[float]]:
    """The medians of the actions, and those of the drags."""
    medians, drags = [], []
    for stage, name, arguments, act in SIMULATORS:
        page = lab.notebook(f"{IMPORTS}simulateur_{name}()")
        medians.append(measure(page, name, act, COURSE_PANEL, ".vs"))
        if name in DRAGGED:
            drags.append(measure_drag(page, f"{name}, redraw while dragging", DRAGGED[name]))
        if not arguments:
            continue
        master = Course(ROOT).assignment(stage)
        if name == "pipeline":
            (lab.folder / "EP07_06.py").write_text(master.solution("EP07_06"), encoding="utf-8")
            code = "programme = 'EP07_06.py'"
        else:
            code = SOLVED.format(root=str(ROOT), stage=stage)
        keywords = ", ".join(f"{argument}={argument}" for argument in arguments.split(", "))
        page = lab.notebook(code, f"{IMPORTS}simulateur_{name}({keywords})")
        medians.append(measure(page, f"{name}, verdict on the student's code", act, COURSE_PANEL, TICK))
    return medians, drags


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
        slowest, slowest_drag = map(max, time_simulators(lab))
    print(f"Slowest median: {slowest:.0f} ms (target: under {TARGET_MS} ms)")
    print(f"Slowest drag: {slowest_drag:.0f} ms (target: near one frame, {FRAME_MS:.0f} ms; two is a miss)")
    return int(slowest >= TARGET_MS or slowest_drag >= 2 * FRAME_MS)


if __name__ == "__main__":
    sys.exit(main())
