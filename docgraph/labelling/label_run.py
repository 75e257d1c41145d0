"""The run folder that labelling leaves. Each fit is made beside it, and then takes its place."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from docgraph.errors import ConfigError, DocgraphError
from docgraph.labelling.lesson import SETTINGS, Lesson
from docgraph.reading.pool import usable_cores

# Hidden, so that its links are not taken for documents where the run lies among those.
_LESSON = ".labelled"
_ORIGIN = f"{_LESSON}/origin.json"
_REPLACED = "before"
# What `docgraph test` leaves in a run, which is true only of the model that it tested.
_TEST_RESULTS = ("metrics.json", "predictions.jsonl")
_NICENESS = 10
_SECONDS_BETWEEN_LOOKS = 0.1


def choose_run(root: Path, wanted: Path | None) -> Path:
    """Only what labelling this same folder left is ever replaced."""
    if wanted and not _is_free(wanted, root):
        raise ConfigError(f"{wanted} holds other work. Give another --run_dir, or leave it out.")
    name = f"label-{root.resolve().name}"
    paths = (Path("runs", f"{name}-{n}" if n > 1 else name) for n in itertools.count(1))
    return wanted or next(path for path in paths if _is_free(path, root))


def _origin(run: Path) -> dict[str, object]:
    try:
        return json.loads((run / _ORIGIN).read_bytes())
    except (OSError, ValueError):
        return {}


def _is_free(run: Path, root: Path) -> bool:
    if not run.exists() or (run.is_dir() and not any(run.iterdir())):
        return True
    return _origin(run).get("root") == str(root.resolve())


def _keep_the_rest(replaced: Path, run: Path) -> None:
    """What the new run lacks is the user's own, such as the results of `predict`."""
    for path in replaced.iterdir() if replaced.is_dir() else ():
        if path.name not in _TEST_RESULTS and not os.path.lexists(run / path.name):
            run.mkdir(exist_ok=True)
            path.rename(run / path.name)


@dataclass(frozen=True)
class LabelRun:
    path: Path
    root: Path
    # For `docgraph fit`, after the lesson's own settings.
    flags: Sequence[str]
    password: str | None = field(default=None, repr=False)

    @property
    def model(self) -> Path:
        return self.path / "model"

    @property
    def _origin(self) -> dict[str, object]:
        return {"root": str(self.root.resolve()), "flags": list(self.flags)}

    def last_lesson(self) -> Lesson | None:
        """What its model learned, if an earlier sitting left one that was fitted in this way."""
        return Lesson.read(self.path / _LESSON) if _origin(self.path) == self._origin else None

    def fit(self, lesson: Lesson, documents: Path, stop: threading.Event) -> bool:
        """Returns whether it came to its end. Raises DocgraphError with the fit's own message."""
        place = self.path.resolve()
        place.parent.mkdir(parents=True, exist_ok=True)
        self._sweep(place)
        prefix = f".{place.name}.{os.getpid()}."
        with tempfile.TemporaryDirectory("", prefix, place.parent, True) as scratch:
            run = Path(scratch, "run")
            goes_on = any(flag.startswith("--init_from") for flag in self.flags)
            lesson.write(run / _LESSON, documents, goes_on)
            (run / _ORIGIN).write_text(json.dumps(self._origin))
            if not self._train(run, stop):
                return False
            config = yaml.safe_load((run / "config.yaml").read_bytes())
            config["run_dir"], config["data"]["root"] = str(self.path), str(self.path / _LESSON)
            text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
            (run / "config.yaml").write_text(text, "utf-8")
            if not _is_free(place, self.root):
                raise ConfigError(f"{self.path} now holds other work, and is left as it is.")
            with suppress(FileNotFoundError):
                place.rename(Path(scratch, _REPLACED))
            run.rename(place)
            _keep_the_rest(Path(scratch, _REPLACED), place)
        return True

    def _train(self, run: Path, stop: threading.Event) -> bool:
        """In a process of its own, which leaves this one without torch, and quick."""
        settings, log = run / _LESSON / SETTINGS, run / "fit.log"
        # -P, as a folder that is being labelled may be the working one, and hold any file.
        line = [sys.executable, "-P", "-m", "docgraph", "fit", f"--config={settings}", *self.flags]
        line += [f"--data.root={run / _LESSON}", f"--run_dir={run}"]
        line += [f"--password={self.password}"] if self.password else []
        environment = {"OMP_NUM_THREADS": str(max(usable_cores() - 1, 1)), **os.environ}
        with (
            log.open("wb") as out,
            subprocess.Popen(
                line, stdin=subprocess.DEVNULL, stdout=out, stderr=out, env=environment
            ) as process,
        ):
            with suppress(OSError):  # It may be lower already.
                own = os.getpriority(os.PRIO_PROCESS, 0)
                os.setpriority(os.PRIO_PROCESS, process.pid, own + _NICENESS)
            while process.poll() is None:
                if stop.wait(_SECONDS_BETWEEN_LOOKS):
                    process.kill()
                    return False
        if process.returncode:
            said = log.read_text(errors="replace").strip()
            _, error, cause = f"\n{said}".rpartition("\nError: ")
            last = said.rpartition("\n")[2] or f"It ended with the status {process.returncode}."
            cause = cause.replace(str(run / _LESSON / "train"), str(self.root))
            raise DocgraphError(
                cause.replace(str(run / _LESSON), str(self.root)) if error else last
            )
        return True

    @staticmethod
    def _sweep(place: Path) -> None:
        """What sittings that were killed left behind."""
        for path in place.parent.iterdir():
            owner = path.name.removeprefix(f".{place.name}.").partition(".")[0]
            if path.name.startswith(f".{place.name}.") and owner.isdecimal():
                try:
                    os.kill(int(owner), 0)
                except ProcessLookupError:
                    _keep_the_rest(path / _REPLACED, place)
                    shutil.rmtree(path, ignore_errors=True)
                except (OSError, OverflowError):
                    pass
