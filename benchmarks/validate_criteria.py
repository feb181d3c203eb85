"""What each criterion of the verdict buys: the suite and the controls, with it left out.

python -m benchmarks.validate_criteria [SEEDS [SETS [FIRST]]]

Each table is searched once. Its proposals, fits and figures then serve every variant.
The cases are offered only the fixed terms, which leaves many of them with stand-ins to judge.
"""

import sys
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import cache, partial
from itertools import islice, product
from math import inf
from unittest.mock import patch

import pandas as pd

from benchmarks.lookalikes import HARD_TO_TELL, WITHOUT_A_LAW, sample_lookalike
from benchmarks.validate_discovery import unrelated
from eigensweep import discover
from eigensweep.discovery import search
from eigensweep.discovery.engine import Engine
from eigensweep.discovery.evidence.misfit import Bounds
from eigensweep.discovery.proposers.base import Proposal
from eigensweep.discovery.proposers.grown.proposer import GrownProposer
from eigensweep.discovery.scrutiny import Scrutiny
from eigensweep.discovery.verdict import Judge
from eigensweep.validation.suite import CASES, grade, sample_control

P_VALUES, LAWS = Judge.p_values, Engine.laws
MAX_VARIABLES = 9
SAMPLERS = (
    {name: partial(sample_control, name) for name in ("chua", "rising_market", "very_short")}
    | {"warming": partial(unrelated, "warming")}
    | {make.__name__: partial(sample_lookalike, make) for make in WITHOUT_A_LAW}
)
"""The controls that come nearest to a law."""
LEFT_OUT = {
    "nothing": [],
    "tight": [(Judge, "is_tight", lambda *_: True)],
    "knee": [(Judge, "has_knee", lambda *_: True)],
    "misfit, by prediction": [(Scrutiny, "predictable", property(lambda _: Bounds(0, 0)))],
    "misfit, by other laws": [(Scrutiny, "excess", property(lambda _: 0))],
    "misfit, on flat rows": [(Scrutiny, "hidden", property(lambda _: 0))],
    "misfit, by a longer formula": [(Scrutiny, "corrected", property(lambda _: (0, None)))],
    "misfit, by replicates": [(Scrutiny, "_lack_of_fit", None)],
    "misfit of one run": [(Scrutiny, "proven_misfit", property(lambda _: 0))],
    "saving": [(Scrutiny, "saving", property(lambda _: inf))],
    "null of spectra": [(Judge, "p_values", lambda *given: (0, P_VALUES(*given)[1]))],
    "null of paces": [(Judge, "p_values", lambda *given: (P_VALUES(*given)[0], 0))],
    "null of walks": [(Judge, "may_wander", lambda *_: False)],
    "unrivalled": [(Scrutiny, "rival", property(lambda _: None))],
    "no series": [(Proposal, "is_series", False)],
}
DEEP = {"misfit, by prediction", "misfit, on flat rows", "misfit, by replicates", "null of walks"}
"""Other figures are worked out from these, so no remembered one may serve."""


def remembering(kind, *methods):
    """A stand-in for a class: one instance, whose methods each work out an answer only once."""
    made = []

    def remembered(method):
        once = cache(method)
        return lambda *given: once(*(tuple(x) if isinstance(x, list) else x for x in given))

    def make(*given):
        if not made:
            made.append(instance := kind(*given))
            if hasattr(instance, "propose"):
                propose = instance.propose
                instance.propose = lambda known: list(propose(known))
            for name in methods:
                setattr(instance, name, remembered(getattr(instance, name)))
        return made[0]

    return make


def variants(data, most, grows, **options):
    """At `most` so many laws in the columns, without each criterion in turn."""
    with ExitStack() as stack:
        first_laws = lambda *given: islice(LAWS(*given), most)  # noqa: E731
        stack.enter_context(patch.object(Engine, "laws", first_laws))
        stack.enter_context(patch.object(Engine, "leads", lambda _: []))
        for name in ("TermProposer", "TotalProposer", "GrownProposer"):
            stand_in = remembering(getattr(search, name), "propose", "fit")
            stack.enter_context(patch.object(search, name, stand_in))
        if not grows:
            stack.enter_context(patch.object(GrownProposer, "propose", lambda *_: []))
        judge = remembering(Judge, "scrutiny")
        stack.enter_context(patch.object(search.DriftSearch, "proposers", lambda *_: []))
        for name, changes in LEFT_OUT.items():
            with ExitStack() as changed:
                changed.enter_context(
                    patch.object(search, "Judge", Judge if name in DEEP else judge)
                )
                for change in changes:
                    changed.enter_context(patch.object(*change))
                yield name, discover(data, rates=False, **options).laws


def marks_of(laws, is_true):
    return [
        "exact" if is_true(law) else "unmarked" for law in laws if is_true(law) or not law.empirical
    ]


def main(seeds=2, sets=10, first=0):
    counts = defaultdict(Counter)

    def count(table, results):
        for name, marks in results.items():
            counts[name].update(marks)
            if marks != results["nothing"] or (name == "nothing" and "controls" in marks):
                print(f"{table}, without {name}: {marks}", flush=True)

    cases = [c for c in CASES.values() if not c.hidden and len(c.variables) <= MAX_VARIABLES]
    for case in cases:
        for seed in range(first, first + seeds):
            results, graded = {}, {}
            for name, laws in variants(
                case.sample(seed), len(case.invariants) + 1, grows=False, time="t", trajectory="run"
            ):
                marks = graded[repr(laws)] = graded.get(repr(laws)) or grade(case, laws, seed)
                results[name] = [m for m in ("exact", "false", "unmarked") if getattr(marks, m)]
            count(f"{case.name} {seed}", results)
    for kind, seed in product(SAMPLERS, range(first, first + sets)):
        found = variants(SAMPLERS[kind](seed), 1, grows=True)
        count(f"{kind} {seed}", {name: ["controls"] * bool(laws) for name, laws in found})
    for make, seed in product(HARD_TO_TELL, range(first, first + sets)):
        data, is_true = sample_lookalike(make, seed)
        found = variants(data, 1, grows=True, time=False)
        count(f"{make.__name__} {seed}", {name: marks_of(laws, is_true) for name, laws in found})
    print(pd.DataFrame(counts).T.fillna(0).astype(int))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
