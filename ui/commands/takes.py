"""Commands on takes."""

from ...scene import Take
from ..desk import Desk
from ..fonts import Icon
from .command import command


@command("Record", Icon.RECORD, "Start or stop recording the camera and the bodies", "T")
def record(desk: Desk) -> None:
    scene = desk.scene
    if scene.recording is None:
        scene.paused = False
        scene.start_recording()
    elif scene.stop_recording():
        desk.tab = "Record"


@command("Turntable", Icon.TURNTABLE, "Add a take that circles this pose once")
def turntable(desk: Desk) -> None:
    take = desk.scene.turntable()
    desk.scene.add_take(take)
    play(desk, take)


@command("Replay", Icon.PLAY, "Replay the last take, or stop", "P", when=lambda d: d.scene.takes)
def replay(desk: Desk) -> None:
    if desk.scene.replay is None:
        play(desk, desk.scene.takes[-1])
    else:
        desk.session.navigator.end_replay()


def play(desk: Desk, take: Take) -> None:
    desk.pointer.cancel()
    desk.scene.paused = False
    desk.scene.play(take)
