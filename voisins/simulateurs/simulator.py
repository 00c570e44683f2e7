"""Show a simulator: as a widget where there are widgets, else as self-contained HTML."""

import functools
import json
import re
import time
import uuid
from collections.abc import Callable, Sequence
from importlib.resources import files
from importlib.util import find_spec
from typing import Any, Protocol

from autograder import sources_script
from voisins.style import apparences

Json = dict[str, Any]

_WEB = files("voisins.simulateurs") / "web"
_IMPORT = re.compile(r'^import .* from "\./(.+)";\n', re.MULTILINE)
_WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"
# A notebook reopened without its kernel would show JupyterLab's "model not found" under the picture.
_HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(.vs-picture) + .jp-OutputArea-child:not(:has(.vs)),"
    ".jp-OutputArea-child:has(.vs-picture):has(+ .jp-OutputArea-child .vs) { display: none; }</style>"
)
# Controls are of no use on paper. A widget has no picture beside it, and is printed as it is.
_PRINT_THE_PICTURE = (
    "<style>@media print { [id^=vs-] > .vs-picture { display: block; }"
    "[id^=vs-] > .vs-picture ~ .vs { display: none; } }</style>"
)


class Picture(Protocol):
    def _repr_html_(self) -> str: ...


def class_looks(classes: Sequence[str]) -> list[Json]:
    """The classes as the JavaScript parts take them."""
    return [
        {"name": name, "colour": look.couleur, "shape": look.forme}
        for name, look in apparences(classes).items()
    ]


class Simulator:
    """`web/NAME.js` drawing `model`.

    `answer` runs a student's code on a request from the page, and `sources` is the text of that code. With no
    widget, only `opening`, the page's first request, is answered. `picture` stands in where no script runs.
    """

    def __init__(
        self,
        name: str,
        model: Json,
        picture: Picture,
        answer: Callable[[Any], Json] | None = None,
        opening: Any = None,
        sources: Sequence[Json] = (),
    ) -> None:
        self.name = name
        self.model = model
        self.picture = picture
        self.answer = answer
        self.sources = list(sources)
        self._first_request = opening

    @functools.cached_property
    def opening(self) -> Json | None:
        if self.answer is None:
            return None
        return {"request": self._first_request, "reply": self.answer(self._first_request)}

    def __repr__(self) -> str:
        return "Simulateur : il s'affiche dans un notebook, en dernière ligne d'une cellule."

    def html(self) -> str:
        """A fragment that holds everything, and works with no kernel and no network."""
        key = uuid.uuid4().hex
        saved = {"opening": self.opening, "madeAt": time.time() * 1000}
        payload = json.dumps(self._payload(key) | saved).replace("<", "\\u003c")
        launch = f'start(document.getElementById("vs-{key}"), mount, {payload});'
        return (
            f'<div id="vs-{key}">{self._still(key)}</div>{_PRINT_THE_PICTURE}'
            f'<script>(() => {{"use strict";\n{self._script()}\n{launch}\n}})();</script>'
        )

    def _repr_html_(self) -> str:
        return self.html()

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if find_spec("anywidget") is None:
            display({"text/html": self.html(), "text/plain": repr(self)}, raw=True)
            return
        from voisins.simulateurs.widget import SimulatorWidget

        key = uuid.uuid4().hex
        widget = SimulatorWidget(self._script(), self._payload(key), self.answer)
        # Two outputs, since a front end that knows widgets never falls back on another type of the same one.
        display({"text/html": self._still(key) + _HIDE_DEAD_WIDGET, "text/plain": repr(self)}, raw=True)
        view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        display({_WIDGET_TYPE: view, "text/plain": ""}, raw=True)

    def _still(self, key: str) -> str:
        return (
            f'<div class="vs-picture vs-picture-{key}">{self.picture._repr_html_()}'
            '<p class="screen-only">'
            "<em>Image fixe. Pour la manipuler, exécutez les cellules depuis le haut.</em></p></div>"
        )

    def _payload(self, key: str) -> Json:
        sheets = [_WEB / "base.css", _WEB / f"{self.name}.css"]
        return {
            "name": self.name,
            "model": self.model,
            "css": "".join(sheet.read_text(encoding="utf-8") for sheet in sheets if sheet.is_file()),
            "sources": self.sources,
            "hasStudent": self.answer is not None,
            "pictureClass": f"vs-picture-{key}",
        }

    def _script(self) -> str:
        """Join the modules into one script, each after those that it imports."""
        sources: dict[str, str] = {}

        def add(file: str) -> None:
            if file not in sources:
                source = (
                    sources_script() if file == "sources.js" else (_WEB / file).read_text(encoding="utf-8")
                )
                for imported in _IMPORT.findall(source):
                    add(imported)
                sources[file] = re.sub(r"(?m)^export ", "", _IMPORT.sub("", source))

        add("host.js")
        add(f"{self.name}.js")
        return "".join(sources.values())
