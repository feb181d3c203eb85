"""What the verdict measures of a proposal. Each figure is worked out when it is first needed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from math import comb, exp, log
from typing import Self

import numpy as np
from scipy.special import chdtri

from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.misfit import Bounds, excess, periodicity, predictability
from eigensweep.discovery.evidence.replicates import lack_of_fit
from eigensweep.discovery.evidence.surrogates import Surrogates, tightness
from eigensweep.discovery.evidence.walks import chance_of_a_walk, durbin_watson
from eigensweep.discovery.expressions.formulas import Features, Formula, gradient, variables_of
from eigensweep.discovery.known import Known
from eigensweep.discovery.proposers.base import AS_GOOD, EXACT, Proposal
from eigensweep.discovery.proposers.terms.moments import Geometry, Moments
from eigensweep.discovery.residuals import Residuals, residuals_of, residuals_on
from eigensweep.streams import stream

ASKEW = 0.01
"""The share of a squared gradient by which two formulas must differ to predict otherwise."""
BEYOND = 3
"""The measured range is stretched by this factor to compare predictions."""
BY_CHANCE = 6
"""The best of many useless terms explains about this many degrees of freedom."""
MEMORY = 0.3
"""The autocorrelation from which a variable runs a course."""
UNEVEN = 2
"""The factor by which the variance of noise may be greater where a formula is flat."""
SAME_STATE = 0.15
"""Rows are in one state if no variable or term differs by more than this share of its spread."""
COMPARED = 8
OWN = (
    *("residuals", "independence", "gain", "tightness", "saving", "shortfall"),
    *("predictable", "proven_misfit", "excess", "hidden"),
)


@dataclass(frozen=True, eq=False)
class Scrutiny:
    """A proposal in what it adds to the `known` laws, beside the `others` that were offered."""

    proposal: Proposal
    known: Sequence[Formula]
    others: Sequence[Proposal]
    series: Series
    seed: int

    def beside(self, others: Sequence[Proposal]) -> Self:
        """With more to compare it to, and the figures that do not depend on them."""
        case = replace(self, others=others)
        vars(case).update({name: vars(self)[name] for name in OWN if name in vars(self)})
        return case

    @cached_property
    def residuals(self) -> Residuals:
        return residuals_on(self.proposal.formula, self.series, self.known)

    @property
    def distance(self) -> float:
        return self.residuals.distance

    @property
    def most_distance(self) -> float:
        """The upper end of its 95% interval, which matters in a small table."""
        rows = len(self.residuals.sound)
        return self.distance * (rows / chdtri(max(rows - self.proposal.size, 1), 0.95)) ** 0.5

    @cached_property
    def tightness(self) -> float:
        rows = self.residuals.sound
        shuffled = Surrogates().draw(rows, max(1000 // len(rows), 1), stream(self.seed, "shuffles"))
        g = Features([self.proposal.formula], rows.names)
        return tightness(rows, self.residuals.values[~self.residuals.broken], g(shuffled)[0])

    @cached_property
    def is_exact(self) -> bool:
        """Whether one column converts to another on all rows, to their last digits."""
        if [term.is_Symbol for term in self.proposal.terms] != [True, True]:
            return False
        is_first = not self.proposal.variables & variables_of(self.known)
        return is_first and residuals_of(self.proposal.formula, self.series).is_finely_exact

    @property
    def has_course(self) -> bool:
        """Whether any of g's variables carries over from one row to the next."""
        rows = self.series.complete(self.proposal.variables)
        steps = np.sum(rows.differences(rows.values, 1) ** 2, axis=1) / max(rows.freedom, 1)
        return bool((np.abs(steps - 2 * rows.spread**2) > 2 * MEMORY * rows.spread**2).any())

    def wandering(self, draws: int) -> float:
        """The p-value against departures that are a random walk, if they have a memory at all."""
        if not 0 < durbin_watson(self.residuals.distances) < 2 - 2 * MEMORY:
            return 0.0
        terms = Features(self.proposal.terms, self.series.names)
        return chance_of_a_walk(self.residuals, terms, draws, stream(self.seed, "walks"))

    @property
    def broken(self) -> float:
        return float(self.residuals.broken.mean())

    @cached_property
    def independence(self) -> float:
        return self._new_share(self._probe)

    @property
    def independence_on_known(self) -> float:
        """With the rows moved onto the known laws, where a product with one of them has none."""
        rows, spread = self._probe, self.series.spread
        steps = spread[:, None] * Known(self.known, rows, spread).displacements
        return self._new_share(replace(rows, values=rows.values - steps))

    def _new_share(self, rows: Series) -> float:
        slopes = gradient(self.proposal.formula, rows.names, rows.values, self.series.spread)
        return Known(self.known, rows, self.series.spread).independence(slopes)

    @cached_property
    def dilution(self) -> float:
        """The factor by which the known laws in g lower its squared distance."""
        return (self.distance**2 + EXACT) / (self._whole.distance**2 + EXACT)

    @cached_property
    def shortfall(self) -> float:
        """What is left of a usual row's departure after a step of its estimated distance.

        A g that dies away, such as exp(−9x), seems near to the level 0 and never reaches it.
        """
        whole = self._whole
        after = Features([self.proposal.formula], self.series.names)(whole.feet)[0]
        before, levels = (x[~whole.broken] for x in (whole.departures, whole.values))
        left = np.nan_to_num(np.abs(after - levels + before), nan=np.inf)
        return float(np.median(left / (np.abs(before) + EXACT * np.abs(levels) + 1e-300)))

    @cached_property
    def _whole(self) -> Residuals:
        return residuals_on(self.proposal.formula, self.series) if self.known else self.residuals

    @property
    def levels_apart(self) -> float:
        """The spread of g over all trajectories, over that within them."""
        residuals = self.residuals
        return float(residuals.values[~residuals.broken].std() / (residuals.scatter or np.inf))

    @cached_property
    def gain(self) -> float:
        """What the weakest term explains, in units of the squared scatter."""
        every = np.arange(len(self.proposal.terms))
        if self.proposal.is_flexible:
            return 0.0
        if every.size == 1:
            return 1 / max(self.distance**2, EXACT) - 1
        without = self._moments.solve(np.array([np.delete(every, at) for at in every]))[0]
        score = max(self._moments.solve(every[None])[0][0], self.residuals.finest**2)
        return float(without.min() / score * (1 - self.hidden) - 1)

    @cached_property
    def saving(self) -> float:
        """The nats that g saves in describing the distinct states, less its own length.

        A system that rests in a few states has no more than those to fit, however many the rows.
        """
        own = self.proposal
        rows = self.residuals.sound.complete(own.variables).thinned(300, stream(self.seed, "probe"))
        varying = own.terms if len(own.terms) > 1 and own.has_pole else ()
        points = np.vstack([rows.values, Features(varying, rows.names)(rows.values)])
        points = np.nan_to_num(points / (points.std(axis=1, keepdims=True) + 1e-300))
        is_near = (np.abs(points[:, :, None] - points[:, None]) <= SAME_STATE).all(axis=0)
        perplexity = np.exp(-np.log(is_near.mean(axis=1)).mean())
        spare = perplexity - (fitted := len(own.terms) + own.constants)
        # So near do unrelated states come to some such g: the Marchenko–Pastur edge.
        by_chance = max(1 - ((fitted - 1) / max(perplexity - 1, 1)) ** 0.5, EXACT)
        length = log(comb(len(self.series.names), own.size)) if own.is_linear else own.length
        closeness = max(self.distance, self.tightness, EXACT) / by_chance
        return float(-max(spare, 0) * log(closeness) - length)

    @cached_property
    def hidden(self) -> float:
        """The share of the squared distance that shows only with each row's own gradient.

        A factor such as x² can flatten g just where it fits worst, which lowers its score. A g with
        a pole is flat at large values, where proportional noise explains that as well.
        """
        every = np.arange(len(self.proposal.terms))
        if self.proposal.is_flexible or self.proposal.has_pole or every.size == 1:
            return 0.0
        (score,), (theta,) = self._moments.solve(every[None])
        return max(
            1 - UNEVEN * (score + EXACT) / (self._moments.row_by_row(every, theta) + EXACT), 0
        )

    @cached_property
    def _moments(self) -> Moments:
        rows = self.residuals.sound
        features = Features(self.proposal.terms, rows.names)
        return Geometry(rows, features, stream(self.seed, "knee")).moments(self.known)

    @property
    def misfit(self) -> float:
        """The share of the squared scatter that may be a fault of the form, and not noise."""
        return max(self.predictable.most, self.excess, self.hidden, self.corrected[0])

    @cached_property
    def predictable(self) -> Bounds:
        terms, rng = Features(self.proposal.terms, self.series.names), stream(self.seed, "misfit")
        return self._lack_of_fit or predictability(self.residuals, terms, rng)

    @cached_property
    def _lack_of_fit(self) -> Bounds | None:
        return lack_of_fit(self.residuals)

    @cached_property
    def proven_misfit(self) -> float:
        """The least that a single run repeats of g's departures, over g's spread on shuffles."""
        return max(self.predictable.least, periodicity(self.residuals)) ** 0.5 * self.tightness

    @cached_property
    def excess(self) -> float:
        return excess(self.residuals, [residuals_on(law, self.series) for law in self.known])

    @property
    def correction(self) -> Proposal | None:
        """A longer formula whose level sets lie elsewhere by half the scatter or more."""
        share, better = self.corrected
        return better if share > 1 / 4 else None

    @cached_property
    def rival(self) -> Proposal | None:
        """As good a formula that is shorter, or no longer and predicts otherwise further out."""
        own, rows = self.proposal, self._probe
        middle = rows.values.mean(axis=1, keepdims=True)
        beyond = replace(rows, values=middle + BEYOND * (rows.values - middle))
        given = [*self.known, own.formula]
        # Over a narrow range all curves are alike. A straight line then stands, and no other.
        askew = ASKEW if own.is_linear else min(ASKEW, 2 * self.distance**2 + ASKEW / 20)
        plain = (q for q in self._kin if q.size <= own.size or q.rank < own.rank)
        near = (q for q in plain if q.score < AS_GOOD * own.score)
        as_good = (q for q in near if q.rank < own.rank + log(AS_GOOD))
        for other in self._alike(as_good if own.rivals is None else own.rivals):
            if own.is_power_law and other.is_power_law and own.has_logs != other.has_logs:
                continue  # another spelling
            if other.size < own.size:
                return other
            within, outside = (self._independence(other.formula, given, r) for r in (rows, beyond))
            if outside > askew + 2 * within:
                return other
        return None

    @cached_property
    def corrected(self) -> tuple[float, Proposal | None]:
        """The share of the scatter that the best longer formula removes by moving the level sets.

        A function of g also scores better, by weighing the noise anew, but moves none of them.
        """
        if self._lack_of_fit and not self._lack_of_fit.least:
            return 0.0, None
        own, feet = self.proposal, replace(self.residuals.sound, values=self.residuals.feet)

        def pays(other: Proposal, before: float, after: float) -> bool:
            price = AS_GOOD * exp(BY_CHANCE / max(self.series.freedom - other.size, 1))
            return before + EXACT > price ** (other.size - own.size) * (after + EXACT)

        longer = [q for q in self._kin if q.size > own.size and pays(q, own.score, q.score)]
        # A sum that lacks many of its terms points another way than the whole.
        completions = islice((q for q in longer if q.parts > own.parts), 2)
        for other in chain(self._alike(longer), completions):
            left, apart = (
                residuals_on(other.formula, rows, self.known).distance ** 2
                for rows in (self.series, feet)
            )
            if pays(other, before := self.distance**2, left):
                return min(apart, before - left) / before, other
        return 0.0, None

    @cached_property
    def _kin(self) -> list[Proposal]:
        """The others that share a variable, by their description length."""
        parts, variables = self.proposal.parts, self.proposal.variables
        kin = (q for q in self.others if variables & q.variables and q.parts != parts)
        return sorted(kin, key=lambda other: other.description_length)

    def _alike(self, others: Iterable[Proposal]) -> Iterator[Proposal]:
        """Those that say the same on the data, and are no further law."""
        given = [*self.known, self.proposal.formula]
        for other in islice(others, COMPARED):
            if self._independence(other.formula, given, self._probe) < 0.1:
                yield other

    @cached_property
    def _probe(self) -> Series:
        return self.series.thinned(300, stream(self.seed, "probe"))

    def _independence(self, g: Formula, given: Sequence[Formula], rows: Series) -> float:
        """The mean share of g's squared gradient, less any known laws', that `given` lack."""
        spread = self.series.spread
        slopes = gradient(g, rows.names, rows.values, spread)
        defined = ~np.isnan(Features(given, rows.names)(rows.values).sum(axis=0))
        new = Known(self.known, rows, spread).across(slopes)
        rest = Known(given, rows, spread).across(slopes)
        with np.errstate(all="ignore"):
            shares = (np.sum(rest**2, axis=0) / np.sum(new**2, axis=0))[defined]
        return float(np.nanmean(shares)) if np.isfinite(shares).any() else 0.0
