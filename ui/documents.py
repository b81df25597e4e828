"""Opening, saving and leaving, without ever losing work."""

import itertools
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import platformdirs

from ..scene import PROJECT_SUFFIX, Scene, open_scene, project, save_project
from ..scene.jobs import Job
from ..splats import JellysplatError, load_cameras
from ..splats.formats import READABLE_SUFFIXES, Progress
from .dialogs.dialog import Question
from .dialogs.files import OpenDialog, SaveDialog
from .feeder import Feeder
from .session import Session

Opener = Callable[[Progress], Scene]
_BUILT_IN = "toy"
_LONGEST_STEM = 48


class Documents:
    def __init__(self, session: Session, on_opened: Callable[[], None]) -> None:
        self.folder = Path.cwd()
        """Where the next file dialog starts."""
        self.failure: JellysplatError | None = None
        """Why the scene that the window was started with did not open."""
        self.may_close = False
        self._session, self._on_opened = session, on_opened

    @property
    def name(self) -> str:
        scene = self._session.scene
        path = scene.project_path or next(iter(scene.sources or ()), None)
        if path is None:
            return "" if scene.sources is None else _BUILT_IN
        return (
            path.name if scene.project_path or len(scene.sources or ()) == 1 else path.parent.name
        )

    @property
    def title(self) -> str:
        """For the window's frame."""
        name = self.name.encode(errors="replace").decode()
        return f"{'• ' * self._session.scene.dirty}{name}{' – ' * bool(name)}jellysplat"

    def suggestion(self, ending: str, folder: Path | None = None) -> Path:
        """A name that nothing has yet, made of the scene's and `ending`."""
        stem, folder = Path(self.name).stem[:_LONGEST_STEM], folder or self.folder
        stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        paths = (folder / f"{each}{ending}" for each in stems)
        return next(path for path in paths if not os.path.lexists(path))

    def start_with(self, opener: Opener) -> None:
        self._load("Opening", opener, at_start=True)

    def browse(self) -> None:
        suffixes = (*READABLE_SUFFIXES, PROJECT_SUFFIX)
        title = "Open a capture or a project"
        self._session.dialogs.show(OpenDialog(title, self.folder, suffixes, self.open))

    def open(self, paths: Sequence[Path]) -> None:
        """The open scene stays until the new one is known to be good."""
        if len(paths) == 1 and _holds_cameras(paths[0]):
            self._session.attempt(self._load_cameras, paths[0])
        elif paths:
            label = f"Opening {paths[0].name}"
            self._load(label, lambda progress: open_scene(*paths, progress=progress))

    def browse_for_cameras(self) -> None:
        def accept(paths: Sequence[Path]) -> None:
            self._session.attempt(self._load_cameras, paths[0])

        self._session.dialogs.show(OpenDialog("Load cameras", self.folder, [".json"], accept))

    def save(self, then: Callable[[], object] | None = None) -> None:
        path = self._session.scene.project_path
        if path is None:
            self.save_as(then)
        else:
            self._write(path, True, then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        self.ask_where(
            "Save the project",
            PROJECT_SUFFIX,
            [PROJECT_SUFFIX],
            lambda path, overwrite: self._write(path, overwrite, then),
        )

    def ask_where(
        self,
        title: str,
        ending: str,
        suffixes: Sequence[str],
        write: Callable[[Path, bool], object],
    ) -> None:
        """Have the user name a file. `write` is also told whether they agreed to replace one."""

        def accept(path: Path, overwrite: bool) -> None:
            self.folder = path.parent
            write(path, overwrite)

        # A capture may well lie on a read-only disk.
        folder = self.folder if os.access(self.folder, os.W_OK) else Path.home()
        dialogs = self._session.dialogs
        dialogs.show(SaveDialog(title, self.suggestion(ending, folder), suffixes, dialogs, accept))

    def quit(self) -> None:
        def leave() -> None:
            self.may_close = True

        if self._session.exporting.busy:
            answers = {"Stop and quit": lambda: self._after_asking_to_save(leave)}
            text = "Quitting now stops it before it is finished."
            self._session.dialogs.show(Question("An export is running", text, answers))
        else:
            self._after_asking_to_save(leave)

    def rescue(self) -> Path | None:
        """Save any unsaved work at once, where it overwrites nothing, and say where."""
        scene = self._session.scene
        scene.stop_recording()
        if not scene.dirty or self.may_close:
            return None
        folder = platformdirs.user_data_path("jellysplat", ensure_exists=True)
        path = self.suggestion(time.strftime("-rescued-%Y%m%d-%H%M%S") + PROJECT_SUFFIX, folder)
        save_project(scene, path)
        return path

    def _load_cameras(self, path: Path) -> None:
        self._session.scene.cameras = tuple(load_cameras(path))
        self._session.navigator.jump_to_camera(0)

    def _load(self, label: str, opener: Opener, *, at_start: bool = False) -> None:
        session = self._session

        def load(progress: Progress) -> tuple[Scene, Feeder] | JellysplatError:
            try:
                scene = opener(progress)
            except JellysplatError as error:
                return error
            progress(1)
            feeder = session.new_feeder(scene)
            progress(1)
            return scene, feeder

        def loaded(result: tuple[Scene, Feeder] | JellysplatError) -> None:
            if isinstance(result, JellysplatError):
                self.failure = result if at_start else None
                raise result
            # Saving may change the very project that was read, so it is read again after that.
            again = partial(self._load, label, opener) if result[0].project_path else None
            self._after_asking_to_save(lambda: self._show(*result), again)

        session.loading.abandon()
        session.loading.add(lambda progress: Job(label, lambda: load(progress), loaded))

    def _show(self, scene: Scene, feeder: Feeder) -> None:
        self._session.show(scene, feeder)
        self._on_opened()
        if path := scene.project_path or next(iter(scene.sources or ()), None):
            self.folder = path.parent

    def _after_asking_to_save(
        self, go_on: Callable[[], object], after_saving: Callable[[], object] | None = None
    ) -> None:
        scene = self._session.scene
        scene.release()
        scene.stop_recording()
        if not scene.dirty:
            go_on()
            return
        answers = {"Don't save": go_on, "Save": lambda: self.save(after_saving or go_on)}
        text = f"The work on {self.name} is not saved. Without saving, it is lost."
        self._session.dialogs.show(Question("Save your work?", text, answers))

    def _write(self, path: Path, overwrite: bool, then: Callable[[], object] | None) -> None:
        session, scene = self._session, self._session.scene

        def plan(_: Progress) -> Job[None]:
            job = project.saving(scene, path, overwrite=overwrite)

            def saved(result: None) -> None:
                job.apply(result)
                session.toasts.success(f"Saved {path}")
                if then is not None:
                    # Asks again if there was more work while the file was being written.
                    self._after_asking_to_save(then)

            return replace(job, apply=saved)

        session.saving.add(plan)


def _holds_cameras(path: Path) -> bool:
    """The only other JSON that opens is a SOG's `meta.json` or `lod-meta.json`."""
    return path.suffix.lower() == ".json" and not path.name.lower().endswith("meta.json")
