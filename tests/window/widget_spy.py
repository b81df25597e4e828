"""Notes where imgui puts each control, so that tests can click on it by name."""

import functools
import re

import imgui

_CONTROLS = (
    "button",
    "invisible_button",
    "color_button",
    "slider_float",
    "input_int2",
    "input_text_with_hint",
)
_ICONS = re.compile("[\ue000-\uffff]")


class WidgetSpy:
    """A control is known by its label without icons, by its `##` name, and by both together."""

    def __init__(self, patch=setattr):
        self.rectangles = {}
        for name in _CONTROLS:
            patch(imgui, name, self._noting(getattr(imgui, name)))
        patch(imgui, "new_frame", self._clearing(imgui.new_frame))

    def place(self, name, along=0.5):
        left, top, right, bottom = self.rectangles[name]
        return left + along * (right - left), (top + bottom) / 2

    def _noting(self, control):
        @functools.wraps(control)
        def noting(label, *arguments, **options):
            result = control(label, *arguments, **options)
            text, _, identifier = _ICONS.sub("", label).strip().partition("##")
            for name in (text or identifier, f"{text}##{identifier}"):
                self.rectangles[name] = (*imgui.get_item_rect_min(), *imgui.get_item_rect_max())
            return result

        return noting

    def _clearing(self, new_frame):
        def clearing():
            self.rectangles = {}
            new_frame()

        return clearing
