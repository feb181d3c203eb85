"""Whatever happens to a project, the next run gives the bytes of a clean build.

A step takes seconds, so the sequences are few, and drawn here and not by Hypothesis, which would
spend its first on the trivial one and hours on shrinking. Its profile `long` draws more.
"""

import os
import random
import shutil
import signal
import time
from contextlib import suppress

import pytest
from hypothesis import settings
from project import SCIENCE, VIEW, Project

IS_LONG = not settings.default.derandomize
FILES = {
    "factor.txt": "10",
    "lib/helper.py": "n = 0",
    "code/toy/science.py": "import sys\nsys.path.insert(0, 'lib')\nimport helper\n"
    + SCIENCE.replace("- grid.y", "- grid.y + helper.n * 10 + n")
    + "n = 0",
    "code/toy/view.py": VIEW.rstrip() + " * 1",
}
SOURCES = ("config.yaml", *FILES)


class Machine:
    """Each public method is a step."""

    def __init__(self, folder, seed):
        self.project, self.random = Project(folder), random.Random(seed)
        self.name, self.study, self.history = "a", {"x": [1, 2]}, []
        self.project.write(FILES)
        self._configure()

    def edit_axes(self):
        self.study |= {"x": self.random.sample([1, 2, 3, 4], self.random.randint(1, 3))}
        self._configure()

    def edit_vary(self):
        self.study |= {"vary": self.random.choice([{}, {"seed": [0, 1]}, {"y": [[1], [1, 2]]}])}
        self._configure()

    def rename(self):
        self.name = self.random.choice(sorted({"a", "b", "c"} - {self.name}))
        self._configure()

    def edit_file(self):
        """Each file ends in a number that shows in the outputs."""
        name = self.random.choice(SOURCES[1:])
        text = (self.project.folder / name).read_text()
        self.project.edit(name, text, text[:-1] + self.random.choice("123"))
        self._remember()

    def revert(self):
        self.name, study, files = self.random.choice(self.history)
        self.study = dict(study)
        self.project.write(files)

    def query(self):
        before = self.project.everything()
        flags = [["-n"], ["--dag"], ["--summary"], ["--list-changes", "params"]]
        self.project.run(*self.random.choice(flags))
        assert self.project.everything() == before

    def build(self):
        self.project.run(*self.random.choice([[], [f"results/{self.name}.nc"]]))

    def kill(self):
        """At some moment after the first job has started."""
        run = self.project.start("--verbose", start_new_session=True)
        next((line for line in run.stdout if "jobid" in line), None)
        time.sleep(self.random.uniform(0, 2.5))
        kill, number = (
            self.random.choice([os.kill, os.killpg]),
            self.random.choice([signal.SIGKILL, signal.SIGINT, signal.SIGTERM]),
        )
        with suppress(ProcessLookupError):
            kill(run.pid, number)
        run.communicate(timeout=120)

    def delete(self):
        paths = [*self.project.results.rglob("*"), *self.project.folder.glob(".snakemake")]
        for path in self.random.sample(sorted(paths), len(paths) // 6):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    def damage(self):
        paths = sorted(path for path in self.project.results.rglob("*") if path.is_file())
        for path in self.random.sample(paths, len(paths) // 6):
            path.write_bytes(path.read_bytes()[:-3])

    def _configure(self):
        self.project.configure(self.random.choice([1, 2, 100]), **{self.name: self.study})
        self._remember()

    def _remember(self):
        files = {name: (self.project.folder / name).read_text() for name in SOURCES}
        self.history.append((self.name, dict(self.study), files))


@pytest.mark.parametrize("seed", random.sample(range(10**6), 20) if IS_LONG else [0])
def test_a_run_after_any_sequence_gives_the_bytes_of_a_clean_build(tmp_path, seed):
    machine = Machine(tmp_path / "used", seed)
    steps = [name for name in vars(Machine) if not name.startswith("_")] * (2 if IS_LONG else 1)
    machine.random.shuffle(steps)
    for step in ("build", *steps):
        print(step)
        getattr(machine, step)()
    machine.project.run()
    clean = Project(tmp_path / "clean")
    clean.write({name: (machine.project.folder / name).read_text() for name in SOURCES})
    clean.run()
    assert clean.outputs()
    assert clean.outputs().items() <= machine.project.outputs().items()
    assert machine.project.survey() == {machine.name: "fresh"}
