"""The stored dataset and result of a study, with their provenance."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from eigensweep.io.format import file_attributes
from eigensweep.pipeline.fingerprint import Ingredients, digest, of_kind
from eigensweep.pipeline.gather import gather, locate
from eigensweep.pipeline.headers import Piece
from eigensweep.pipeline.jobs import Job, chunk_jobs, sources
from eigensweep.pipeline.plan import PlannedVariant, StudyPlan
from eigensweep.pipeline.seal import open_raw
from eigensweep.progress import track
lazy from eigensweep.io.variants import stack_variants
lazy from eigensweep.pipeline.chunks import load_values, save_chunk

if TYPE_CHECKING:
    import xarray as xr


def provenance(job: Job, plan: StudyPlan, observed: Ingredients) -> dict[str, Any]:
    sweeps = [job.sweep] if job.sweep else [planned.sweep for planned in plan.all_sweeps()]
    spec = job.sweep.arguments if job.sweep else plan.spec
    used = sources(plan, sweeps) | observed
    files = of_kind(used, "file")
    scripts = {name: files.pop(name) for name in of_kind(observed, "file") if name.endswith(".py")}
    libraries = of_kind(used, "library")
    seed = spec.get("seed") if job.sweep else None if "seed" in plan.vary else plan.seed
    attributes = file_attributes(libraries) | {
        "study": plan.name,
        "spec": json.dumps(spec),
        "code_digest": digest(of_kind(used, "module"), scripts, libraries),
        "seed": seed,
        "input_sha256": json.dumps(files) if files else None,
        "job_digest": job.digest,
        "observed": json.dumps(observed, sort_keys=True),
    }
    return {key: value for key, value in attributes.items() if value is not None}


def write_whole(computed: xr.Dataset, attributes: dict[str, Any], path: Path) -> None:
    with _beside(path) as scratch:
        save_chunk(computed, scratch)
        gather([[Piece(scratch, {})]], attributes, path)


def write_result(plan: StudyPlan, folder: Path, attributes: dict[str, Any], path: Path) -> None:
    if plan.vary:
        write_whole(_stacked(plan, folder, path), attributes, path)
    else:
        gather(_pieces(plan, plan.variants[0], folder), attributes, path)


def write_renamed(source: Path, study: str, path: Path) -> Ingredients:
    """Copy a result for another study, and return what its jobs were observed to use."""
    with open_raw(source) as file:
        attributes = file.__dict__ | {"study": study}
    gather([[Piece(source, {})]], attributes, path)
    return json.loads(attributes["observed"])


def _pieces(plan: StudyPlan, variant: PlannedVariant, folder: Path) -> list[list[Piece]]:
    return [
        locate(
            planned.sweep.axes,
            {folder / j.outputs[0]: j.sweep.axes for j in chunk_jobs(plan, planned) if j.sweep},
        )
        for planned in variant.sweeps
    ]


def _stacked(plan: StudyPlan, folder: Path, path: Path) -> xr.Dataset:
    def load(variant: PlannedVariant) -> xr.Dataset:
        sweeps = _pieces(plan, variant, folder)
        if [len(pieces) for pieces in sweeps] == [1]:
            return load_values(sweeps[0][0].path)
        with _beside(path) as scratch:
            gather(sweeps, file_attributes(), scratch, is_final=False)
            return load_values(scratch)

    variants = [load(variant) for variant in track(plan.variants, "stacking")]
    summarise = resolve_name(f"{plan.summary}:summarise")
    return stack_variants(variants, plan.vary, [summarise(variant) for variant in variants])


@contextmanager
def _beside(partial: Path) -> Iterator[Path]:
    """A scratch file that is named as a half-written one, which a later run would remove."""
    scratch = partial.with_name(f".scratch{partial.name}")
    try:
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)
