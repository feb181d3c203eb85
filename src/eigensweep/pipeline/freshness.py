"""Which jobs have to run, and why. Nothing here writes.

An output is fresh while its receipt names the job's digest and the file's present bytes, and all
that the job was observed to use is unchanged.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from eigensweep.pipeline.fingerprint import Ingredients, Scanner
from eigensweep.pipeline.jobs import Job
from eigensweep.pipeline.store import Receipt, Store
lazy from eigensweep.pipeline.seal import observed_if_sealed

MOST_NAMED = 4


@dataclass(frozen=True)
class Reason:
    """The labels of the ingredients that `changed`, or else a `remark`."""

    changed: tuple[str, ...] = ()
    remark: str = ""

    def involves(self, *kinds: str) -> bool:
        return any(label.partition(" ")[0] in kinds for label in self.changed)

    def __str__(self) -> str:
        rest = len(self.changed) - MOST_NAMED
        named = ", ".join(self.changed[:MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")
        return self.remark or f"{named} changed"


MISSING = Reason(remark="not built yet")
FORCED = Reason(remark="forced")


class Freshness:
    """The state of one study, whose config lies in `folder`."""

    def __init__(self, store: Store, scanner: Scanner, folder: Path) -> None:
        self.store = store
        self._present = lambda label: scanner.present(label, folder)
        self.copies: dict[Job, Path] = {}
        """For a job of `pending` that need not compute, the file that holds its values."""

    def pending(
        self, jobs: Sequence[Job], is_forced: Callable[[Job], bool] = lambda job: False
    ) -> dict[Job, Reason]:
        forced: dict[Job, Reason] = {}
        for job in jobs:
            if is_forced(job) or any(need in forced for need in job.needs):
                forced[job] = FORCED
        pending = dict(forced)
        for job in jobs:
            reason = None if job.stage == "chunk" else forced.get(job) or self.why_stale(job)
            if reason is None:
                continue
            # A figure's inputs say why its result changed better than the figure's own.
            is_second_hand = reason.involves("kind") and job.stage not in ("dataset", "result")
            pending[job] = pending.get(job.needs[0], reason) if is_second_hand else reason
            if (
                job.stage in ("dataset", "result")
                and job not in forced
                and (copy := self._copy(job))
            ):
                self.copies[job] = copy
                pending[job] = Reason(remark=f"taken over from {copy}")
            elif job.stage == "result":
                # Chunks matter only to a result that has to be gathered again.
                for chunk in job.needs:
                    if own := forced.get(chunk) or self.why_stale(chunk):
                        pending[chunk] = reason if own is MISSING and reason.changed else own
        return pending

    def why_stale(self, job: Job) -> Reason | None:
        reasons = (self._judge(part, output) for part in job.parts for output in part.outputs)
        return next(filter(None, reasons), None)

    def _judge(self, job: Job, output: Path) -> Reason | None:
        receipt = self.store.receipt(output)
        if receipt is None:
            exists = (self.store.folder / output).exists()
            remark = f"{output} is from another release, or was not made here"
            return Reason(remark=remark) if exists else MISSING
        if changed := self._changes(job, receipt):
            return Reason(changed)
        if not self.store.is_intact(output, receipt):
            exists = (self.store.folder / output).exists()
            return Reason(remark=f"{output} was {'altered' if exists else 'deleted'}")
        return None

    def _changes(self, job: Job, receipt: Receipt) -> tuple[str, ...]:
        changed = self._outdated(receipt.observed)
        if receipt.digest == job.digest:
            return changed
        now, before = job.ingredients, receipt.ingredients
        differing = [label for label in now | before if now.get(label) != before.get(label)]
        labels = dict.fromkeys([*differing, *changed])
        named = [label for label in labels if not label.startswith("kind ")]
        # An edit that adds or drops an import comes before the modules that it brings along.
        ordered = sorted(named, key=lambda label: label not in now or label not in before)
        return tuple(ordered or differing or ["its recipe"])

    def _outdated(self, observed: Ingredients) -> tuple[str, ...]:
        # Libraries import whichever optional ones they find, and a colleague may have fewer.
        now = {label: self._present(label) for label in observed}
        compared = (label for label in observed if now[label] or not label.startswith("library "))
        return tuple(label for label in compared if now[label] != observed[label])

    def _copy(self, job: Job) -> Path | None:
        """A file with the job's values: the study's under another name, or a colleague's."""
        for path in sorted((self.store.folder / job.outputs[0]).parent.glob("*.nc")):
            output = path.relative_to(self.store.folder)
            receipt = self.store.receipt(output)
            if receipt and self.store.is_intact(output, receipt):
                if not self._changes(job, receipt):
                    return output
            elif self._vouches_for_itself(path, job):
                return output
        return None

    def _vouches_for_itself(self, path: Path, job: Job) -> bool:
        observed = observed_if_sealed(path, job.digest)
        return observed is not None and not self._outdated(observed)
