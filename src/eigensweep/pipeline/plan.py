"""A planned study: all that its jobs need to know. They read it in place of the config."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, PrivateAttr

from eigensweep.figures.settings import FigureSettings
from eigensweep.pipeline.fingerprint import Code, Scanner, digest
from eigensweep.pipeline.tiling import Tiling
from eigensweep.studies.base import Sweep
from eigensweep.studies.files import listed, short_names

SAVING = "eigensweep.pipeline.chunks"


class Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Snapshot(Stored):
    """The digests that a plan has asked for. A job gets the same, whatever has changed since."""

    files: dict[Path, str] = {}
    modules: dict[str, Code] = {}
    _scanner: Scanner = PrivateAttr(default_factory=Scanner)

    @classmethod
    def taken_by(cls, scanner: Scanner) -> Snapshot:
        snapshot = cls()
        snapshot._scanner = scanner
        return snapshot

    def file(self, path: Path) -> str:
        if path not in self.files:
            self.files[path] = self._scanner.file(path)
        return self.files[path]

    def code(self, *modules: str) -> Code:
        key = " ".join(sorted(set(modules)))
        if key not in self.modules:
            self.modules[key] = self._scanner.code(*key.split())
        return self.modules[key]


class PlannedSweep(Stored):
    sweep: Sweep
    recipe: str
    """The digest of all that a cell depends on, apart from its coordinates."""
    tiling: Tiling


class PlannedVariant(Stored):
    """The study at one combination of the values in `vary`."""

    label: str
    dataset: PlannedSweep | None
    sweeps: list[PlannedSweep]


class StudyPlan(Stored):
    name: str
    folder: Path
    """That of the config."""
    spec: dict[str, Any]
    topic: str
    seed: int
    chunk_seconds: float
    vary: dict[str, list[Any]]
    variants: list[PlannedVariant]
    reads: tuple[Path, ...]
    summary: str | None
    figures: dict[str, str]
    figure_settings: FigureSettings
    table: str | None
    snapshot: Snapshot
    renamed_from: str | None = None

    def all_sweeps(self) -> Iterator[PlannedSweep]:
        for variant in self.variants:
            yield from filter(None, [variant.dataset, *variant.sweeps])

    def code(self, sweep: Sweep) -> Code:
        return self.snapshot.code(*sweep.modules, SAVING)

    def inputs(self, sweep: Sweep) -> dict[Path, str]:
        """The SHA-256 of each file that the sweep reads."""
        paths = (*sweep.paths, *self.reads, *self.code(sweep).reads)
        return {path: self.snapshot.file(path) for path in paths}

    def recipe(self, sweep: Sweep, dataset: PlannedSweep | None) -> str:
        inputs = self.inputs(sweep)
        names = short_names(inputs)
        files = {key: [names[path] for path in listed(given)] for key, given in sweep.files.items()}
        contents = {names[path]: sha256 for path, sha256 in inputs.items()}
        source = (dataset.recipe, dataset.sweep.axes) if dataset and sweep.uses_dataset else None
        call = (sweep.function, list(sweep.axes), sweep.arguments, files)
        return digest(call, contents, source, self.code(sweep).ingredients)
