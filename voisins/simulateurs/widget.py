"""The ipywidgets side of a simulator: it carries the page's requests to the kernel, and the replies back."""

import asyncio
from collections.abc import Callable
from typing import Any

import anywidget
import ipywidgets
import traitlets

from voisins.simulateurs.simulator import Json

_RENDER = """export default {
  async render({ model, el }) {
    const channel = await model.widget_manager.get_model(model.get("channel_id"));
    return start(el, mount, model.get("payload"), channel);
  },
};"""


class SimulatorWidget(anywidget.AnyWidget):
    """Draws a simulator. Its messages go through a second widget, the channel, which is never shown.

    When a busy browser takes over 2 s to load a widget's script, anywidget still draws it, but drops for good
    every message that the kernel sends to it. A plain widget has no script to wait for.
    """

    _esm = traitlets.Unicode().tag(sync=True)
    payload = traitlets.Dict().tag(sync=True)
    channel_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, script: str, payload: Json, answer: Callable[[Any], Json] | None) -> None:
        channel = ipywidgets.DOMWidget()
        super().__init__(_esm=script + _RENDER, payload=payload, channel_id=channel.model_id)
        if answer is None:
            return
        loop = asyncio.get_running_loop()

        def reply(message: Json) -> None:
            channel.send({"id": message["id"], "reply": answer(message["request"])})

        # Widget messages may arrive on another thread. A student's code must not run there, beside a cell.
        channel.on_msg(lambda _widget, message, _buffers: loop.call_soon_threadsafe(reply, message))
