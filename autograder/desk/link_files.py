"""The files of the link's screen: slips, a student's saved work, the static site, Capytale's files."""

from collections.abc import Sequence

from autograder.classroom import saved_work
from autograder.classroom.accounts import Account
from autograder.classroom.pages import slips_page
from autograder.classroom.status import read_status
from autograder.desk.courses import OpenCourse
from autograder.desk.link import class_link
from autograder.disk import zipped
from autograder.export.command import capytale_files
from autograder.export.site.build import site_files
from autograder.export.site.material import Material
from autograder.messages import say
from autograder.model import Refusal


def link_file(desk: OpenCourse, class_name: str, kind: str, chosen: Sequence[str]) -> tuple[bytes, str]:
    """A file's content and its name, as `read_file` gives them. `chosen` are ids of students, or stages."""
    if kind in ("site", "capytale"):
        for stage in chosen:
            desk.course.check_releasable(stage)
    if kind == "site":
        return zipped(site_files(Material(desk.course, sorted(chosen)))), "site.zip"
    if kind == "capytale":
        by_stage = {stage: capytale_files(desk.course, stage) for stage in chosen}
        files = {
            f"{stage}/{name}": text.encode() for stage in chosen for name, text in by_stage[stage].items()
        }
        return zipped(files), "capytale.zip"
    store, accounts = class_link(desk, class_name)
    students = _among(accounts, chosen) if chosen else accounts
    with store.reading() as database:
        if kind == "work" and chosen:
            return zipped(dict(saved_work.whole_folder(database, students[0].id))), f"{students[0].name}.zip"
        status = read_status(database)
    # An address that only this machine can open is of no use on a slip.
    address = status.addresses[0] if status.addresses and not status.is_local else ""
    return slips_page(class_name, students, address).encode(errors="replace"), ""


def _among(accounts: Sequence[Account], student_ids: Sequence[str]) -> list[Account]:
    if found := [account for account in accounts if account.id in student_ids]:
        return found
    raise Refusal(say("desk.error.no-student"))
