import os
import subprocess
import sys

import psutil
import pytest

from eigensweep import jit, machine

GIB = 2**30


@pytest.fixture
def limits(tmp_path, monkeypatch):
    """The memory and cores found on a node of 256 GiB and 64 cores, given its files."""
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    memory = psutil.virtual_memory()._replace(total=256 * GIB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(48), raising=False)

    def found(files, **variables):
        monkeypatch.setattr(os, "environ", variables)
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return machine.machine_bytes.__wrapped__() / GIB, machine.machine_cores.__wrapped__()

    return found


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, (256, 48)),
        ({"own": "0::/", "memory.max": "max", "cpu.max": "max 100000"}, (256, 48)),
        ({"own": "0::/", "memory.max": 2 * GIB, "cpu.max": "150000 100000"}, (2, 2)),
        ({"own": "0::/job/step", "job/memory.max": GIB, "job/step/memory.max": "max"}, (1, 48)),
        (
            # Docker with version 1 mounts the container's own group as the root.
            {
                "own": "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a",
                "memory/memory.limit_in_bytes": 4 * GIB,
                "cpu,cpuacct/cpu.cfs_quota_us": 300000,
                "cpu,cpuacct/cpu.cfs_period_us": 100000,
            },
            (4, 3),
        ),
        (
            {
                "own": "4:memory:/\n1:cpu:/",
                "memory/memory.limit_in_bytes": 2**63 - 4096,
                "cpu/cpu.cfs_quota_us": -1,
                "cpu/cpu.cfs_period_us": 100000,
            },
            (256, 48),
        ),
    ],
)
def test_a_container_s_limits_count(limits, files, expected):
    assert limits(files) == expected


def test_an_allocation_s_limits_count(limits):
    assert limits({}, SLURM_MEM_PER_NODE="8192", SLURM_CPUS_PER_TASK="4") == (8, 4)
    assert limits({}, SLURM_MEM_PER_CPU="1024", SLURM_CPUS_ON_NODE="6") == (6, 6)
    assert limits({}, SLURM_MEM_PER_NODE="0") == (256, 48)


def test_threads_keep_to_the_cores_unless_told(monkeypatch):
    monkeypatch.setattr(jit.numba, "get_num_threads", lambda: 64)
    monkeypatch.setattr(jit, "machine_cores", lambda: 3)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "64")
    assert jit.thread_count() == 64
    monkeypatch.delenv("NUMBA_NUM_THREADS")
    assert jit.thread_count() == 3


def test_a_temporary_cache_that_others_can_write_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(machine.tempfile, "tempdir", str(tmp_path))
    usual = machine._private_temporary_folder()
    assert machine._private_temporary_folder() == usual
    usual.chmod(0o777)
    assert machine._private_temporary_folder() != usual


WITHOUT_LINUX = """
import os, sys
import numba, pandas, psutil, scipy.special, xarray  # these ask for the platform themselves

for name in ("sysconf", "sched_getaffinity", "getuid", "fork", "lockf", "killpg"):
    delattr(os, name)
sys.modules.update(dict.fromkeys(["fcntl", "resource", "pwd", "termios"]))
os.fsync = lambda descriptor: os.write(descriptor, b"")  # fails unless open for writing

from eigensweep.cli import app

app(["discover", "spring.csv", "--out", "spring.nc"], standalone_mode=False)
app(["quasispecies", "peak.csv", "--mutation-rate", "0.1", "--out", "peak.nc"])
"""


def test_the_main_commands_need_nothing_that_only_linux_has(tmp_path):
    from math import cos, sin

    rows = [f"{t / 9},{r * cos(t / 9)},{r * sin(t / 9)},{r}" for r in (1, 2, 3) for t in range(99)]
    (tmp_path / "spring.csv").write_text("\n".join(["time,x,v,run", *rows]))
    (tmp_path / "peak.csv").write_text("genotype,fitness\n00,4\n01,1\n10,1\n11,1\n")
    subprocess.run([sys.executable, "-c", WITHOUT_LINUX], cwd=tmp_path, check=True)
    assert {path.name for path in tmp_path.glob("*.nc")} == {"spring.nc", "peak.nc"}
