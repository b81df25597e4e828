"""The command line's grammar. It imports nothing heavy, so that `--help` is instant."""

import argparse
import difflib
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

_COMMANDS = {
    "view": "open the viewer; this is what happens with no command",
    "render": "draw one picture, or one for each camera",
    "record": "write a clip: a project's take or, by default, the demo",
    "convert": "write splats in another format; a project is written as it is posed",
    "info": "describe a capture or a project",
    "bench": "time the renderer, still and moving",
    "doctor": "report GL, GPU and CPU features, and which backends work",
}
_NEED_A_FILE = ("convert", "info")
_OUTPUTS = {
    "render": "a .png or .jpg; with --cameras, a folder for <img_name>.png",
    "record": "an .mp4, a .gif, or a folder for numbered frames",
    "convert": "a .ply, .spz, .splat or .mspl",
}


class UsageError(Exception):
    """The command line is wrong."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Options that a command does not have read as None."""
    end = words.index("--") if "--" in words else len(words)
    words, literal_files = _with_values_joined(words[:end]), words[end + 1 :]
    command = next((word for word in words if not word.startswith("-")), None)
    if command in _COMMANDS:
        words.remove(command)
    else:
        _check_not_mistyped(command or "")
        command = "view"
    absent = {name.lstrip("-").replace("-", "_"): None for name, _, _ in _options()}
    options = argparse.Namespace(command=command, files=[], **absent)
    parser = _parser(command)
    vars(options).update(vars(parser.parse_intermixed_args(words)))
    options.files = [*options.files, *map(Path, literal_files)]
    if command in _NEED_A_FILE and not options.files:
        parser.error("name at least one FILE")
    return options


def _check_not_mistyped(word: str) -> None:
    """A first word that is neither a command nor a file may be a slip for a command."""
    if word.isalpha() and not Path(word).exists():
        near = difflib.get_close_matches(word.lower(), _COMMANDS, n=1, cutoff=0.75)
        hint = f"did you mean `{near[0]}`?" if near else "see `jellysplat --help`"
        raise UsageError(f"{word}: no such command, file or folder; {hint}")


def _with_values_joined(words: Sequence[str]) -> list[str]:
    """argparse would take a value such as -y for an option, but never in the form --up=-y."""
    valued = [name for name, _, settings in _options() if "action" not in settings]
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in (*valued, "-o", "--output") and not word.startswith("--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _parser(command: str) -> _Parser:
    if command == "view":
        listing = (f"  {name:9} {summary}" for name, summary in _COMMANDS.items())
        parser = _Parser(
            "jellysplat",
            usage="jellysplat [COMMAND] [FILE...] [options]",
            description="Open a 3D Gaussian splat capture, then grab it, wobble it and record it."
            "\n\ncommands, each with its own --help:\n" + "\n".join(listing),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.add_argument("--version", action="store_true", help="show the version and exit")
    else:
        output = " -o OUT" if command in _OUTPUTS else ""
        usage = None if command == "doctor" else f"%(prog)s [FILE...]{output} [options]"
        parser = _Parser(f"jellysplat {command}", usage, description=_COMMANDS[command])
    if command != "doctor":
        files = "captures, a folder of chunks, or a .jelly project"
        files += "" if command in _NEED_A_FILE else " (default: the built-in toy)"
        parser.add_argument("files", nargs="*", type=_path, metavar="FILE", help=files)
    if command in _OUTPUTS:
        parser.add_argument(
            "-o", "--output", required=True, type=_path, metavar="OUT", help=_OUTPUTS[command]
        )
    for name, commands, settings in _options():
        if command in commands.split():
            parser.add_argument(name, **settings)
    return parser


def _options() -> list[tuple[str, str, dict[str, Any]]]:
    """Each option's name, the commands that have it, and its settings."""

    def option(name: str, commands: str, help: str, **settings: Any) -> Any:
        return name, commands, {"help": help, **settings}

    def flag(name: str, commands: str, help: str) -> Any:
        return option(name, commands, help, action="store_true")

    def switch(name: str, commands: str, help: str) -> Any:
        return option(name, commands, help, action=argparse.BooleanOptionalAction)

    drawing, writing = "view render record bench", "render record convert"
    backends = ("auto", "cpu", "gl", "hybrid")
    return [
        flag("--overwrite", writing, "replace existing files, but never the capture"),
        option(
            "--backend",
            drawing,
            "default: auto, the fastest that works",
            choices=backends,
            default="auto",
        ),
        option("--size", drawing, "in pixels, such as 1280x720", type=_size, metavar="WxH"),
        option(
            "--background",
            drawing,
            "a name, #rrggbb, or R,G,B from 0 to 1 or to 255",
            type=_colour,
            metavar="COLOUR",
        ),
        option(
            "--up",
            f"{drawing} convert info",
            "such as -y or +z, or X,Y,Z (default: the file's, or -y)",
            type=_up,
            metavar="AXIS",
        ),
        switch("--antialias", f"{drawing} convert", "override the file's anti-aliasing flag"),
        option("--cameras", drawing, "Inria's cameras.json", type=_path, metavar="JSON"),
        option(
            "--camera",
            "view render record",
            "look through this camera: its img_name, or its number from 0",
            metavar="NAME",
        ),
        option(
            "--subject",
            drawing,
            "auto (the default), all, or a point X,Y,Z on the object",
            type=_subject,
        ),
        option(
            "--cage",
            drawing,
            "a soft body (fitted, the default), or a box on springs",
            choices=("fitted", "box"),
        ),
        switch("--show-cage", "render record", "draw the cage (default: only in the box's demo)"),
        flag("--alpha", "render record", "a transparent background; PNG only"),
        option(
            "--take",
            "record",
            "a project's take, by name or number from 1 (default: its last), or demo, or turntable",
            metavar="NAME",
        ),
        option("--fps", "record", "frames a second (default: 30)", type=float, default=30),
        option(
            "--frames",
            "record",
            "only frames A to B - 1 of the clip, under the same names",
            type=_frames,
            default=slice(None),
            metavar="A:B",
        ),
        flag("--ply", "record", "fill the folder with posed PLY files, not pictures"),
        option(
            "--body",
            "convert",
            "only this body of a project, numbered from 1",
            type=_count,
            metavar="N",
        ),
        option(
            "--frames",
            "bench",
            "frames timed for each camera (default: 30)",
            type=_count,
            default=30,
            metavar="N",
        ),
        flag("--json", "bench", "print the results as JSON"),
    ]


def _path(text: str) -> Path:
    """An empty name, as from an unset shell variable, would mean the working folder."""
    if not text:
        raise argparse.ArgumentTypeError("the name is empty")
    return Path(text)


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9][0-9]{0,5})[xX×]([1-9][0-9]{0,5})", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1920x1080")
    return int(match[1]), int(match[2])


def _count(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _frames(text: str) -> slice:
    match = re.fullmatch(r"([0-9]{0,9}):([0-9]{0,9})", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 30:60")
    return slice(*(int(end) if end else None for end in match.groups()))


def _triple(text: str, wanted: str) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, re.split(r"\s*,\s*|\s+", text.strip("()[] "))))
    except ValueError:
        numbers = ()
    if len(numbers) != 3 or not all(map(math.isfinite, numbers)):
        raise argparse.ArgumentTypeError(f"{text!r} is not {wanted}")
    return numbers


def _up(text: str) -> str | tuple[float, ...]:
    return text if re.fullmatch(r"(?i)[+-]?[xyz]", text) else _triple(text, "an axis such as -y")


def _subject(text: str) -> str | tuple[float, ...]:
    return text if text in ("auto", "all") else _triple(text, "auto, all or a point X,Y,Z")


def _colour(text: str) -> tuple[float, ...]:
    from PIL import ImageColor

    try:
        # A shell takes an unquoted # for a comment, so people leave it out.
        colour, top = ImageColor.getrgb(re.sub(r"(?i)^(?=[0-9a-f]{6}$)", "#", text)), 255
    except ValueError:
        colour = _triple(text, "a colour such as white, #203040 or 0.1,0.2,0.3")
        top = 255 if max(colour) > 1 and all(map(float.is_integer, colour)) else 1
    if colour[3:] not in ((), (255,)):
        raise argparse.ArgumentTypeError(f"{text!r} is not opaque; see --alpha")
    if not all(0 <= channel <= top for channel in colour):
        raise argparse.ArgumentTypeError(f"{text!r}: R,G,B run from 0 to 1, or are whole up to 255")
    return tuple(channel / top for channel in colour[:3])
