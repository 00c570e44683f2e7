"""Fill in the templates of the printed pages, which may extend those of the results."""

from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup

from autograder.results.pages import page_environment


def render(template: str, **values: Any) -> str:
    """The whole page that a template makes of these values."""
    page = _environment().get_template(template).render(values)
    # A copy or a name may hold half of a surrogate pair, which no file can store.
    return page.encode(errors="replace").decode()


def block(name: str, *arguments: Any) -> Markup:
    """One piece of a page, made by the macro of this name in `blocks.html`."""
    macro: Callable[..., str] = getattr(_environment().get_template("blocks.html").module, name)
    return Markup(macro(*arguments))


@cache
def _environment() -> Environment:
    loaders = [PackageLoader("autograder.export.paper"), PackageLoader("autograder.results")]
    environment = page_environment().overlay(loader=ChoiceLoader(loaders))
    environment.filters = {**environment.filters, "css_string": _css_string}
    return environment


def _css_string(text: str) -> Markup:
    """A text as a string of CSS. Each sign is written as its code, so that a name cannot end it."""
    escaped = "".join(each if each.isalnum() else f"\\{ord(each):x} " for each in text)
    return Markup(f'"{escaped}"')
