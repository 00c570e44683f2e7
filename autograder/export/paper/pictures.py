"""Keep a page's pictures inside it, and each of them once."""

import base64
import html
import mimetypes
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markupsafe import Markup

from autograder.model import CannotGrade
from autograder.notebook import Cell

IMAGE = re.compile(r"""<img\b[^>]*?\ssrc=(?P<quote>["'])(?P<address>.*?)(?P=quote)[^>]*>""", re.IGNORECASE)
EMBEDDED = re.compile(r'(?<=\s)src="(?P<data>data:image/[\w+.-]+;base64,[\w+/=]+)"')
# A picture of one clear pixel. Without a source, a browser would show the description in place of a picture.
NO_PICTURE = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


def with_pictures_inside(text: str, cell: Cell, folder: Path) -> str:
    """The HTML of a text cell, in which each picture holds its data: an attachment, or a file of `folder`.

    A picture from the web gives way to its address.
    """

    def embed(image: re.Match[str]) -> str:
        address = unquote(html.unescape(image["address"]))
        scheme = urlsplit(address).scheme
        if scheme == "data":
            return image[0]
        if scheme in ("http", "https") or address.startswith("//"):
            return str(Markup('<a href="{0}">{0}</a>').format(address))
        try:
            if scheme == "attachment":
                kind, data = next(iter(cell.attachments[address.removeprefix("attachment:")].items()))
            else:
                kind = mimetypes.guess_type(address)[0]
                data = base64.b64encode((folder / address).read_bytes()).decode()
        except (KeyError, OSError):
            raise CannotGrade(f"{folder}, cell {cell.id}: the picture {address} is missing.") from None
        return image[0].replace(image["address"], f"data:{kind};base64,{''.join(data)}", 1)

    return IMAGE.sub(embed, text)


class SharedPictures:
    """Moves pictures to the page's style sheet, so that thirty subjects do not hold thirty copies of each."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def taken_from(self, body: Markup) -> Markup:
        """Some HTML whose pictures only refer to those of `style`."""

        def refer(found: re.Match[str]) -> str:
            number = self._numbers.setdefault(found["data"], len(self._numbers))
            return f'src="{NO_PICTURE}" data-picture="{number}"'

        return Markup(EMBEDDED.sub(refer, str(body)))

    @property
    def style(self) -> Markup:
        rules = (f'[data-picture="{at}"] {{ content: url({data}); }}' for data, at in self._numbers.items())
        return Markup("\n".join(rules))
