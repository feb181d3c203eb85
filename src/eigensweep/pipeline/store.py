"""The results folder: which outputs are fresh, the stored plans, and the lock."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from eigensweep.errors import InputError
from eigensweep.io.atomic import PARTIAL_FILES, replacing, write_text
from eigensweep.pipeline.fingerprint import file_digest
from eigensweep.pipeline.jobs import WORK, Job, StudyPlan


@dataclass(frozen=True)
class Store:
    """An output is fresh when its receipt names the job's digest and the file's present bytes."""

    folder: Path

    @property
    def syntax_file(self) -> Path:
        return self.folder / WORK / "syntax.json"

    @property
    def failures(self) -> Path:
        return self.folder / WORK / "failures"

    def is_fresh(self, job: Job) -> bool:
        return all(self._matches_receipt(output, job.digest) for output in job.outputs)

    def _matches_receipt(self, output: Path, digest: str) -> bool:
        path = self.folder / output
        try:
            receipt = json.loads(self._receipt(output).read_bytes())
            if receipt["digest"] != digest:
                return False
            stamp = _stamp(path)
            if receipt["stamp"] == stamp:
                return True
            if receipt["sha256"] != file_digest(path):
                return False
        except (OSError, ValueError, KeyError):
            return False
        # Only touched: note that, so that a large file is not read at every start.
        with suppress(OSError):
            write_text(self._receipt(output), json.dumps(receipt | {"stamp": stamp}))
        return True

    @contextmanager
    def writing(self, job: Job, output: Path) -> Iterator[Path]:
        """Yield the path to write to. It gets its receipt and its name once it is whole."""
        with replacing(self.folder / output) as partial:
            yield partial
            receipt = {"digest": job.digest, "sha256": file_digest(partial), "stamp": None}
            write_text(self._receipt(output), json.dumps(receipt))

    def _receipt(self, output: Path) -> Path:
        return self.folder / WORK / "receipts" / f"{output}.json"

    def load_plan(self, study: str) -> StudyPlan | None:
        try:
            return StudyPlan.model_validate_json(self._plan(study).read_bytes())
        except (OSError, ValidationError):
            return None

    def save_plan(self, plan: StudyPlan) -> None:
        write_text(self._plan(plan.name), plan.model_dump_json())

    def _plan(self, study: str) -> Path:
        return self.folder / WORK / "plans" / f"{study}.json"

    def drop_other_chunks(self, result: Job) -> None:
        """Free the disk of chunks that the study's finished result does not consist of."""
        wanted = {chunk.outputs[0] for chunk in result.needs}
        for path in (self.folder / WORK / "chunks" / result.study).glob("*.nc"):
            output = path.relative_to(self.folder)
            if output not in wanted:
                path.unlink(missing_ok=True)
                self._receipt(output).unlink(missing_ok=True)

    def lock(self) -> None:
        """Keep other runs out until this process ends, however it ends."""
        (self.folder / WORK).mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self.folder / WORK / "lock", os.O_CREAT | os.O_RDWR, 0o666)
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(
                f"{self.folder}: another run is writing here: wait for it, "
                "or set `results` to another folder."
            ) from None

    def drop_partial_files(self) -> None:
        """Remove what killed jobs left half-written."""
        for path in self.folder.rglob(PARTIAL_FILES):
            path.unlink(missing_ok=True)


def _stamp(path: Path) -> list[int]:
    # The change time moves with every write, and cannot be set back.
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
