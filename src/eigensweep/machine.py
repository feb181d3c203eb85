"""What this process may use: the machine's memory and cores, or its container's or job's share."""

import math
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

OWN_CGROUPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


@cache
def machine_bytes() -> int:
    limits = [
        psutil.virtual_memory().total,
        _allocated("MEM_PER_NODE") * 2**20,
        _allocated("MEM_PER_CPU") * _allocated("CPUS_ON_NODE") * 2**20,
    ]
    for group in _cgroups("memory"):
        limits += _numbers(group / "memory.max", group / "memory.limit_in_bytes")
    return min(limit for limit in limits if limit > 0)


@cache
def machine_cores() -> int:
    limits = [os.cpu_count() or 1, _allocated("CPUS_ON_NODE"), _allocated("CPUS_PER_TASK")]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    for group in _cgroups("cpu"):
        match _numbers(group / "cpu.max", group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"):
            case [quota, period]:
                limits.append(math.ceil(quota / period))
    return min(limit for limit in limits if limit > 0)


def _allocated(resource: str) -> int:
    """Slurm's grant, which not every site enforces by a cgroup. 0 stands for no limit."""
    amount = os.environ.get(f"SLURM_{resource}", "")
    return int(amount) if amount.isdigit() else 0


def _cgroups(controller: str) -> Iterator[Path]:
    """The process's control groups, of version 1 or 2, and all above them: each may set a limit."""
    with suppress(OSError):
        for line in OWN_CGROUPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = Path(name.lstrip("/"))
                yield from (CGROUPS / controllers / folder for folder in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    """The numbers in those files that exist. No limit is written as "max" or -1."""
    words = []
    for file in files:
        with suppress(OSError):
            words += file.read_text().split()
    return [int(word) for word in words if word.isdigit()]


def provide_cache_folder(preferred: Path | None = None) -> None:
    """Where the home is not writable, give numba, matplotlib and Snakemake another cache."""
    usual = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    if _is_writable(Path(usual)):
        return
    folder = preferred if preferred and _is_writable(preferred) else _private_temporary_folder()
    os.environ["XDG_CACHE_HOME"] = str(folder.absolute())
    os.environ.setdefault("MPLCONFIGDIR", str(folder.absolute() / "matplotlib"))


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _private_temporary_folder() -> Path:
    """The same one each time, unless another user could have put code into it."""
    user = os.getuid() if hasattr(os, "getuid") else 0
    folder = Path(tempfile.gettempdir(), f"eigensweep-{user}")
    with suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid == user and not status.st_mode & 0o077:
            return folder
    return Path(tempfile.mkdtemp(prefix="eigensweep-"))
