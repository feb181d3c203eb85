"""What the job of each stage does. Its modules are imported here, under the eyes of a witness."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from eigensweep.errors import InputError
from eigensweep.pipeline.fingerprint import Ingredients, Scanner, own_packages
from eigensweep.pipeline.freshness import Freshness
from eigensweep.pipeline.jobs import Job, sources
from eigensweep.pipeline.plan import StudyPlan
from eigensweep.pipeline.store import Store
from eigensweep.pipeline.witness import Witness, changed
from eigensweep.progress import track
from eigensweep.startup import loading
from eigensweep.studies import allow_imports_from
lazy from eigensweep.figures.rendering import render, save_figure
lazy from eigensweep.io.netcdf import open_result
lazy from eigensweep.pipeline.chunks import load_values, save_chunk
lazy from eigensweep.pipeline.results import provenance, write_renamed, write_result, write_whole

if TYPE_CHECKING:
    import xarray as xr


class Execution:
    def __init__(
        self, job: Job, plan: StudyPlan, store: Store, unwatched: list[ModuleType]
    ) -> None:
        self.job, self.plan, self.store = job, plan, store
        modules = {*job.modules, *(m for each in plan.all_sweeps() for m in each.sweep.modules)}
        allow_imports_from(plan.folder, modules)
        self.witness = Witness(own_packages(*modules), plan.folder, unwatched)
        self.inherited: Ingredients = {}

    def run(self) -> None:
        job, copy = self.job, self.store.copy_for(self.job)
        with self.witness.watching_imports():
            if copy.exists():
                return self._take_over(copy)
            self._check_needs()
            with loading():
                for module in job.modules:
                    import_module(module)
            return {
                "dataset": self._simulate,
                "chunk": self._compute,
                "result": self._gather,
                "figure": self._draw,
                "table": self._tabulate,
            }[job.stage]()

    def _check_needs(self) -> None:
        for needed in (part for job in self.job.needs for part in job.parts):
            output = needed.outputs[0]
            receipt = self.store.receipt(output)
            if not (
                receipt
                and receipt.digest == needed.digest
                and self.store.is_intact(output, receipt)
            ):
                path = self.store.folder / output
                raise InputError(f"{path} is damaged: run the command again to recompute it.")
            for label, content in receipt.observed.items():
                if self.inherited.setdefault(label, content) != content:
                    raise changed(f"the {label}")
        self.store.save_stamps()

    def _observed(self, job: Job) -> Ingredients:
        planned = job.ingredients or sources(self.plan, filter(None, [job.sweep, job.simulation]))
        # Input files have their names from the study, and are watched by their paths.
        code = {label: v for label, v in planned.items() if not label.startswith("file ")}
        return self.inherited | self.witness.testify(code | self.inherited)

    @contextmanager
    def _writing(self, job: Job) -> Iterator[list[Path]]:
        try:
            with self.store.writing(job, lambda: self._observed(job)) as paths:
                yield paths
        except RuntimeError as error:
            if not str(error).startswith("NetCDF"):  # how netCDF4 reports a full disk
                raise
            path = self.store.folder / job.outputs[0]
            raise OSError(f"{path} cannot be written ({error})") from error

    def _take_over(self, copy: Path) -> None:
        with self._writing(self.job) as (path,):
            self.inherited = write_renamed(copy, self.plan.name, path)
        copy.unlink()
        if self.job.stage == "result":
            self.store.save_plan(self.plan, finished=True)

    def _computed(self, job: Job) -> xr.Dataset:
        assert job.sweep is not None
        for sweep in filter(None, [job.sweep, job.simulation]):
            self.witness.expect(self.plan.inputs(sweep), self.plan.code(sweep).ingredients)
        if job.needs:
            return job.sweep.compute(load_values(self._source))
        return job.sweep.compute(job.simulation.compute() if job.simulation else None)

    def _simulate(self) -> None:
        dataset = self._computed(self.job)
        with self._writing(self.job) as (path,):
            write_whole(dataset, provenance(self.job, self.plan, self._observed(self.job)), path)

    def _compute(self) -> None:
        freshness = Freshness(self.store, Scanner(), self.plan.folder)
        parts = [part for part in self.job.parts if freshness.why_stale(part)]
        for part in track(parts, "variants") if len(parts) > 1 else parts:
            try:
                computed = self._computed(part)
            except InputError as error:
                raise InputError(f"{error}{part.variant}") from None
            except Exception as error:
                error.add_note(part.variant.strip())
                raise
            with self._writing(part) as (path,):
                save_chunk(computed, path)

    def _gather(self) -> None:
        attributes = provenance(self.job, self.plan, self.inherited)
        with self._writing(self.job) as (path,):
            write_result(self.plan, self.store.folder, attributes, path)
        self.store.save_plan(self.plan, finished=True)
        self.store.drop_other_chunks(self.job)

    def _draw(self) -> None:
        with open_result(self._source) as result, self._writing(self.job) as (*images, text):
            figure, caption = render(self.job.modules[0], result, self.plan.figure_settings)
            for path, output in zip(images, self.job.outputs, strict=False):
                save_figure(figure, path, output.suffix)
            text.write_text(caption + "\n", encoding="utf-8")

    def _tabulate(self) -> None:
        with open_result(self._source) as result, self._writing(self.job) as (path,):
            path.write_text(import_module(self.job.modules[0]).write(result), encoding="utf-8")

    @property
    def _source(self) -> Path:
        return self.store.folder / self.job.needs[0].outputs[0]
