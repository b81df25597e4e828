"""What floats over the picture: progress, messages, hints and the replay's controls."""

import time
from itertools import accumulate

import imgui

from ...scene.takes.take import Replay
from .. import theme, widgets
from ..commands import bodies, selection, view
from ..desk import Desk
from ..fonts import Icon, fonts
from ..gl import Viewport
from ..tasks import Lane
from ..theme import MARGIN
from ..tools.catalogue import Hint

CARD_WIDTH = 310
SHOWN_AFTER = 0.2
"""Seconds; quicker work would only make its card flicker."""
EXPLAINED_AFTER = 3
SLOW_FRAME = 1.5
_HINT_PADDING = 34


def progress_cards(desk: Desk, viewport: Viewport) -> None:
    session, now = desk.session, time.monotonic()
    lanes = [lane for lane in session.lanes if lane.task and now - lane.task.started > SHOWN_AFTER]
    feeder = session.picture.feeder
    drawing = feeder is not None and now - (feeder.busy_since or now) > SLOW_FRAME
    if not (lanes or drawing):
        return
    x, y = viewport.at(0.5, 0.45 if feeder is None else 0)
    with widgets.card("progress", (x, y + MARGIN + 44 * _has_badge(desk)), (0.5, 0)):
        for index, lane in enumerate(lanes):
            _draw_task(index, lane, now, may_cancel=feeder is not None)
        if not lanes:
            imgui.text("Drawing…")
            widgets.progress_bar(None, CARD_WIDTH)


def _draw_task(index: int, lane: Lane, now: float, *, may_cancel: bool) -> None:
    if (task := lane.task) is None:
        return
    percent = "…" if task.fraction is None else f"  {task.fraction:.0%}"
    imgui.align_text_to_frame_padding()
    imgui.text(widgets.shortened(task.label, CARD_WIDTH - 120) + percent)
    if lane.cancellable and may_cancel:
        imgui.same_line(MARGIN + CARD_WIDTH - 70)
        if widgets.button(f"Cancel##task {index}", enabled=not task.cancelled, width=70):
            lane.cancel()
    widgets.progress_bar(task.fraction, CARD_WIDTH)
    if task.fraction is None and now - task.started > EXPLAINED_AFTER:
        text = "The first time includes compiling for this machine."
        widgets.coloured(text, theme.MUTED, fonts.small)


def _has_badge(desk: Desk) -> bool:
    scene = desk.scene
    return scene.recording is not None or (scene.paused and scene.replay is None)


def badge(desk: Desk, viewport: Viewport) -> None:
    """Says that time is being recorded, or stands still."""
    if not _has_badge(desk):
        return
    x, y = viewport.at(0.5, 0)
    with widgets.card("badge", (x, y + MARGIN), (0.5, 0), flags=imgui.WINDOW_NO_INPUTS):
        if (recording := desk.scene.recording) is not None:
            widgets.coloured(f"{Icon.RECORD}  Recording  {recording.seconds:04.1f} s", theme.RED)
        else:
            widgets.coloured(f"{Icon.PAUSE}  Paused: Space goes on", theme.GOLD)


def upright_offer(desk: Desk, viewport: Viewport) -> None:
    """Nothing works well in a scene that lies on its side, so this stays until it is answered."""
    session = desk.session
    if session.doubted_up != desk.scene.up:
        return
    with widgets.card("upright", viewport.at(0.5, 0.2), (0.5, 0), padding=(16, 14)):
        widgets.coloured("This capture does not seem to be upright", font=fonts.strong)
        if widgets.button(f"{Icon.LEVEL}  Stand it up", look=widgets.PRIMARY, width=150):
            session.doubted_up = None
            view.level(desk)
        imgui.same_line()
        if widgets.button("Leave it", width=150):
            session.doubted_up = None


def toast_cards(desk: Desk, viewport: Viewport) -> None:
    """The newest is lowest. A click dismisses one."""
    x, y = viewport.at(0.5, 1)
    y -= 68
    toasts = desk.session.toasts
    for index, toast in enumerate(reversed(toasts.showing())):
        text, width = fonts.plain(toast.text), max(min(viewport.width - 220, 560), 60)
        with widgets.card(f"toast {index}", (x, y), (0.5, 1)):
            widgets.coloured(toast.icon, toast.colour)
            imgui.same_line(spacing=8)
            widgets.wrapped(text, width)
            if imgui.is_window_hovered() and imgui.is_mouse_clicked():
                toasts.dismiss(toast)
            y -= imgui.get_window_height() + theme.GAP


def foot_card(desk: Desk, viewport: Viewport) -> None:
    x, y = viewport.at(0.5, 1)
    anchor = (x, y - MARGIN)
    if (replay := desk.scene.replay) is not None:
        with widgets.card("replay", anchor, (0.5, 1), padding=(8, 8)):
            _draw_replay(desk, replay, min(viewport.width / 2, 380))
    elif len(desk.scene.splats):
        with widgets.card("hints", anchor, (0.5, 1), flags=imgui.WINDOW_NO_INPUTS):
            for keys, meaning in _fitting(_hints(desk), viewport.width - 4 * MARGIN):
                widgets.keycap(keys)
                imgui.same_line()
                widgets.coloured(meaning, theme.MUTED)
                imgui.same_line(spacing=16)


def _hints(desk: Desk) -> tuple[Hint, ...]:
    """The tool's, with what the user is likeliest to want next."""
    tool = desk.toolbox.tool
    if tool.selects and desk.counts.selected:
        return ((selection.soften.keys[0], "make it a soft body"), *tool.hints[:-1])
    if not (tool.selects or desk.scene.bodies):
        return (("Drag", "orbit"), ("Wheel", "zoom"), ("Double click", "focus"))
    return tool.hints


def _fitting(hints: tuple[Hint, ...], room: float) -> list[Hint]:
    """As many of the first as there is room for."""
    ends = accumulate(imgui.calc_text_size("".join(hint)).x + _HINT_PADDING for hint in hints)
    return [hint for hint, end in zip(hints, ends, strict=True) if end <= room]


def _draw_replay(desk: Desk, replay: Replay, width: float) -> None:
    icon = Icon.PLAY if desk.scene.paused else Icon.PAUSE
    bodies.pause.button(desk, 38, label=f"{icon}##Pause replay")
    imgui.same_line()
    imgui.set_next_item_width(width)
    length = replay.take.seconds
    form = f"%.2f of {length:.2f} s"
    if (seconds := widgets.slider("##Replay time", replay.seconds, (0, length), form)) is not None:
        replay.seconds, desk.scene.paused = min(seconds, length - 1e-6), True
    imgui.same_line()
    if widgets.button("Back to live", "Leave the replay  (Esc)"):
        desk.session.navigator.end_replay()
