"""The results folder: outputs with their receipts, and the stored plans."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import ValidationError

from eigensweep.io.atomic import PARTIAL_FILES, replacing, write_text
from eigensweep.pipeline.fingerprint import Ingredients, file_digest
from eigensweep.pipeline.jobs import WORK, Job
from eigensweep.pipeline.lock import Lock
from eigensweep.pipeline.plan import StudyPlan


@dataclass(frozen=True)
class Receipt:
    """What an output was made from."""

    digest: str
    ingredients: Ingredients
    observed: Ingredients
    """What this job and those before it turned out to use beyond their ingredients."""
    sha256: str
    stamp: list[int] = field(default_factory=list)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.work = folder / WORK
        self.syntax_file = self.work / "syntax.json"
        self.failures = self.work / "failures"
        self.lock = Lock(self.work / "lock")
        self._restamped: dict[Path, Receipt] = {}

    def receipt(self, output: Path) -> Receipt | None:
        try:
            return Receipt(**json.loads(self._receipt(output).read_bytes()))
        except OSError, ValueError, TypeError:
            return None

    def is_intact(self, output: Path, receipt: Receipt) -> bool:
        """Whether the file still has the bytes that the receipt names."""
        try:
            stamp = _stamp(self.folder / output)
            if receipt.stamp != stamp:
                if receipt.sha256 != file_digest(self.folder / output):
                    return False
                self._restamped[output] = replace(receipt, stamp=stamp)
        except OSError:
            return False
        return True

    def save_stamps(self) -> None:
        """Note the files that were only touched, so that they are not read at every start."""
        with suppress(OSError):
            while self._restamped:
                self._save_receipt(*self._restamped.popitem())

    @contextmanager
    def writing(self, job: Job, observed: Callable[[], Ingredients]) -> Iterator[list[Path]]:
        """Yield the paths to write to. They get receipts and their names once all are whole."""
        with ExitStack() as stack:
            paths = [stack.enter_context(replacing(self.folder / out)) for out in job.outputs]
            yield paths
            used = observed()
            for output, path in zip(job.outputs, paths, strict=True):
                receipt = Receipt(job.digest, job.ingredients, used, file_digest(path))
                partial = stack.enter_context(replacing(self._receipt(output)))
                partial.write_text(json.dumps(vars(receipt)), encoding="utf-8")

    def forget(self, job: Job) -> None:
        for part in job.parts:
            self._receipt(part.outputs[0]).unlink(missing_ok=True)

    def _save_receipt(self, output: Path, receipt: Receipt) -> None:
        write_text(self._receipt(output), json.dumps(vars(receipt)))

    def _receipt(self, output: Path) -> Path:
        return self.work / "receipts" / f"{output}.json"

    def load_plan(self, study: str, *, finished: bool = False) -> StudyPlan | None:
        """The plan of the study's last run, or of the last that `finished` its result."""
        try:
            return StudyPlan.model_validate_json(self._plan(study, finished).read_bytes())
        except OSError, ValidationError:
            return None

    def save_plan(self, plan: StudyPlan, *, finished: bool = False) -> None:
        write_text(self._plan(plan.name, finished), plan.model_dump_json())

    def planned_studies(self) -> list[str]:
        return sorted(path.stem for path in self.work.glob("plans/*.json"))

    def _plan(self, study: str, finished: bool) -> Path:
        return self.work / ("finished" if finished else "plans") / f"{study}.json"

    def mark_running(self, job: Job) -> None:
        with suppress(OSError):
            write_text(self._mark(job), "")

    def mark_stopped(self, job: Job) -> None:
        self._mark(job).unlink(missing_ok=True)

    def is_marked_running(self, job: Job) -> bool:
        return self._mark(job).exists()

    def _mark(self, job: Job) -> Path:
        return self.work / "running" / f"{job.study}.{job.digest}"

    def copy_for(self, job: Job) -> Path:
        """Where a run sets aside a file that holds the job's values already."""
        return self.work / "copies" / f"{job.study}.{job.digest}.nc"

    def set_aside(self, job: Job, copy: Path) -> None:
        _link(self.folder / copy, self.copy_for(job))

    def share_chunks(self, study: str, namesake: str) -> None:
        """Give a renamed study the chunks that it had under its earlier name."""
        for chunks in (self.work / "chunks", self.work / "receipts" / WORK / "chunks"):
            for path in (chunks / namesake).glob("[!.]*"):
                if not (chunks / study / path.name).exists():
                    _link(path, chunks / study / path.name)

    def drop_other_chunks(self, result: Job) -> None:
        """Free the disk of chunks that the study's finished result does not consist of."""
        wanted = {part.outputs[0] for job in result.needs for part in job.parts}
        for path in (self.work / "chunks" / result.study).glob("*.nc"):
            output = path.relative_to(self.folder)
            if output not in wanted:
                path.unlink(missing_ok=True)
                self._receipt(output).unlink(missing_ok=True)

    def drop_leftovers(self) -> None:
        """Remove what killed jobs left behind."""
        for path in self.folder.rglob(PARTIAL_FILES):
            path.unlink(missing_ok=True)
        for name in ("running", "copies"):
            shutil.rmtree(self.work / name, ignore_errors=True)


def _link(source: Path, target: Path) -> None:
    with replacing(target) as partial:
        try:
            os.link(source, partial)
        except OSError:
            shutil.copyfile(source, partial)


def _stamp(path: Path) -> list[int]:
    # The change time moves with every write, and cannot be set back.
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
