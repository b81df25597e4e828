"""The export dialog: a clip, a picture or posed splats."""

from dataclasses import replace
from typing import Any

import imgui

from ...splats.camera import MAX_PICTURE_SIDE
from .. import widgets
from ..exports import FORMATS, PLY_FRAMES, Exports, Kind, Order
from ..input import Input
from ..session import Session
from .dialog import Dialog
from .files import byte_size

_KINDS: dict[Kind, str] = {"clip": "Clip", "picture": "Picture", "splats": "Posed splats"}
_SIZES = {
    (640, 480): "Small",
    (1280, 720): "720p",
    (1920, 1080): "1080p",
    (3840, 2160): "4K",
    (1080, 1920): "Upright",
    (1080, 1080): "Square",
}
_RATES = {rate: f"{rate} fps" for rate in (24, 25, 30, 50, 60)}


class ExportDialog(Dialog):
    width, tallest = 500, 380

    def __init__(self, session: Session, exports: Exports, kind: Kind | None = None) -> None:
        super().__init__("Export")
        self._session, self._exports, self._order = session, exports, exports.order
        self._estimate: tuple[Order, int] | None = None
        scene = session.scene
        self._change(take=scene.replay.take if scene.replay else (None, *scene.takes)[-1])
        self._choose_kind(kind or exports.order.kind)

    def draw(self, keys: Input) -> None:
        order = self._order
        if kind := widgets.choice("kind", _KINDS, order.kind):
            self._choose_kind(kind)
        imgui.dummy(0, 2)
        widgets.labelled("Format")
        formats = FORMATS[order.kind]
        labels, tips = ({each: getattr(each, key) for each in formats} for key in ("label", "tip"))
        if chosen := widgets.choice("format", labels, order.format, tips):
            self._change(format=chosen)
        if order.kind == "clip":
            self._draw_motion()
        if order.has_pixels:
            self._draw_pixels()
        if order.kind == "splats":
            self._draw_splats()
        if self.buttons(keys, "Export…"):
            self.closed = True
            self._exports.ask_where(self._order)

    def _change(self, **changes: Any) -> None:
        self._order = replace(self._order, **changes)

    def _choose_kind(self, kind: Kind) -> None:
        if kind != self._order.kind:
            self._change(kind=kind, format=FORMATS[kind][0])

    def _draw_motion(self) -> None:
        takes = (None, *self._session.scene.takes)
        names = ["A turntable of this pose", *(f"{t.name}, {t.seconds:.1f} s" for t in takes if t)]
        widgets.labelled("Motion")
        shown = takes.index(self._order.take) if self._order.take in takes else 0
        self._change(take=takes[widgets.menu("motion", names, shown)])
        widgets.labelled("Rate")
        if rate := widgets.choice("rate", _RATES, self._order.fps):
            self._change(fps=rate)
        if self._order.format is PLY_FRAMES:
            if self._estimate is None or self._estimate[0] != self._order:
                size = self._exports.exporter.ply_bytes(self._session.scene, self._order)
                self._estimate = (self._order, size)
            widgets.note(f"The files will take about {byte_size(self._estimate[1])}.")

    def _draw_pixels(self) -> None:
        order = self._order
        widgets.labelled("Size")
        if size := widgets.choice("size", _SIZES, order.size):
            self._change(size=size)
        widgets.labelled("Pixels")
        changed, sides = imgui.input_int2("##Pixels", *self._order.size)
        if changed:
            self._change(size=tuple(min(max(side, 1), MAX_PICTURE_SIDE) for side in sides))
        imgui.dummy(0, 2)
        self._change(cage=widgets.switch("Draw the cage", order.cage))
        if order.can_be_transparent:
            self._change(alpha=widgets.switch("Transparent background", order.alpha))

    def _draw_splats(self) -> None:
        if self._session.body is not None:
            widgets.labelled("Content")
            contents = {False: "All that is visible", True: "This body alone"}
            if (
                body_only := widgets.choice("content", contents, self._order.body_only)
            ) is not None:
                self._change(body_only=body_only)
        widgets.note("An ordinary splat file of the present pose, for any other tool.")
