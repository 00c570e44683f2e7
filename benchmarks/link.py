"""Play a class on its link, over loopback, and time its saves and the board.

    python -m benchmarks.link                       # 35 students, then 350
    python -m benchmarks.link --stage 05_pipeline --students 35
    python -m benchmarks.link --students 35 --sandbox wasm      # as on Windows and macOS

Each student rewrites one answer again and again, and saves every one to three seconds, as a page does while
someone types without a pause. An answer is right or has a listed mistake, and three saves in ten are cut
short, as in the middle of a line. They also ask for news every three seconds. Then all hand in at once,
and the server is killed as soon as they have their receipts.

A save has reached the board once the grader has run it, or a later one of that student's. The desk reads the
board once a second, which adds up to one second. The players share the machine's cores with the server.
"""

import argparse
import asyncio
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from urllib.parse import urlencode

from tornado.httpclient import AsyncHTTPClient, HTTPResponse

from autograder.authoring.cases.harness import Harness
from autograder.authoring.exercises import Exercises
from autograder.classroom import saved_work
from autograder.classroom.accounts import Account, accounts_of
from autograder.classroom.filing import Filer
from autograder.classroom.openings import Opening, set_opening
from autograder.classroom.progress import progress_of_class
from autograder.classroom.store import Store
from autograder.course import Course
from autograder.export.site.names import assignment_file
from autograder.gradebook.book import Gradebook
from autograder.gradebook.class_list import set_class_list
from autograder.gradebook.classroom import Classroom
from autograder.gradebook.stage import StageRecord
from autograder.intake.class_list import read_class_list

ROOT = Path(__file__).parents[1]
TARGET_SAVE_SECONDS, TARGET_BOARD_SECONDS = 0.1, 5
# The targets on time are for a class. Ten classes at once must only lose nothing.
A_CLASS = 35
CUT_SHORT, RIGHT = 0.3, 0.4
NEWS_SECONDS, LOOK_SECONDS, PATIENCE_SECONDS = 3, 0.1, 600
# Each save has its number in a comment, by which it is recognised on the board.
SAVE_NUMBER = re.compile(r"# save (\d+)")


@dataclass
class Player:
    """One student. Each list has a value for each of their saves: when it was sent, how long it waited."""

    account: Account
    address: str
    cookies: str = ""
    content: bytes = b""
    sent_at: list[float] = field(default_factory=list)
    acknowledged_in: list[float] = field(default_factory=list)
    on_board_in: list[float] = field(default_factory=list)

    async def ask(self, method: str, path: str, body: bytes | None = None) -> HTTPResponse:
        headers = {"Cookie": self.cookies, "X-Student": self.account.key}
        response = await AsyncHTTPClient().fetch(
            self.address + path,
            method=method,
            body=body,
            headers=headers,
            follow_redirects=False,
            raise_error=False,
            request_timeout=300,
        )
        if response.code >= 400:
            sys.exit(f"{method} {path}: {response.code} {response.body!r}")
        return response

    async def sign_in(self) -> None:
        response = await self.ask("POST", "", urlencode({"code": self.account.code}).encode())
        self.cookies = "; ".join(each.partition(";")[0] for each in response.headers.get_list("Set-Cookie"))

    async def keep_typing(self, path: str, harnesses: Sequence[Harness], seconds: float) -> None:
        """Work on one question. The earlier ones are answered, and the later ones blank."""
        rng, revision = Random(self.account.id), 0
        notebook = json.loads((await self.ask("GET", f"files/{path}")).body)
        cells = {cell["metadata"].get("nbgrader", {}).get("grade_id"): cell for cell in notebook["cells"]}
        *earlier, current = harnesses[: rng.randint(1, len(harnesses))]
        for harness in earlier:
            cells[harness.name]["source"] = _answer(harness, rng, "", may_be_cut=False)
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            await asyncio.sleep(rng.uniform(1, 3))
            cells[current.name]["source"] = _answer(current, rng, f"# save {len(self.sent_at)}\n")
            self.content = json.dumps(notebook, indent=1).encode()
            self.sent_at.append(time.monotonic())
            response = await self.ask("PUT", f"link/work/{path}?based_on={revision}", self.content)
            self.acknowledged_in.append(time.monotonic() - self.sent_at[-1])
            revision = json.loads(response.body)["revision"]

    async def keep_asking(self) -> None:
        await asyncio.sleep(Random(self.account.id).uniform(0, NEWS_SECONDS))
        while True:
            await self.ask("GET", "link/state")
            await asyncio.sleep(NEWS_SECONDS)


def _answer(harness: Harness, rng: Random, comment: str, may_be_cut: bool = True) -> str:
    right, wrong = [harness.solution, *harness.right.values()], list(harness.wrong.values())
    code = rng.choice(right if rng.random() < RIGHT or not wrong else wrong).code
    if may_be_cut and rng.random() < CUT_SHORT:
        code = code[: rng.randint(len(code) // 2, len(code))]
    return (f"%%writefile {harness.name}.py\n" if harness.is_program else "") + comment + code


async def watch_board(store: Store, players: Sequence[Player]) -> None:
    by_id = {player.account.id: player for player in players}

    def look() -> list[tuple[str, str]]:
        with store.reading() as database:
            return database.execute("SELECT student, listings FROM progress").fetchall()

    while True:
        for student, listings in await asyncio.to_thread(look):
            player, shown = by_id[student], max(map(int, SAVE_NUMBER.findall(listings)), default=-1)
            newly_shown = player.sent_at[len(player.on_board_in) : shown + 1]
            player.on_board_in += [time.monotonic() - sent_at for sent_at in newly_shown]
        await asyncio.sleep(LOOK_SECONDS * max(1, len(players) / A_CLASS))


async def play(store: Store, stage: str, players: Sequence[Player], seconds: float) -> None:
    exercises, path = Exercises(Course(ROOT)), assignment_file(ROOT, stage)
    tests = Course(ROOT).assignment(stage).with_checkpoints.tests
    tested = [test.answer.name for test in tests if test.answer]
    harnesses = [Harness(exercises, name) for name in tested if name in exercises.by_name]
    _ = [(harness.right, harness.wrong) for harness in harnesses]
    AsyncHTTPClient.configure(None, max_clients=2 * len(players))
    await asyncio.gather(*(player.sign_in() for player in players))
    await players[0].ask("GET", "course.json")
    # Students read the statement first. Meanwhile the link draws the hidden cases.
    await asyncio.sleep(30)
    background = [asyncio.create_task(each.keep_asking()) for each in players]
    background.append(asyncio.create_task(watch_board(store, players)))
    await asyncio.gather(*(player.keep_typing(path, harnesses, seconds) for player in players))
    while any(len(player.on_board_in) < len(player.sent_at) for player in players):
        await asyncio.sleep(LOOK_SECONDS)
    started = time.monotonic()
    await asyncio.gather(*(player.ask("POST", f"link/hand-in/{stage}", b"") for player in players))
    print(f"  all have their receipt after {time.monotonic() - started:.1f} s", flush=True)
    for task in background:
        task.cancel()


def lay_class(folder: Path, stage: str, count: int, sandbox: str) -> tuple[Gradebook, Store]:
    for name in ("source", "release", "notebooks", "casos", "exercises", "variants", "voisins"):
        shutil.copytree(ROOT / name, folder / name)
    settings = (ROOT / "nbgrader_config.py").read_text("utf-8") + f"c.GradeCopies.sandbox = {sandbox!r}\n"
    (folder / "nbgrader_config.py").write_text(settings, "utf-8")
    gradebook = Gradebook(Course(folder), Classroom(folder, "class"))
    letters = [f"{chr(97 + rank // 26)}{chr(97 + rank % 26)}" for rank in range(count)]
    names = "Nom;Prénom\n" + "".join(f"ÉLÈVE;N{each}\n" for each in letters)
    with gradebook.writing() as record:
        set_class_list(record, read_class_list(names.encode(), "list.csv"))
    store = Store(gradebook.classroom)
    with store.writing() as database:
        set_opening(database, stage, Opening().opened(None, {}))
    return gradebook, store


def count_lost(gradebook: Gradebook, store: Store, stage: str, players: Sequence[Player]) -> int:
    """How many students' last save is not both on the link and the version that counts in the record."""
    lost, path = 0, assignment_file(ROOT, stage)
    with gradebook.reading() as record, store.reading() as database:
        view = StageRecord(record, gradebook.course.assignment(stage))
        for player in players:
            version = view.counting(view.roster.students[player.account.id])
            filed = list(store.classroom.kept_files(version.digest).contents.values()) if version else []
            lost += [*filed, saved_work.content_of(database, player.account.id, path)] != [player.content] * 2
    return lost


def _spread(seconds: Sequence[float]) -> str:
    median, most = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    return f"median {median:.3f} s, 95 % within {most:.3f} s, {max(seconds):.3f} s at worst"


def measure(stage: str, count: int, seconds: float, sandbox: str) -> bool:
    """Play one class, print what it met, and return whether the targets are met by 95 % of the saves."""
    print(f"{count} students on {stage}, typing for {seconds:.0f} s", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        gradebook, store = lay_class(Path(scratch), stage, count, sandbox)
        command = [sys.executable, "-m", "autograder", "serve", "--class", "class", "--port", "0"]
        with subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(line.strip() for line in server.stdout or () if line.startswith("http"))
                players = [Player(account, address) for account in accounts_of(gradebook, store)]
                asyncio.run(
                    asyncio.wait_for(play(store, stage, players, seconds), seconds + PATIENCE_SECONDS)
                )
            finally:
                server.kill()
        # The server died with the copies still to be filed. The desk then files them, in this way.
        started = time.monotonic()
        Filer(store).catch_up(gradebook)
        print(f"  all are marked in the record {time.monotonic() - started:.0f} s later")
        lost = count_lost(gradebook, store, stage, players)
        with store.reading() as database:
            answers = (each for own in progress_of_class(database, stage).values() for each in own.values())
            states = Counter(str(answer.state) for answer in answers)
    print(f"  the board ends on {dict(states)}")
    saves = [each for player in players for each in player.acknowledged_in]
    board = [each for player in players for each in player.on_board_in]
    print(f"  {len(saves)} saves acknowledged: {_spread(saves)}\n  on the board: {_spread(board)}")
    print(f"  students whose last save is lost, after a kill of the server: {lost}")
    is_quick = statistics.quantiles(saves, n=20)[-1] <= TARGET_SAVE_SECONDS
    is_live = statistics.quantiles(board, n=20)[-1] + 1 <= TARGET_BOARD_SECONDS
    return lost == 0 and (count > A_CLASS or (is_quick and is_live))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--stage", default="03_vote")
    parser.add_argument("--students", type=int, nargs="+", default=[A_CLASS, 10 * A_CLASS])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--sandbox", choices=["linux", "wasm"], default="linux")
    options = parser.parse_args()
    are_met = [measure(options.stage, count, options.seconds, options.sandbox) for count in options.students]
    print("The targets are met." if all(are_met) else "A target is missed.")
    return 0 if all(are_met) else 1


if __name__ == "__main__":
    sys.exit(main())
