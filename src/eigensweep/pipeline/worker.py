"""Runs one job: `python -m eigensweep.pipeline.worker FOLDER STAGE STUDY DIGEST THREADS`."""

import json
import os
import signal
import socket
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from eigensweep import progress
from eigensweep.errors import InputError
from eigensweep.io.format import file_attributes
from eigensweep.pipeline import syntax
from eigensweep.pipeline.failures import explained
from eigensweep.pipeline.fingerprint import code_of, file_digest
from eigensweep.pipeline.jobs import WORK, Job, StudyPlan
from eigensweep.pipeline.store import Store
from eigensweep.startup import loading
from eigensweep.studies.base import Sweep

SECONDS_BETWEEN_LINES = 4


def main(folder: str, stage: str, study: str, digest: str, threads: str) -> None:
    store = Store(Path(folder))
    _prepare_process(store, threads)
    with explained(store.failures, study, digest):
        with loading():
            syntax.recall(store.syntax_file)
            plan = store.load_plan(study)
            jobs = plan.jobs if plan else []
            job = next((job for job in jobs if (job.stage, job.digest) == (stage, digest)), None)
            if plan is None or job is None:
                raise InputError("its code or input changed during the run: run the command again.")
            if job.module:
                import_module(job.module)
        with progress.shown_by(ProgressLines(study)):
            run_job(job, plan, store)


def _prepare_process(store: Store, threads: str) -> None:
    """Settings that the numerical libraries read when they are imported."""
    os.environ["NUMBA_NUM_THREADS"] = threads
    # The last bits of a BLAS result depend on its thread count.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    # Each file has one writer, and some cluster file systems grant HDF5 no locks.
    os.environ["HDF5_USE_FILE_LOCKING"] = "FALSE"
    if "SLURM_JOB_ID" in os.environ:
        # Nodes with different processors must not write to one cache of compiled code.
        cache = store.folder / WORK / "numba" / socket.gethostname()
        os.environ.setdefault("NUMBA_CACHE_DIR", str(cache.absolute()))


def run_job(job: Job, plan: StudyPlan, store: Store) -> None:
    for needed in job.needs:
        if not store.is_fresh(needed):
            path = store.folder / needed.outputs[0]
            raise InputError(f"{path} is damaged: run the command again to recompute it.")
    {
        "dataset": _compute,
        "chunk": _compute,
        "result": _store_result,
        "figure": _render_figure,
        "table": _write_table,
        "page": _write_page,
    }[job.stage](job, plan, store)


def _compute(job: Job, plan: StudyPlan, store: Store) -> None:
    from eigensweep.io.netcdf import open_result, save_result

    assert job.sweep is not None
    dataset = open_result(store.folder / job.needs[0].outputs[0]).load() if job.needs else None
    computed = job.sweep.compute(dataset)
    if job.stage == "dataset":
        computed.attrs |= _provenance(plan, [job.sweep], job.sweep.arguments)
    with store.writing(job, job.outputs[0]) as path:
        save_result(computed, path)


def _store_result(job: Job, plan: StudyPlan, store: Store) -> None:
    from eigensweep.pipeline.gather import gather, locate

    pieces = [
        locate(
            planned.sweep.axes,
            {
                store.folder / c.outputs[0]: c.sweep.axes
                for c in plan.chunk_jobs(planned)
                if c.sweep
            },
        )
        for planned in plan.sweeps
    ]
    attributes = _provenance(plan, plan.all_sweeps, plan.spec) | {"seed": plan.seed}
    with store.writing(job, job.outputs[0]) as path:
        try:
            gather(pieces, attributes, path)
        except RuntimeError as error:  # how netCDF4 reports a full disk
            raise OSError(f"{store.folder / job.outputs[0]} cannot be written ({error})") from error
    store.drop_other_chunks(job)


def _provenance(plan: StudyPlan, sweeps: list[Sweep], spec: dict[str, Any]) -> dict[str, Any]:
    code = code_of(*sorted({module for sweep in sweeps for module in sweep.modules}))
    inputs = {path.name: file_digest(path) for sweep in sweeps for path in sweep.files.values()}
    return (
        file_attributes(code.libraries)
        | {"study": plan.name, "spec": json.dumps(spec), "code_digest": code.digest}
        | ({"seed": spec["seed"]} if "seed" in spec else {})
        | ({"input_sha256": json.dumps(inputs)} if inputs else {})
    )


def _render_figure(job: Job, plan: StudyPlan, store: Store) -> None:
    from eigensweep.figures.rendering import save_figure
    from eigensweep.figures.style import house_style
    from eigensweep.io.netcdf import open_result

    with open_result(store.folder / job.needs[0].outputs[0]) as result, house_style():
        figure = import_module(job.module).draw(result)
        for output in job.outputs:
            with store.writing(job, output) as path:
                save_figure(figure, path, output.suffix)


def _write_table(job: Job, plan: StudyPlan, store: Store) -> None:
    from eigensweep.io.netcdf import open_result

    with open_result(store.folder / job.needs[0].outputs[0]) as result:
        text = import_module(job.module).write(result)
    with store.writing(job, job.outputs[0]) as path:
        path.write_text(text, encoding="utf-8")


def _write_page(job: Job, plan: StudyPlan, store: Store) -> None:
    from eigensweep.pipeline.page import page

    with store.writing(job, job.outputs[0]) as path:
        sources = [store.folder / needed.outputs[0] for needed in job.needs]
        path.write_text(page(*sources), encoding="utf-8")


class ProgressLines:
    """A bar every few seconds, each on its own line, as jobs share a terminal and keep logs."""

    def __init__(self, study: str) -> None:
        self.study = study
        self.started = self.shown = time.monotonic()

    def __call__(self, description: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done == 0:
            self.started = now
        elif now - self.shown >= SECONDS_BETWEEN_LINES and done < total:
            self.shown = now
            bar = ("#" * (20 * done // total)).ljust(20, ".")
            left = (now - self.started) * (total - done) / done
            line = f"{self.study}: {description} [{bar}] {done}/{total}, about {left:.0f} s left"
            print(line, file=sys.stderr, flush=True)


if __name__ == "__main__":
    # Slurm cancels with SIGTERM. Leaving by an exception removes the half-written file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    main(*sys.argv[1:])
