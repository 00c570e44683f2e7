"""The site never loses a student's work: two tabs, reloads, files taken back, new editions, a full disk."""

import json
import os
import re
import shutil
import subprocess
import time
import urllib.error
import urllib.request
import uuid
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.site import COMMAND, HOST, Site, export, static_server
from tests.export.small_course import ANSWER, small_course
from tests.grading.copies import code, grade, write_folder

pytestmark = pytest.mark.xdist_group("site-work")

TASK, OTHER_TASK, LESSON = "1_twice_assignment.ipynb", "2_thrice_assignment.ipynb", "1_twice_lesson.ipynb"
# What a site of release cd95c32 stored and downloaded, for a model-written student of the small course.
STORED_BY_CD95C32 = json.loads(Path(__file__).with_name("site_storage_cd95c32.json").read_bytes())
# From here on the tab's saves wait, as on a slow disk, or fail, as on a full one.
BREAK_STORAGE = """async (how) => {
  const storage = await jupyterapp.serviceManager.contents._defaultDrive.storage;
  const setItem = storage.setItem.bind(storage);
  const mended = new Promise((resolve) => (window.mendStorage = resolve));
  mended.then(() => (storage.setItem = setItem));
  const full = () => Promise.reject(new DOMException("full", "QuotaExceededError"));
  storage.setItem = how === "full" ? full : (...item) => mended.then(() => setItem(...item));
}"""
STORED = "async (path) => (await jupyterapp.serviceManager.contents.get(path, { content: true })).content"


class SiteWithFiles(Site):
    """These tests follow files by name, so each tab shows them. test_site_home.py has the plain screen."""

    def __init__(self, page, address):
        super().__init__(page, address)
        self.show_files()


@pytest.fixture(scope="module")
def editions(tmp_path_factory):
    """Two exports of the small course: both stages, then the first alone, reworded."""
    home = tmp_path_factory.mktemp("editions")
    export(small_course(home / "course"), home / "first")
    export(small_course(home / "course", "Second edition."), home / "second", "--stages", "1")
    return home


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with static_server(folder) as port:
        yield folder, port


@pytest.fixture
def publish(editions, served):
    """A function that puts an edition at this test's address, or under another name, and returns its link."""
    folder, port = served
    own_name = uuid.uuid4().hex

    def publish(edition="first", name=own_name):
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(editions / edition)
        # A server dates a file that is published again, and browsers rely on that.
        dated = folder / name / "course.json"
        publish.count += 1
        os.utime(dated, (time.time() + 10 * publish.count,) * 2)
        return f"http://{HOST}:{port}/{name}/lab/index.html?path={TASK}"

    publish.count = 0
    return publish


@pytest.fixture
def site(publish, machine):
    """A student's tab on the first assignment."""
    site = SiteWithFiles(machine(), publish())
    site.link = site.page.url.partition("lab/")[0] + f"lab/index.html?path={TASK}"
    site.wait_for(TASK)
    return site


def second_tab(site):
    tab = SiteWithFiles(site.page.context.new_page(), site.link)
    tab.wait_for(TASK)
    return tab


def sources(notebook):
    notebook = json.loads(notebook) if isinstance(notebook, bytes) else notebook
    return {cell["id"]: "".join(cell["source"]) for cell in notebook["cells"]}


def stored(site, path):
    return sources(site.page.evaluate(STORED, path))


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        return {name: archive.read(name) for name in archive.namelist()}


# Two tabs


def test_typing_in_an_older_tab_keeps_the_other_tabs_work(site):
    older = second_tab(site)
    site.retype("double", ANSWER)
    older.type_in("start", "  # a sentence with spaces in it")
    for tab in (site, older):
        expect(tab.cell("double")).to_contain_text("print(2 * int(input()))")
        expect(tab.cell("start")).to_contain_text("# a sentence with spaces in it")
        expect(tab.page.locator(".jp-Dialog, #site-notices .site-row")).to_have_count(0)
    older.cell("double").locator(".cm-content").click()
    older.page.keyboard.press("Control+Z")
    older.reload_and_return()
    assert older.text("double") == ANSWER and older.text("start").endswith("spaces in it")


def test_cells_added_and_deleted_in_two_tabs_are_merged(site):
    other = second_tab(site)
    notebook = "jupyterapp.shell.currentWidget.context.model.sharedModel"
    insert = f"([index, id]) => void {notebook}.insertCell(index, {{ id, cell_type: 'code', source: id }})"
    site.page.evaluate(insert, [2, "from_one"])
    site.page.evaluate(f"{notebook}.deleteCell(3)")
    other.page.evaluate(insert, [5, "from_other"])
    order = ["student-name", "title", "from_one", "double", "test_double", "from_other"]
    for tab in (site, other):
        tab.page.wait_for_function(
            f"(ids) => {notebook}.cells.map(({{ id }}) => id).join() === ids", arg=",".join(order)
        )
    assert list(stored(site, TASK)) == order


def test_one_cell_changed_in_two_tabs_is_kept_twice_and_can_be_swapped(site):
    other = second_tab(site)
    site.page.evaluate(BREAK_STORAGE, "full")
    other.page.evaluate(BREAK_STORAGE, "full")
    site.retype("double", "# one")
    other.retype("double", "# two")
    for tab in (site, other):
        expect(tab.status).to_contain_text("can no longer save")
    other.page.evaluate("mendStorage()")
    site.page.evaluate("mendStorage()")
    kept = "1_twice_assignment_other_tab.ipynb"
    for tab in (site, other):
        expect(tab.status).to_contain_text(f"is kept in {kept}")
        expect(tab.status).not_to_contain_text("can no longer save")
    aside = stored(site, kept)["double"]
    assert {stored(site, TASK)["double"], aside} == {"# one", "# two"}
    site.page.locator("#site-open-kept").click()
    expect(site.status).to_contain_text(f"You are looking at {kept}")
    site.page.locator("#site-prefer").click()
    expect(other.cell("double")).to_contain_text(aside)
    assert {stored(site, "1_twice_assignment_earlier.ipynb")["double"], aside} == {"# one", "# two"}


@pytest.mark.parametrize("button", ["#site-hand-in", "#site-download", "menu"])
def test_an_older_tab_downloads_what_was_just_typed_in_the_other(site, button, tmp_path):
    older = second_tab(site)
    older.type_in("start", " # older")
    site.page.evaluate(BREAK_STORAGE, "full")
    site.retype("double", ANSWER)
    expect(site.status).to_contain_text("Not downloaded yet")
    if button == "menu":
        with older.page.expect_download() as started:
            older.command("docmanager:download")
        content = Path(started.value.path()).read_bytes()
    else:
        file = older.download(tmp_path, button)
        content = unzipped(file)[TASK] if button == "#site-download" else file.read_bytes()
    assert sources(content)["double"] == ANSWER and sources(content)["start"].endswith("# older")


def tab_with_mondays_file(site, tmp_path):
    older = second_tab(site)
    older.retype("double", "# monday")
    monday = older.download(tmp_path, "#site-hand-in")
    expect(site.cell("double")).to_contain_text("# monday")
    return older, monday


def test_a_file_taken_back_before_the_other_tab_has_saved_loses_none_of_its_typing(site, tmp_path):
    older, monday = tab_with_mondays_file(site, tmp_path)
    site.retype("double", ANSWER)
    older.take_back(monday)
    expect(older.status).to_contain_text("Uploaded:")
    site.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    # The typing is set aside if it was seen in time, and otherwise goes into the file that was taken back.
    names = [each["name"] for each in site.page.evaluate(STORED, "")]
    versions = [name for name in names if name.startswith(Path(TASK).stem)]
    assert ANSWER in [stored(site, name)["double"] for name in versions]


def test_a_file_taken_back_in_one_tab_keeps_the_other_tabs_work(site, tmp_path):
    older, monday = tab_with_mondays_file(site, tmp_path)
    site.retype("double", ANSWER)
    expect(older.cell("double")).to_contain_text("print(2 * int(input()))")
    older.take_back(monday)
    for tab in (older, site):
        expect(tab.status).to_contain_text("is older than the work that was here")
    expect(site.cell("double")).to_contain_text("# monday")
    assert stored(site, "1_twice_assignment_newer.ipynb")["double"] == ANSWER


def test_the_warning_about_an_older_file_stands_out_until_the_newer_one_is_back(site, tmp_path):
    site.retype("double", "# monday")
    monday = site.download(tmp_path / "monday", "#site-hand-in")
    site.retype("double", ANSWER)
    tuesday = site.download(tmp_path / "tuesday", "#site-hand-in")
    site.take_back(monday)
    expect(site.status.locator(".site-urgent")).to_contain_text("has gone back in time")
    site.take_back(tuesday)
    expect(site.status).to_contain_text("is kept in 1_twice_assignment_earlier.ipynb")
    assert "_newer" not in site.status.inner_text()
    site.open("1_twice_assignment_newer.ipynb")
    expect(site.status).to_contain_text("Back to")
    assert "has gone back in time" not in site.status.inner_text()


def test_the_cursor_keeps_its_place_when_another_tab_edits_its_cell(site):
    other = second_tab(site)
    site.retype("double", "# one\n# two")
    site.page.keyboard.press("ArrowUp")
    expect(other.cell("double")).to_contain_text("# two")
    other.type_in("double", " and three")
    expect(site.page.locator(".jp-Notebook")).to_contain_text("# two and three")
    site.page.keyboard.type(" more")
    assert site.text("double") == "# one more\n# two and three"


def test_a_text_file_follows_two_tabs_and_a_reload(site):
    other = second_tab(site)
    for tab in (site, other):
        tab.command("docmanager:open", path="words.txt")
    site.page.locator(".jp-FileEditor .cm-content").click()
    site.page.keyboard.type(" over")
    expect(other.page.locator(".jp-FileEditor .cm-content")).to_have_text("twice over")
    other.command("docmanager:open", path="words.txt")
    other.page.locator(".jp-FileEditor .cm-content").click()
    other.page.keyboard.type(" again")
    other.page.reload()
    expect(site.page.locator(".jp-FileEditor .cm-content")).to_have_text("twice over again")
    expect(site.status).to_contain_text("Not downloaded yet: words.txt.")


def test_steady_typing_beside_an_idle_tab_sets_nothing_aside(site):
    idle = second_tab(site)
    sentence = " # " + "one key after another, " * 5
    site.type_in("double", "")
    site.page.keyboard.type(sentence, delay=60)
    expect(idle.cell("double")).to_contain_text(sentence)
    assert site.text("double").endswith(sentence)
    expect(site.page.locator("#site-notices .site-row")).to_have_count(0)


def test_a_text_from_excel_keeps_its_accents_when_it_is_edited(site, tmp_path):
    (tmp_path / "météo.txt").write_bytes("durée;été".encode("cp1252"))
    site.take_back(tmp_path / "météo.txt")
    expect(site.status).to_contain_text("Uploaded: météo.txt.")
    site.command("docmanager:open", path="météo.txt")
    editor = site.page.locator(".jp-FileEditor .cm-content")
    expect(editor).to_have_text("durée;été")
    editor.click()
    site.page.keyboard.type(";hiver")
    assert unzipped(site.download(tmp_path))["météo.txt"].decode("utf-8-sig") == "durée;été;hiver"


# Reloads and a failing storage


def test_a_line_typed_just_before_a_reload_or_a_closed_tab_is_kept(site):
    site.page.evaluate(BREAK_STORAGE, "slow")
    site.type_in("double", " # before the reload")
    site.reload_and_return()
    assert site.text("double").endswith(" # before the reload")
    site.page.evaluate(BREAK_STORAGE, "slow")
    site.type_in("double", " # before closing")
    # As on an iPad, the page gets no `beforeunload`.
    site.page.close(run_before_unload=False)
    again = second_tab(site)
    assert again.text("double").endswith(" # before the reload # before closing")
    expect(again.page.locator("#site-notices .site-row")).to_have_count(0)


def test_saving_goes_on_at_once_after_a_slow_save(site):
    site.page.evaluate(BREAK_STORAGE, "slow")
    site.type_in("double", " # slow")
    # JupyterLab's own saving would now wait ten times as long: a minute.
    site.page.wait_for_timeout(6000)
    site.page.evaluate("mendStorage()")
    site.type_in("double", " # next")
    site.page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty", timeout=30_000)
    assert stored(site, TASK)["double"].endswith(" # slow # next")


@pytest.mark.parametrize("how", ["full", "slow"])
def test_a_download_is_whole_when_nothing_can_be_saved(site, how, tmp_path):
    site.page.evaluate(BREAK_STORAGE, how)
    site.retype("double", ANSWER)
    assert sources(unzipped(site.download(tmp_path))[TASK])["double"] == ANSWER


def test_safari_is_named_and_persistent_storage_is_asked_for(publish, machine):
    page = machine()
    page.add_init_script(
        "Object.defineProperty(navigator, 'vendor', { value: 'Apple Computer, Inc.' });"
        "if (navigator.storage) navigator.storage.persist = async () => (window.wasAsked = true);"
    )
    # The loopback address is a secure context, as https is.
    site = SiteWithFiles(page, publish().replace(HOST, "127.0.0.1"))
    site.retype("double", ANSWER)
    expect(site.status).to_contain_text("after 7 days without a visit")
    page.wait_for_function("window.wasAsked")


# Downloads, and files taken back


def test_all_the_work_moves_to_another_machine_and_is_graded(site, machine, editions, tmp_path):
    site.retype("double", "# a first try")
    first_try = site.download(tmp_path, "#site-hand-in")
    site.retype("double", "%%writefile double.py\nprint('wrong, and longer than the right answer')")
    site.take_back(first_try)
    expect(site.status).to_contain_text("is kept in")
    site.wait_for(TASK)
    # The program that this run writes is out of date when the work is downloaded.
    site.run("double", "%%writefile double.py\nprint(0)")
    site.retype("double", ANSWER)
    site.open(LESSON)
    site.run("try", "import os\nos.mkdir('out')\nopen('out/100% é.bin', 'wb').write(bytes(range(256)))")
    site.command("notebook:create-new", kernelName="python3")
    site.wait_for("Untitled.ipynb")
    site.page.locator(".jp-Notebook:visible .cm-content").fill("# my notes")
    everything = site.download(tmp_path)
    files = unzipped(everything)
    kept = "1_twice_assignment_newer.ipynb"
    work = {TASK, f"{kept}.bak", LESSON, "Untitled.ipynb", "double.py.bak", "out/100% é.bin"}
    assert set(files) == {*work, "autograder-site.json"}

    # As macOS zips again the folder that Safari unpacked.
    with zipfile.ZipFile(tmp_path / "again.zip", "w", zipfile.ZIP_DEFLATED) as again:
        for name, content in files.items():
            again.writestr(f"my work/{name}", content)
            again.writestr(f"__MACOSX/my work/._{name}", b"\0")
    for archive in (everything, tmp_path / "again.zip"):
        home = SiteWithFiles(machine(), site.link)
        home.take_back(archive)
        expect(home.status).to_contain_text("Uploaded:")
        expect(home.status).to_contain_text("All your work has been downloaded")
        back = unzipped(home.download(tmp_path / "home"))
        assert set(back) == set(files) and back["out/100% é.bin"] == bytes(range(256))
        for name in (TASK, f"{kept}.bak", LESSON, "Untitled.ipynb"):
            assert sources(back[name]) == sources(files[name])
        home.page.close()

    (tmp_path / "class").mkdir()
    shutil.copy(everything, tmp_path / "class" / "Zoé.zip")
    write_folder(tmp_path / "Zoé", files)
    for handed_in in (tmp_path / "class", tmp_path / "class" / "Zoé.zip", tmp_path / "Zoé"):
        course = shutil.copytree(editions / "course", tmp_path / f"course of {handed_in.name}")
        graded = grade(course, "1_twice", handed_in)
        assert graded.returncode == 0, graded.stderr
        [row] = json.loads((course / "results/1_twice/results.json").read_bytes())["students"]
        assert (row["student"], row["score"], row["look"]) == ("Zoé", 2, [])


def test_a_subject_keeps_the_name_under_which_it_was_handed_out(site, tmp_path):
    cells = [{"id": "student-name", "cell_type": "raw", "metadata": {}, "source": "Name: Jeannot"}]
    cells.append(code('import autograder; autograder.use_subject("nothing", "")', id="start"))
    cells.append(code("# begun", id="answer", metadata={"nbgrader": {"solution": True}}))
    name = "DUPONT Jean (2) - quiz - make-up.ipynb"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    write_folder(tmp_path, {name: json.dumps(notebook)})
    site.take_back(tmp_path / name)
    site.wait_for(name)
    assert site.download(tmp_path / "back", "#site-hand-in").name == name


def test_downloads_bear_the_name_that_was_typed_once(site, machine, editions, tmp_path):
    site.retype("double", ANSWER)
    assert site.download(tmp_path, "#site-hand-in").name == TASK
    expect(site.status).to_contain_text("does not bear your name")
    site.fill({"start": "from autograder import Summary\nSummary()"})
    site.command("docmanager:save")
    site.run("start", "from autograder import Summary\nSummary()")
    reminder = site.page.get_by_text("Type your full name")
    expect(reminder).to_be_visible()

    # One click, in the blank after the label, is enough.
    site.cell("student-name").locator(".cm-content").click()
    site.page.keyboard.type("N'DIAYE  Zoé / Class: 1G3")
    expect(reminder).to_be_hidden()
    site.retype("start", "from autograder import TestSuite")
    one = site.download(tmp_path / "class", "#site-hand-in")
    assert one.name == f"N'DIAYE Zoé - {TASK}"
    expect(site.status).not_to_contain_text("does not bear your name")
    site.open(OTHER_TASK)
    site.retype("triple", "# begun")
    assert site.download(tmp_path, "#site-hand-in").name == f"N'DIAYE Zoé - {OTHER_TASK}"
    everything = site.download(tmp_path / "class")
    assert re.fullmatch(r"N'DIAYE Zoé - homework_\d{12}\.zip", everything.name)

    bare = json.loads(one.read_bytes()) | {"metadata": {}}
    write_folder(tmp_path / "other editor", {one.name: json.dumps(bare)})
    for download in (one, everything, tmp_path / "other editor" / one.name):
        home = SiteWithFiles(machine(), site.link)
        home.take_back(download)
        expect(home.status).to_contain_text("Uploaded:")
        assert stored(home, TASK)["double"] == ANSWER
        home.page.close()

    for handed_in in (tmp_path / "class", everything):
        course = shutil.copytree(editions / "course", tmp_path / f"course of {handed_in.name}")
        graded = grade(course, "1_twice", handed_in)
        assert graded.returncode == 0, graded.stderr
        [row] = json.loads((course / "results/1_twice/results.json").read_bytes())["students"]
        assert (row["student"], row["status"], row["score"], row["look"]) == ("N'DIAYE Zoé", "graded", 2, [])


def test_any_typed_name_makes_a_safe_file_name(site, tmp_path):
    site.retype("double", ANSWER)
    for typed, prefix in {
        "DUPONT Jean (2)": "DUPONT Jean (2) - ",
        "Nom : DUPONT\nPrénom : Jean-Noe\u0308l\nClasse : 1G3": "DUPONT Jean-Noël - ",
        "Full name:\n../Ada\\<Love*lace>? - 1G3": "Ada Love lace - ",
        "Full name: " + "a" * 500: "a" * 80 + " - ",
        "Ada LovelaceFull name: ": "Ada Lovelace - ",
        "Full name: ______": "",
    }.items():
        site.fill({"student-name": typed})
        assert site.download(tmp_path, "#site-hand-in").name == prefix + TASK


def test_a_data_file_added_after_the_last_download_waits_for_the_next(site, tmp_path):
    site.retype("double", ANSWER)
    site.download(tmp_path)
    (tmp_path / "trees.csv").write_text("oak,1")
    site.take_back(tmp_path / "trees.csv")
    expect(site.status).to_contain_text("Uploaded: trees.csv.")
    assert "Not downloaded yet: trees.csv." in site.status.inner_text()
    assert "Your code can now read this data" in site.status.inner_text()
    (tmp_path / "double.py").write_text("print(2)")
    site.take_back(tmp_path / "double.py")
    expect(site.status).to_contain_text("No notebook has changed")


def test_the_files_of_an_unzipped_download_keep_their_names(site, machine, tmp_path):
    site.retype("double", "# my first go")
    site.command("docmanager:save")
    site.page.evaluate("(paths) => jupyterapp.serviceManager.contents.rename(...paths)", [TASK, "old.ipynb"])
    site.reload()
    site.open(TASK)
    site.retype("double", ANSWER)
    site.run("start", "open('data (1).csv', 'w').write('oak')")
    files = unzipped(site.download(tmp_path))
    assert set(files) == {TASK, "old.ipynb", "data (1).csv", "autograder-site.json"}
    write_folder(tmp_path / "unzipped", files)
    home = SiteWithFiles(machine(), site.link)
    home.take_back(*sorted((tmp_path / "unzipped").iterdir()))
    expect(home.status).to_contain_text("Uploaded:")
    assert stored(home, TASK)["double"] == ANSWER
    assert "All your work has been downloaded" in home.status.inner_text()
    assert set(unzipped(home.download(tmp_path / "home"))) == set(files)


def test_a_damaged_file_is_refused_and_changes_nothing(site, tmp_path):
    site.retype("double", "# downloaded")
    notebook, archive = (
        site.download(tmp_path, "#site-hand-in").read_bytes(),
        site.download(tmp_path).read_bytes(),
    )
    site.retype("double", ANSWER)
    for name, content, cause in [
        ("cut.ipynb", notebook[:200], "is not a notebook"),
        ("cut.zip", archive[:-30], "is damaged"),
        ("altered.zip", archive.replace(b"# downloaded", b"# dawnloaded"), "is damaged"),
        ("empty.zip", b"", "is damaged"),
    ]:
        (tmp_path / name).write_bytes(content)
        site.take_back(tmp_path / name)
        expect(site.status).to_contain_text(f"{name} {cause}")
        assert site.text("double") == ANSWER


@pytest.mark.parametrize("slip", ["upload", "rename", "save as", "checkpoint"])
def test_jupyterlabs_own_commands_keep_the_work_that_they_replace(site, slip, tmp_path):
    blank = site.download(tmp_path, "#site-hand-in")
    site.retype("double", ANSWER)
    if slip == "upload":
        with site.page.expect_file_chooser() as chooser:
            site.page.locator(".jp-FileBrowser").get_by_title("Upload Files").click()
        chooser.value.set_files(blank)
        site.page.get_by_role("button", name="Overwrite").click()
    elif slip == "rename":
        site.page.evaluate("(paths) => jupyterapp.serviceManager.contents.rename(...paths)", [LESSON, TASK])
    elif slip == "save as":
        site.open(LESSON)
        site.page.evaluate("void jupyterapp.commands.execute('docmanager:save-as')")
        site.page.locator(".jp-Dialog input").fill(TASK)
        site.page.keyboard.press("Enter")
    else:
        site.page.evaluate("jupyterapp.shell.currentWidget.context.restoreCheckpoint()")
    expect(site.status).to_contain_text("is kept in 1_twice_assignment_earlier.ipynb")
    assert stored(site, "1_twice_assignment_earlier.ipynb")["double"] == ANSWER


def test_erasing_names_the_work_and_waits_for_its_download(site):
    other, page = second_tab(site), site.page
    page.locator(".jp-DirListing-item", has_text=LESSON).click(button="right")
    expect(page.get_by_role("menuitem", name="Rename")).to_be_visible()
    expect(page.get_by_role("menuitem", name="Clear Browser Data")).to_have_count(0)
    page.keyboard.press("Escape")
    other.retype("double", ANSWER)
    for key in ("Enter", None):
        page.get_by_role("menuitem", name="Help").click()
        page.get_by_role("menuitem", name="Erase my work").click()
        expect(page.locator(".jp-Dialog")).to_contain_text(f"would be lost: {TASK}.")
        if key:
            page.keyboard.press(key)
            expect(page.locator(".jp-Dialog")).to_have_count(0)
    with page.expect_download() as started:
        page.locator(".jp-Dialog").get_by_role("button", name="Download all my work").click()
    assert sources(unzipped(started.value.path())[TASK])["double"] == ANSWER
    page.get_by_role("button", name="Erase everything").click()
    for tab in (site, other):
        expect(tab.status).to_contain_text("No work to download")
    assert second_tab(site).text("double") != ANSWER


# New editions


def test_work_survives_a_new_edition_and_moves_to_it(site, publish):
    site.retype("double", ANSWER)
    site.open(OTHER_TASK)
    neighbour = SiteWithFiles(site.page.context.new_page(), publish(name="neighbour"))
    assert neighbour.text("double") != ANSWER
    expect(neighbour.status).to_contain_text("No work to download")
    neighbour.page.close()

    publish("second")
    # The stage of this notebook is gone, and what is typed in it has not been saved yet.
    site.page.evaluate(BREAK_STORAGE, "slow")
    site.retype("triple", "# begun")
    site.reload()
    site.open(OTHER_TASK)
    assert site.text("triple") == "# begun" and "Write triple" in site.text("title")
    site.open(LESSON)
    assert "Second edition" in site.text("title") and site.text("title").endswith("then tripling.")
    expect(site.run("try")).to_contain_text("TWICE")
    site.open(TASK)
    assert site.text("double") == ANSWER and "First edition" in site.text("title")
    move_to_the_second_edition(site)
    site.run_all()
    expect(site.page.locator(".autograder-report")).to_contain_text("1/1 case")


def move_to_the_second_edition(site):
    expect(site.status).to_contain_text(f"{TASK} has a new version")
    site.page.locator("#site-latest").click()
    expect(site.status).to_contain_text("has the new statement, with your answers")
    site.wait_for(TASK)
    expect(site.status).not_to_contain_text("has a new version")
    assert site.text("double") == ANSWER and "Second edition" in site.text("title")


@pytest.mark.parametrize("file", ["notebook", "zip", "notebook of cd95c32"])
def test_a_file_taken_back_after_its_statement_was_mended_says_so(site, publish, machine, file, tmp_path):
    site.retype("double", ANSWER)
    copy = site.download(tmp_path, "#site-download" if file == "zip" else "#site-hand-in")
    copy = copy.rename(copy.with_stem("my work (1)"))
    if file == "notebook of cd95c32":
        copy.write_text(json.dumps(STORED_BY_CD95C32["download"]), "utf-8")
    home = SiteWithFiles(machine(), publish("second"))
    home.take_back(copy)
    move_to_the_second_edition(home)
    assert "First edition" in stored(home, "1_twice_assignment_earlier.ipynb")["title"]


def test_a_cell_that_teacher_and_student_both_changed_is_kept_twice(site, publish):
    site.open(LESSON)
    site.fill({"title": "My own notes"})
    publish("second")
    site.reload()
    site.open(LESSON)
    site.page.locator("#site-latest").click()
    expect(site.status).to_contain_text("Compare it with 1_twice_lesson_new.ipynb")
    site.wait_for(LESSON)
    assert site.text("title") == "My own notes"
    assert "Second edition" in stored(site, "1_twice_lesson_new.ipynb")["title"]


RESTORE_STORAGE = """async ({ databases, local }) => {
  Object.entries(local).forEach(([key, value]) => localStorage.setItem(key, value));
  for (const { name, version, stores } of databases) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const [store, items] of Object.entries(stores)) {
        const created = opening.result.createObjectStore(store);
        Object.entries(items).forEach(([key, value]) => created.put(value, key));
      }
    };
    await new Promise((resolve) => (opening.onsuccess = resolve));
    opening.result.close();
  }
}"""


@pytest.mark.parametrize("edition", ["first", "second"])
def test_storage_written_by_cd95c32_opens_whole(publish, machine, edition, tmp_path):
    link, page = publish(edition, name="old"), machine()
    page.goto(link.partition("lab/")[0] + "course.json")
    page.evaluate(RESTORE_STORAGE, STORED_BY_CD95C32)
    site = SiteWithFiles(page, link)
    assert site.text("double") == ANSWER
    expect(page.locator(".autograder-report:visible, .jp-OutputArea:visible").first).to_be_visible()
    # The first assignment was downloaded, and the second was not.
    expect(site.status).to_contain_text(OTHER_TASK)
    expect(site.status).not_to_contain_text(f"{TASK},")
    files = unzipped(site.download(tmp_path))
    assert sources(files[OTHER_TASK])["triple"] == "# begun"
    assert sources(files[LESSON])["try"] == "# my own try"
    assert sources(files["1_twice_assignment_earlier.ipynb"])["double"] == "# replaced"
    assert files["météo.csv"] == "durée;été\r\n".encode("cp1252")
    assert files["double.py"].startswith(b"print(2 *")
    if edition == "second":
        move_to_the_second_edition(site)
    else:
        # That release had no name cell. It comes with today's edition, above the answers.
        page.locator("#site-latest").click()
        expect(page.locator(".jp-Notebook:visible .jp-RawCell")).to_be_visible()
        assert [*stored(site, TASK)][:2] == ["student-name", "title"]
        assert stored(site, TASK)["double"] == ANSWER


def test_a_new_export_leaves_nothing_of_the_last_and_is_served(editions, machine, tmp_path):
    out = shutil.copytree(editions / "first", tmp_path / "site")
    (out / ".git").mkdir()
    (out / ".git" / "config").write_text("the teacher's own")
    export(editions / "course", out, "--stages", "1_twice")
    assert not list(out.rglob("*thrice*")) and (out / ".git" / "config").exists()
    with subprocess.Popen(
        [*COMMAND, "serve", out, "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            site = SiteWithFiles(machine(), f"{address}lab/index.html?path=1_twice_lesson.ipynb")
            expect(site.run("try")).to_contain_text("TWICE")
            loaded = site.page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
            assert [name for name in loaded if name.endswith(("/entry.js", "/plugin.js", "/bar.js"))] == []
            for hidden in (".git/config", "files/"):
                with pytest.raises(urllib.error.HTTPError, match="404"):
                    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address + hidden)
        finally:
            server.terminate()
