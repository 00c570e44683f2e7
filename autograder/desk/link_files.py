"""The link's files that the teacher opens: the slips with the codes, and a student's saved work."""

from collections.abc import Sequence

from autograder.classroom import saved_work
from autograder.classroom.accounts import Account
from autograder.classroom.pages import slips_page
from autograder.classroom.status import is_running, read_status
from autograder.desk.courses import OpenCourse
from autograder.desk.link import class_link
from autograder.disk import zipped
from autograder.messages import say
from autograder.model import Refusal


def slips(desk: OpenCourse, class_name: str, student_ids: Sequence[str]) -> bytes:
    """The page of these students' slips. With no id, that of the whole class."""
    store, accounts = class_link(desk, class_name)
    students = [_account_of(accounts, each) for each in student_ids] or accounts
    with store.reading() as database:
        status = read_status(database)
    # An address that only this machine can open is of no use on a slip.
    address = status.addresses[0] if is_running(store) and status.addresses and not status.is_local else ""
    return slips_page(class_name, students, address).encode(errors="replace")


def saved_folder(desk: OpenCourse, class_name: str, student_id: str) -> tuple[bytes, str]:
    """A zip of all that a student has saved, and its name."""
    store, accounts = class_link(desk, class_name)
    name = _account_of(accounts, student_id).name
    with store.reading() as database:
        files = dict(saved_work.whole_folder(database, student_id))
    # The class's saves wait for a transaction, so the zip is made after it.
    return zipped(files), f"{name}.zip"


def _account_of(accounts: Sequence[Account], student_id: str) -> Account:
    for account in accounts:
        if account.id == student_id:
            return account
    raise Refusal(say("desk.error.no-student"))
