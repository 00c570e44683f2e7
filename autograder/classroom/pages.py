"""The link's own pages: the one that asks for a code, a refusal, and the slips that the teacher prints."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import segno
from jinja2 import Environment, PackageLoader

from autograder.classroom.accounts import Account
from autograder.results.pages import page_environment


def slips_page(class_name: str, accounts: Sequence[Account], address: str) -> str:
    """A slip for each student, with their code. With no `address`, it has a blank for one."""
    qr = qr_code(address) if address else ""
    return render("slips.html", class_name=class_name, accounts=accounts, address=address, qr=qr)


def qr_code(address: str) -> str:
    """A picture of an address, as the `src` of an image."""
    return segno.make_qr(address).svg_data_uri(light="white", omitsize=True)


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    return page_environment().overlay(loader=PackageLoader("autograder.classroom"), cache_size=10)
