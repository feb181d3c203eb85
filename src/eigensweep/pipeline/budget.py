"""The estimated cost of building studies from nothing."""

from collections.abc import Sequence

from eigensweep.pipeline.jobs import jobs_of
from eigensweep.pipeline.plan import StudyPlan

# What a job writes however small its study: figures, and the headers of netCDF files.
LEAST_BYTES = {"figure": 2.5e5, "dataset": 3e4, "chunk": 3e4, "result": 3e4}


def budget(plans: Sequence[StudyPlan]) -> dict[str, float]:
    jobs = [job for plan in plans for job in jobs_of(plan)]
    # Each value is stored twice: in its chunk, and in the result.
    sweeps = [planned.sweep for plan in plans for planned in plan.all_sweeps()]
    stored = 2 * sum(s.cells * s.cost.stored_bytes * s.cost.compressed_share for s in sweeps)
    return {
        "jobs": len(jobs),
        "cpu_hours": sum(job.seconds * job.threads for job in jobs) / 3600,
        "longest_job_minutes": max(job.seconds for job in jobs) / 60,
        "memory_per_job_gb": max(job.memory_bytes for job in jobs) / 1e9,
        "disk_gb": (stored + sum(LEAST_BYTES.get(job.stage, 0) for job in jobs)) / 1e9,
    }
