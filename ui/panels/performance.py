"""The foot of the side panel: frame rate, time per stage, splat count and the backend."""

import time
from array import array

import imgui

from .. import theme, widgets
from ..desk import Desk
from ..fonts import fonts
from ..pace import FRAME_BUDGET, PLOTTED_FRAMES
from ..picture import Picture
from ..theme import packed

HEIGHT = 172
REFRESH_SECONDS = 0.18
"""Figures that change every frame cannot be read."""

_BACKENDS = {"cpu": "cpu", "gl": "gl", "hybrid": "hybrid"}
_BACKEND_TIPS = {
    "cpu": "Every stage on the processor's cores",
    "gl": "Every stage in compute shaders; needs OpenGL 4.3",
    "hybrid": "The processor sorts and the GPU blends; needs OpenGL 3.3",
}
_STAGE_COLOURS = (theme.ACCENT, theme.GOLD, theme.GREEN, theme.RED, (0.7, 0.6, 1, 1), theme.MUTED)


class PerformanceFoot:
    def __init__(self) -> None:
        self._read_at, self._read_of = 0.0, None
        self._fps = self._milliseconds = 0.0
        self._stages: dict[str, float] = {}

    def draw(self, desk: Desk) -> None:
        picture = desk.session.picture
        self._read(picture)
        widgets.coloured(f"{self._fps:.0f} FPS" if self._fps else "– FPS", font=fonts.strong)
        imgui.same_line(spacing=10)
        scale = picture.shown.scale if picture.shown else 1
        reduced = f" at {scale:.0%}" if scale < 1 else ""
        widgets.coloured(f"{self._milliseconds:.1f} ms{reduced}", theme.MUTED)
        count = f"{desk.counts.visible:,} splats"
        imgui.same_line(imgui.get_window_content_region_max().x - imgui.calc_text_size(count).x)
        widgets.coloured(count, theme.MUTED)
        _plot(picture)
        self._draw_stages()
        imgui.set_cursor_pos_y(HEIGHT - imgui.get_frame_height() - theme.MARGIN)
        if backend := widgets.choice("backend", _BACKENDS, picture.backend, _BACKEND_TIPS):
            desk.session.switch_backend(backend)

    def _read(self, picture: Picture) -> None:
        now, pace = time.monotonic(), picture.pace
        due = now - self._read_at > REFRESH_SECONDS or picture.settled
        if due and picture.feeder and pace.costs and self._read_of != (id(pace), pace.count):
            self._read_at, self._read_of = now, (id(pace), pace.count)
            self._fps, self._milliseconds = pace.fps, 1000 * pace.costs[-1]
            self._stages = picture.feeder.renderer.stage_times()

    def _draw_stages(self) -> None:
        """A bar cut in proportion, over its legend."""
        draw, (left, top), width = (
            imgui.get_window_draw_list(),
            imgui.get_cursor_screen_pos(),
            widgets.share(1),
        )
        total, start = sum(self._stages.values()) or 1, left
        imgui.push_font(fonts.small)
        for index, (stage, milliseconds) in enumerate(self._stages.items()):
            colour = packed(_STAGE_COLOURS[index % len(_STAGE_COLOURS)])
            end = start + width * milliseconds / total
            draw.add_rect_filled(start, top, end, top + 4, colour)
            x, y, start = left + index % 3 * width / 3, top + 10 + index // 3 * 17, end
            draw.add_rect_filled(x, y + 4, x + 6, y + 10, colour, 2)
            figure = f"{milliseconds:.2f}" if milliseconds < 1 else f"{milliseconds:.1f}"
            draw.add_text(x + 10, y, packed(theme.MUTED), f"{stage} {figure}")
        imgui.pop_font()


def _plot(picture: Picture) -> None:
    costs = picture.pace.costs
    milliseconds = array("f", [0] * (PLOTTED_FRAMES - len(costs)) + [1000 * cost for cost in costs])
    imgui.push_style_var(imgui.STYLE_FRAME_PADDING, (4, 3))
    imgui.plot_histogram(
        "##frame times",
        milliseconds,
        scale_min=0,
        scale_max=max(1000 * FRAME_BUDGET, *milliseconds),
        graph_size=(widgets.share(1), 38),
    )
    imgui.pop_style_var()
