"""What a visitor, and a student, can and cannot reach on the link."""

import io
import re
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from autograder.classroom import saved_work
from autograder.classroom.handlers import SLOWED_SECONDS, routes
from autograder.classroom.served_class import REQUESTS_AT_ONCE, WRONG_CODES_AT_ONCE
from tests.classroom.link import Visitor, eventually
from tests.classroom.work import HOMEWORK, TEST, homework

# A request for each route that needs a session, by its pattern.
REQUESTS = {
    "/jupyter-lite.json": [("GET", "/jupyter-lite.json")],
    "/course.json": [("GET", "/course.json")],
    "/python/course.zip": [("GET", "/python/course.zip")],
    "/files/(.+)": [("GET", f"/files/{HOMEWORK}")],
    "/link/state": [("GET", "/link/state")],
    "/link/work/(.+)": [(method, f"/link/work/{HOMEWORK}") for method in ("GET", "PUT", "DELETE")],
    "/link/hand-in/([^/]+)": [("POST", "/link/hand-in/sommes")],
    "/link/(feedback|answers)/([^/]+)": [("GET", "/link/feedback/sommes"), ("GET", "/link/answers/sommes")],
    "/link/leave": [("POST", "/link/leave")],
}
ALL_REQUESTS = [request for requests in REQUESTS.values() for request in requests]
SECRET = "# le secret de Zoé"


def test_every_route_is_tried():
    assert {route[0] for route in routes(None, Path())} == {*REQUESTS, "/", "/lab(?:/|/index.html)?", "/(.*)"}


def test_each_route_with_no_code_and_with_another_students(link):
    zoe = link.signed_in("Zoé")
    work = homework(zoe, redaction_main=SECRET)
    zoe.save(HOMEWORK, work)
    receipt = zoe.hand_in("sommes").json["receipt"]
    link.copy("sommes", "Zoé")

    nobody, with_her_key, yann = Visitor(link), Visitor(link), link.signed_in("Yann")
    with_her_key.key, with_her_key.cookies = zoe.key, {f"student-{link.port}": zoe.key}
    for visitor in (nobody, with_her_key):
        assert {visitor.ask(method, path, b"").status for method, path in ALL_REQUESTS} == {401}
        assert visitor.get("/lab/index.html").headers["Location"] == "/"
    # Her tab is still open on a computer where he has since signed in.
    for method, path in ALL_REQUESTS:
        if path.startswith(("/link/state", "/link/work", "/link/hand-in", "/link/leave")):
            assert yann.ask(method, path, b"", **{"X-Student": zoe.key}).status == 401

    for is_released in (False, True):
        if is_released:
            link.close("sommes")
            link.change("release_stage", "sommes", is_released=True)
        yann = link.signed_in("Yann")
        statuses = []
        for method, path in ALL_REQUESTS:
            answer = yann.ask(method, f"{path}?student={link.student('Zoé')['id']}", b"")
            statuses.append(answer.status)
            assert not any(word.encode() in answer.body for word in (SECRET, "Zoé", receipt, zoe.key))
        # He has no copy: he gets the course, and reaches nothing but his own empty folder.
        while_open = [200, 200, 200, 200, 200, 404, 200, 409, 200, 404, 404, 200]
        once_released = [200, 200, 200, 404, 200, 423, 423, 423, 423, 404, 404, 200]
        assert statuses == (once_released if is_released else while_open)
        if not is_released:
            assert zoe.get(f"/link/work/{HOMEWORK}").text == work
    assert SECRET in zoe.get("/link/feedback/sommes").text


def test_no_master_hidden_case_closed_assignment_or_desk(link):
    zoe = link.signed_in("Zoé")
    manifest = zoe.get("/course.json").json
    assert [path for path in manifest["files"] if "devoir" in path] == [HOMEWORK]
    served = [zoe.get(f"/files/{path}").body for path in manifest["files"]]
    with zipfile.ZipFile(io.BytesIO(zoe.get("/python/course.zip").body)) as library:
        assert [name for name in library.namelist() if "etendue" in name or "admis" in name] == []
        served += map(library.read, library.namelist())
    assert not any(b"total += note" in content or b"On trouve 6" in content for content in served)

    zoe.save(HOMEWORK, homework(zoe))
    [twins] = eventually(lambda: list(link.course.glob("gradebook.twins/somme-*.json")))
    visible = (link.course / "casos/somme.json").read_text()
    lists = set(re.findall(r"\[\d+(?:, \d+){2,}\]", twins.read_text()))
    hidden = [each for each in lists if each.replace(" ", "") not in re.sub(r"\s", "", visible)]
    everything = re.sub(rb"\s", b"", b"".join([*served, zoe.get("/link/state").body]))
    assert hidden and not any(each.replace(" ", "").encode() in everything for each in hidden)

    master = "source/sommes/sommes.ipynb"
    paths = [f"/files/{TEST}", "/files/ecarts_devoir.ipynb", "/link/answers/sommes", "/link/feedback/sommes"]
    paths += ["/desk", "/desk/api/term", "/api/contents", f"/{master}", "/classes/1G3/link/link.db"]
    paths += ["/gradebook.seed", f"/gradebook.twins/{twins.name}", f"/files/../gradebook.twins/{twins.name}"]
    paths += [f"/files/../{master}", f"/files/..%2F{master}", f"/link/work/..%2F{master}"]
    paths += [f"/{'../' * 9}{link.course}/{master}", f"/{link.course}/{master}", "/%00"]
    assert {zoe.ask("GET", path).status for path in paths} <= {403, 404}
    assert (
        zoe.hand_in("ecarts").status == zoe.hand_in("interro").status == zoe.hand_in("nothing").status == 423
    )

    link.close("sommes")
    assert zoe.get(f"/files/{HOMEWORK}").status == 404
    assert zoe.get(f"/link/work/{HOMEWORK}").status == zoe.hand_in("sommes").status == 423
    assert HOMEWORK not in {*zoe.get("/course.json").json["files"], *zoe.state["files"]}


def test_codes(link):
    code = link.student("Zoé")["code"]
    assert Visitor(link).sign_in(f" {code.lower().replace('-', ' ')} ")
    assert len({each["code"] for each in link.see("link")["students"]}) == 6
    assert not any(Visitor(link).sign_in(typed) for typed in ("", "%", code[:-1], "' OR 1 --"))
    from_elsewhere = Visitor(link).ask("POST", "/", f"code={code}", Origin="http://elsewhere.test")
    assert from_elsewhere.status == 403

    zoe = link.signed_in("Zoé")
    zoe.save("notes.txt", "mine")
    link.do("renew_code", student=link.student("Zoé")["id"])
    assert zoe.get("/link/state").status == 401 and not Visitor(link).sign_in(code)
    zoe = link.signed_in("Zoé")
    assert zoe.get("/link/work/notes.txt").text == "mine"

    stolen = dict(zoe.cookies)
    assert zoe.ask("POST", "/link/leave", b"").status == 200
    zoe.cookies = stolen
    assert zoe.get("/link/state").status == 401

    yann = link.signed_in("Yann")
    link.do("student", action="remove", student=link.student("Yann")["id"])
    eventually(lambda: "plus dans la liste" in yann.get("/link/state").text)
    assert yann.save("notes.txt", "his").status == yann.get(f"/files/{HOMEWORK}").status == 503
    link.do("undo")
    eventually(lambda: yann.save("notes.txt", "his").status == 200)
    link.do("student", action="add", surname="GRAND", given_name="Tom")
    eventually(lambda: Visitor(link).sign_in(link.student("Tom")["code"]))


def test_after_a_pause_a_browser_that_still_has_its_session_is_asked_who_is_there(link):
    zoe = link.signed_in("Zoé")
    assert zoe.get("/lab/index.html").status == 200
    with link.store.writing() as database:
        database.execute("UPDATE accounts SET seen_at = seen_at - 300")
    assert zoe.get("/lab/index.html").headers["Location"] == "/" and "je suis ARNAUD" in zoe.get("/").text
    assert Visitor(link).ask("POST", "/", "is_same_student=1").headers["Location"] == "/?wrong"
    assert (
        zoe.ask("POST", "/", "is_same_student=1").status == 303 and zoe.get("/lab/index.html").status == 200
    )


def test_wrong_codes_are_slowed_and_lock_nobody_out(link):
    zoe = link.signed_in("Zoé")
    with ThreadPoolExecutor(20) as pool:
        tries = pool.map(lambda _: Visitor(link).sign_in("AAAAA-AAAAA"), range(3 * WRONG_CODES_AT_ONCE))
        assert set(tries) == {False}
    started = time.monotonic()
    # The address regains one quick try every few seconds.
    assert [Visitor(link).sign_in("AAAAA-AAAAA") for _ in range(3)] == [False] * 3
    assert time.monotonic() - started >= SLOWED_SECONDS
    assert link.signed_in("Yann").state and zoe.save("notes.txt", "still saved").status == 200


def test_limits_have_a_clear_refusal(link):
    zoe, yann = link.signed_in("Zoé"), link.signed_in("Yann")
    largest = saved_work.LARGEST_FILE_MB * 2**20
    too_large = zoe.ask("PUT", "/link/work/big.csv", **{"Content-Length": str(largest + 1)})
    assert too_large.status == 413 and "20" in too_large.json["sentence"]
    statuses = [zoe.save(f"{rank}.csv", bytes([rank]) * largest) for rank in range(6)]
    assert [each.status for each in statuses] == [200] * 5 + [413] and "100" in statuses[-1].json["sentence"]
    assert zoe.save("0.csv", None).status == zoe.save("5.csv", "fits now").status == 200
    for path in ("../up.py", "a/../../up.py", "a\\b.py", "a//b.py", "x" * 201, "line\nbreak"):
        assert zoe.save(path, "text").status in (400, 404)
    assert zoe.ask("PUT", "/link/work/a.py?based_on=soon", b"text").status == 400

    refusal = eventually(
        lambda: next(
            (each for _ in range(REQUESTS_AT_ONCE) if (each := zoe.get("/link/state")).status == 429), None
        )
    )
    assert "Trop de demandes" in refusal.json["sentence"]
    assert yann.save("notes.txt", "his own allowance").status == 200
