"""The exported site, from a sub-folder of a static server, on plain http, with no other host in reach."""

import json
import os
import re
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from autograder.authoring.exercises import Exercises
from autograder.course import Course
from autograder.course.slots import Role
from autograder.run.runners import HASH_SEED
from tests.browser import where
from tests.browser.site import HOST, Site, export, static_server
from tests.grading.copies import ROOT, grade, new_course
from tests.grading.kernel import started_kernel
from tests.grading.varying_votes import VARYING_VOTES
from tests.mending.weak_answers import MENDED

pytestmark = pytest.mark.xdist_group("site")

COURSE = Course(ROOT)
# Judges each {"name", "file", "code"} of VARIANTS, and prints what a student would be told.
JUDGE = """
import json
from autograder import TestSuite
def judged(variant):
    names = dict(globals())
    if variant["file"]:
        with open(variant["file"], "w", encoding="utf-8") as file:
            file.write(variant["code"])
    else:
        exec(variant["code"], names)
    report = TestSuite(variant["file"] or names[variant["name"]]).evaluate().to_json()
    return [[case["verdict"] for case in report["cases"]], report["diagnosis"], report["share"]]
print(json.dumps({variant["label"]: judged(variant) for variant in VARIANTS}))
"""


def solved(stage):
    slots = COURSE.assignment(stage).having(Role.CODE, Role.PROGRAM)
    headers = {slot: slot.master.source.removesuffix(slot.master.body) for slot in slots}
    return {slot.master.id: headers[slot] + slot.solution for slot in slots}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with static_server(folder) as port:
        yield folder, f"http://{HOST}:{port}"


@pytest.fixture(scope="module")
def voisins(served):
    folder, address = served
    export(ROOT, folder / "nsi" / "voisins")
    return f"{address}/nsi/voisins/"


def test_two_assignments_from_the_link_to_their_marks(voisins, machine, tmp_path):
    site = Site(machine(), voisins)
    page = site.page
    assert site.first_tab == "Accueil"
    assert not page.evaluate("isSecureContext || crossOriginIsolated || 'serviceWorker' in navigator")
    page.get_by_role("link", name="Devoir 3").click()
    site.wait_for("03_vote_devoir.ipynb")
    expect(site.status).to_contain_text("Aucun travail à télécharger")
    for cell, text in solved("03_vote").items():
        site.retype(cell, text)
    expect(site.status).to_contain_text("Pas encore téléchargé\xa0: «\xa0Devoir 3")
    site.retype("reponses_paresseux", "part = 67 %\ncheck_form(globals(), part='0..1')")
    site.run_all()
    expect(site.cell("reponses_paresseux")).to_contain_text("67 % est lu comme 0.67")
    expect(page.locator(".autograder-summary")).to_be_visible()
    expect(page.locator(".autograder-summary")).to_contain_text("13 / 13")
    expect(page.locator(".autograder-summary")).to_contain_text("cliquez sur «\xa0Télécharger ce devoir\xa0»")

    site.open("05_pipeline_devoir.ipynb")
    site.fill(solved("05_pipeline"))
    site.run_all()
    expect(page.locator(".autograder-summary")).to_contain_text("14 / 14")
    simulator = page.locator(".vs-pipeline")
    verdicts = simulator.locator('[data-panel="student"]')
    expect(verdicts).to_contain_text("Votre carte est juste")
    program = COURSE.assignment("05_pipeline").answers["EP07_06"].master.id
    right = site.text(program)
    site.run(program, right.replace("[:k]", "[: k + 0 // (k - 3)]"))
    expect(verdicts).to_contain_text("Votre carte est juste")
    simulator.get_by_role("radiogroup", name="Nombre de voisins k").get_by_label("3").check()
    expect(verdicts).to_contain_text("ZeroDivisionError")
    expect(page.locator(".autograder-stale:visible").first).to_contain_text("EP07_06.py")
    site.run(program, right)
    expect(verdicts).to_contain_text("Votre carte est juste")

    site.reload()
    site.show_files()
    expect(page.get_by_role("menuitem", name="Fichier")).to_be_visible()
    site.open("03_vote_devoir.ipynb")
    expect(site.status).to_contain_text("03_vote_devoir.ipynb, 05_pipeline_devoir.ipynb. ")
    assert site.download(tmp_path / "03_vote" / "Zoé", "#site-hand-in").name == "03_vote_devoir.ipynb"
    expect(site.status).to_contain_text("Pas encore téléchargé\xa0: 05_pipeline_devoir.ipynb. ")
    site.download(tmp_path / "05_pipeline" / "Zoé")
    expect(site.status).to_contain_text("Tout votre travail est téléchargé")
    site.open("00_sommaire.ipynb")
    site.run_all()
    expect(page.locator(".voisins-progression")).to_contain_text("13 / 13")

    course = new_course(tmp_path / "course")
    for stage, points in (("03_vote", 13), ("05_pipeline", 14)):
        graded = grade(course, stage, tmp_path / stage, "--sandbox", "wasm")
        assert graded.returncode == 0, graded.stderr
        [row] = json.loads((course / "results" / stage / "results.json").read_bytes())["students"]
        assert (row["student"], row["status"], row["score"], row["look"]) == ("Zoé", "graded", points, [])


def test_the_points_follow_the_verdict_and_a_click_finds_the_line(voisins, machine):
    site = Site(machine(), f"{voisins}lab/index.html?path=03_vote_devoir.ipynb")
    site.wait_for("03_vote_devoir.ipynb")
    where.check_the_keyboard_asks_where_to_look(site)
    site.open("05_pipeline_devoir.ipynb")
    where.check_the_points_follow_the_verdict(site)


def test_weak_answers_get_the_points_and_lines_of_a_computer(voisins, machine, tmp_path):
    site = Site(machine(), f"{voisins}lab/index.html?path=05_pipeline_devoir.ipynb")
    site.wait_for("05_pipeline_devoir.ipynb")
    site.run("preparation")
    shown = "print(__import__('json').dumps({}.to_json()))"
    with started_kernel(ROOT, tmp_path) as run:
        run("import json\nfrom autograder import TestSuite")
        for answer in MENDED.values():
            evaluation = answer.test.replace("run()", "evaluate()")
            run(answer.cell)
            here = json.loads(eval(run(f"json.dumps({evaluation}.to_json())")))
            site.run("EP07_06", answer.cell)
            there = json.loads(site.run("EP07_06", shown.format(evaluation)).inner_text())
            assert there == here and [fault["line"] for fault in there["faults"]] == answer.lines


def test_a_lesson_and_the_project_move_to_another_machine_whole(voisins, machine, tmp_path):
    site = Site(machine(), f"{voisins}lab/index.html?path=01_distances_cours.ipynb")
    site.show_files()
    exercise = "lire-une-ligne"
    site.type_in(exercise, "  # à moi")
    expect(site.status).to_contain_text("Pas encore téléchargé\xa0: 01_distances_cours.ipynb. ")
    site.open("projet.ipynb")
    site.run("charger")
    # The example that this cell copies to the folder is the course's, not the student's.
    expect(site.page.locator(".jp-DirListing-item", has_text="vins.csv")).to_be_visible()
    expect(site.status).not_to_contain_text("vins.csv")

    rows = [
        f"{number * 3 % 17};{number * 7 % 11};{'été' if number < 40 else 'hiver'}" for number in range(80)
    ]
    table = "\r\n".join(["durée;vent;saison", *rows]).encode("cp1252")
    (tmp_path / "météo (1).csv").write_bytes(table)
    site.take_back(tmp_path / "météo (1).csv")
    expect(site.status).to_contain_text("Repris\xa0: météo.csv.")
    opening = (
        "from voisins.projet import Projet, charger\n"
        "projet = Projet(charger('météo.csv'), 'saison')\n"
        "projet._preparation = lambda settings: []\n"
        "projet.ouvrir_le_test(['durée', 'vent'], {k})"
    )
    expect(site.run("charger", opening.format(k=3))).to_contain_text("Rappel")
    expect(site.status).to_contain_text("projet_test_ouvert.json")
    everything = site.download(tmp_path)
    with zipfile.ZipFile(everything) as archive:
        assert archive.read("météo.csv") == table

    home = Site(machine(), f"{voisins}lab/index.html?path=projet.ipynb")
    home.take_back(everything)
    expect(home.status).to_contain_text("Repris")
    home.wait_for("projet.ipynb")
    expect(home.run("charger", opening.format(k=5))).to_contain_text("Le test a déjà été ouvert")
    home.open("01_distances_cours.ipynb")
    assert home.text(exercise).endswith("  # à moi")
    home.take_back(everything)
    expect(home.status).to_contain_text("Votre version plus récente")


def variants_of(stage, most=2):
    """Right answers that use NumPy, whose integers have 32 bits in a browser, and some known mistakes."""
    exercises, variants = Exercises(COURSE), []
    for name, slot in COURSE.assignment(stage).answers.items():
        if exercise := exercises.by_name.get(name):
            wrong = [(label, mistake.code) for label, (_, mistake) in exercise.mistakes.items()][:most]
            for label, variant in [*exercise.right.items(), *wrong]:
                code = exercises.code(name, variant, label)
                if most is None or label not in exercise.right or re.search(r"numpy|np\.", code):
                    file = slot.master.written_file
                    variants.append({"label": f"{name} {label}", "name": name, "file": file, "code": code})
    return variants


def judged_here_and_there(site, stage, variants, folder):
    code = f"VARIANTS = {variants!r}\n{JUDGE}"
    slots = COURSE.assignment(stage).having(Role.GIVEN, Role.CODE)
    # As in a notebook, each cell counts its own lines.
    given = "\n".join(f"exec({slot.solution!r})" for slot in slots if not slot.master.written_file)
    (folder / "judge.py").write_text(f"{given}\n{code}", "utf-8")
    here = subprocess.run([sys.executable, "judge.py"], cwd=folder, capture_output=True, check=True).stdout
    cell = next(iter(solved(stage)))
    site.fill({cell: code})
    there = site.run(cell).inner_text()
    return json.loads(here.splitlines()[-1]), json.loads(there.splitlines()[-1])


@pytest.mark.parametrize("stage", COURSE.releasable)
def test_a_stage_runs_and_judges_as_on_a_computer(voisins, machine, stage, tmp_path):
    first = f"{stage}_{'cours' if stage in COURSE.lessons else 'devoir'}.ipynb"
    site = Site(machine(), f"{voisins}lab/index.html?path={first}")
    site.wait_for(first)
    if stage in COURSE.lessons:
        site.run_all()
        assert site.errors() == []
        expect(site.page.locator(".vs").first).to_be_visible()
        site.open(f"{stage}_devoir.ipynb")
    site.fill(solved(stage))
    site.run_all()
    assert site.errors() == []
    points = f"{sum(test.points for test in COURSE.assignment(stage).tests):g}"
    expect(site.page.locator(".autograder-summary")).to_contain_text(f"{points} / {points}.")
    expect(site.page.locator(".vs-verdict.vs-right").first).to_be_visible()
    here, there = judged_here_and_there(site, stage, variants_of(stage), tmp_path)
    assert here
    for label in here:
        assert there[label] == here[label], f"{label}: {there[label]}"


def test_draws_sorts_sets_and_overflows_are_judged_as_on_a_computer(voisins, machine, tmp_path):
    site = Site(machine(), f"{voisins}lab/index.html?path=03_vote_devoir.ipynb")
    cell = next(iter(solved("03_vote")))
    for name, (cause, code) in VARYING_VOTES.items():
        test = "report = TestSuite(vote).evaluate()\nprint([x.id for x in report.diagnosis], report.passed)"
        output = site.run(cell, f"{code}\nfrom autograder import TestSuite\n{test}")
        assert output.inner_text().strip() == f"['depends-on:{cause}'] 17", name

    # The grader does not order the sets that a dictionary makes, so they show how strings are hashed.
    keys = "print(dict.fromkeys('abcdefghijkl').keys() - {})"
    here = subprocess.check_output([sys.executable, "-c", keys], env={**os.environ, **HASH_SEED}, text=True)
    assert site.run(cell, keys).inner_text().strip() == here.strip()

    files = {
        "square.cases": "case=small\ninput=3\noutput=9\ncase=large\ninput=70000\noutput=4900000000\n",
        "square.py": "import numpy as np\nprint((np.array([int(input())]) ** 2)[0])",
    }
    write = f"for name, text in {files!r}.items():\n    __import__('pathlib').Path(name).write_text(text)"
    test = "print(TestSuite('square.py', cases='square.cases').evaluate())"
    expect(site.run(cell, f"{write}\n{test}")).to_contain_text("32 bits")


def test_endless_loops_are_stopped_and_errors_explained(voisins, machine):
    site = Site(machine(), f"{voisins}lab/index.html?path=03_vote_devoir.ipynb")
    test = COURSE.assignment("03_vote").tests[0]
    answer, check = test.answer.master.id, test.slot.master.id
    expect(site.run(check)).to_contain_text(re.compile(r"NameError[\s\S]*vient de la première cellule"))
    site.run(answer, "from autograder import TestSuite\ndef element_majoritaire(liste):\n  while True: pass")
    expect(site.run(check)).to_contain_text("Une boucle tourne-t-elle sans fin")

    output = site.start(answer, "gardé = 41\nwhile True: print(gardé)")
    expect(output).to_contain_text("la suite est masquée")
    site.stop()
    expect(output).to_contain_text("Vous avez interrompu cette cellule")
    expect(site.run(answer, "gardé + 1")).to_contain_text("42")

    output = site.start(answer, "print(input('Nom ? ').upper())")
    output.locator("input").fill("Zoé")
    site.page.keyboard.press("Enter")
    expect(output).to_contain_text("ZOÉ")

    # No signal reaches this loop.
    stubborn = "print('parti')\nsum(__import__('itertools').repeat(0))"
    expect(site.start(answer, stubborn)).to_contain_text("parti")
    site.stop()
    expect(site.page.get_by_text("Python a redémarré")).to_be_visible()
    expect(site.start(answer, f"{stubborn} + 1")).to_contain_text("parti")
    site.reload_and_return()
    assert site.text(answer) == f"{stubborn} + 1"


def test_the_site_is_small_and_holds_no_solution(voisins, served):
    folder = served[0] / "nsi" / "voisins"
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 60e6
    with zipfile.ZipFile(folder / "python" / "course.zip") as archive:
        texts = [archive.read(name).decode(errors="replace") for name in archive.namelist()]
    for path in folder.glob("files/*.ipynb"):
        texts += [cell["source"] for cell in json.loads(path.read_bytes())["cells"]]
    everything = "\n".join(texts)
    for assignment in COURSE.assignments.values():
        for slot in assignment.having(Role.CODE, Role.PROGRAM, Role.WRITTEN):
            assert slot.solution.strip() not in everything, slot.name
