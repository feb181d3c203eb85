"""The verdict on a proposal, from five criteria. docs/discovery.md gives the reasons for them.

1. Tight: the rows lie near its level sets. Else it is a correlation.
2. Knee: its misfit is slight beside what its weakest term explains. Without a knee it must be
   accurate and tell trajectories apart, and is then a stand-in.
3. More than a trace: it shortens the description of the distinct states.
4. Significant: it beats unrelated series with the same spectra, and with the same courses. Unless
   it ties the variables' steps, its departures return to the level, as a random walk's do not.
5. Unrivalled: no other formula does as well and predicts otherwise. Else it is a stand-in.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb, exp

from eigensweep.discovery.data.outliers import plausible_rows
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.holdout import unbroken
from eigensweep.discovery.evidence.nulls import Paces, Spectra
from eigensweep.discovery.evidence.walks import step_tightness
from eigensweep.discovery.expressions.formulas import Formula, variables_of, written
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.base import Proposal
from eigensweep.discovery.rates.relations import is_of_one_column
from eigensweep.discovery.relation import Kind
from eigensweep.discovery.scrutiny import Scrutiny

JUDGED_ROWS = 3000
TIGHT = 0.25
"""The most that the rows may lie from a law's level sets, in units of the variables' spreads."""
SHORTFALL = 0.2
"""Beyond this, distances by the gradient mean nothing. A fold (g − c)² has 0.25."""
KNEE = 10
"""How many times its misfit each term must explain."""
APART = 20
"""How many times its scatter the levels of a stand-in must differ, to tell trajectories apart."""
ACCURATE = 0.02
"""The most misfit that a stand-in may have, in units of the variables' spreads."""
ONE_RUN = 0.01
"""The most misfit that a law of a single run may be shown to have."""
SAVING = 3
"""The nats by which a formula must shorten the description of the distinct states."""

REASONS = {
    Kind.CORRELATION: (
        f"It is a correlation, whose scatter may be over {TIGHT:.0%} of the spread. Less noise, "
        "or a missing variable, would show whether a law lies behind it."
    ),
    Kind.APPROXIMATE: (
        "Many formulas come this near to the rows, and its scatter may be a misfit. More "
        "settings, runs from other starts or the missing term would settle it."
    ),
    Kind.CHANCE: (
        "Unrelated columns like these often do as well. More rows or runs would settle it."
    ),
    Kind.TREND: (
        "Variables that only share such a course in time often do as well. Runs from other "
        "starts would settle it. If the rows are only sorted, say --no-time or time=False."
    ),
}


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    reason: str = ""
    """Why it is no law, or only an empirical one."""


class Judge:
    """Judges proposals on a series without gaps."""

    def __init__(self, series: Series, options: Options) -> None:
        sample = unbroken(series, JUDGED_ROWS)
        self.series, self._whole = sample.take(plausible_rows(sample)), series
        self.options = options
        self._chances: dict[Proposal, tuple[float, float]] = {}

    def scrutiny(
        self, proposal: Proposal, known: Sequence[Formula], rivals: Sequence[Proposal]
    ) -> Scrutiny:
        return Scrutiny(proposal, known, rivals, self.series, self.options.seed)

    def verdict(self, case: Scrutiny) -> Verdict:
        """By the first criterion that it fails."""
        drifts = case.proposal.drifts
        if not drifts and case.is_exact:
            return self._insignificance(case) or Verdict(Kind.IDENTITY)
        if not drifts and not self.is_tight(case):
            return self._insignificance(case) or Verdict(
                Kind.CORRELATION, REASONS[Kind.CORRELATION]
            )
        if not drifts and not self.holds(case):
            return self._insignificance(case) or Verdict(
                Kind.APPROXIMATE, REASONS[Kind.APPROXIMATE]
            )
        kind = Kind.DRIFTING if drifts else Kind.CONSERVED
        return self._insignificance(case) or Verdict(kind, self.doubt(case))

    def is_law(self, case: Scrutiny) -> bool:
        """As `verdict` says, but the slow nulls are drawn only where they decide."""
        may_be = case.proposal.drifts or case.is_exact or (self.is_tight(case) and self.holds(case))
        return may_be and self.verdict(case).kind.is_law

    def singles_out(self, case: Scrutiny) -> bool:
        """Whether it is a law that drifts, or one in a form that leaves no doubt."""
        is_clear = case.proposal.drifts or case.is_exact
        is_clear = is_clear or (
            self.is_tight(case) and self.has_own_form(case) and not self.doubt(case)
        )
        return is_clear and self.is_law(case)

    def is_tight(self, case: Scrutiny) -> bool:
        """Where a variable spans decades, most rows are near to anything, so shuffles count too.

        A power law's tightness is its distance in logarithms. A closed orbit's is some times more.
        """
        is_power_law = case.proposal.has_logs
        most = TIGHT * (1 if is_power_law else 2)
        is_near = case.most_distance <= TIGHT and case.tightness <= most
        return is_near and (case.proposal.is_linear or case.shortfall < SHORTFALL)

    def has_knee(self, case: Scrutiny) -> bool:
        """Noise adds to neither side of the second comparison, so its colour does not count."""
        # Enough terms trace any one curve, so there a longer formula needs a sharper knee.
        curved = sum(not part.is_Symbol for part in case.proposal.parts) + case.proposal.constants
        are_several = case.levels_apart**2 > 2  # the levels vary more than the rows about them
        least = 1 if are_several else max(curved * case.proposal.size, 1)
        return case.gain >= least and case.gain >= KNEE**2 * case.misfit

    def has_own_form(self, case: Scrutiny) -> bool:
        return not case.proposal.is_series and self.has_knee(case) and not case.correction

    def holds(self, case: Scrutiny) -> bool:
        """Whether it has a knee and needs no correction, or else is an accurate stand-in."""
        return (self.has_own_form(case) or self.stands_in(case)) and not self.only_traces(case)

    def only_traces(self, case: Scrutiny) -> bool:
        """Whether it merely passes near the rows: as few states let it, or one run's weak mode."""
        is_one_orbit = self.series.starts.size == 1 and case.has_course
        return case.saving < SAVING or (is_one_orbit and case.proven_misfit > ONE_RUN)

    def stands_in(self, case: Scrutiny) -> bool:
        """Whether it is accurate enough to be a law without a form of its own."""
        # A formula's misfit may hide in its scatter. A network would have followed it.
        blur = max(case.misfit, 0.02) ** 0.5 if case.proposal.is_flexible else 1
        # Orbits that known laws leave regular have near-invariants, which enough terms follow.
        is_fresh = case.proposal.is_flexible or case.proposal.variables - variables_of(case.known)
        if case.levels_apart >= APART * blur and (is_fresh or self.has_knee(case)):
            return case.misfit * case.distance**2 <= ACCURATE**2
        return self.has_knee(case) and case.misfit * case.distance**2 <= (ACCURATE / KNEE) ** 2

    def doubt(self, case: Scrutiny) -> str:
        """Why the data do not single out this form, if they do not."""
        if case.proposal.is_flexible or case.proposal.is_series:
            return "A network, or a series of like terms, follows any smooth function."
        if not case.proposal.drifts and (better := case.correction):
            return f"A longer formula fits better, in {_listed(better)}."
        if not case.proposal.drifts and not self.has_knee(case):
            return "Its weakest term explains little more than its misfit."
        if not case.proposal.drifts and case.predictable.least * case.distance**2 > ACCURATE**2:
            return f"It misses the rows by over {ACCURATE:.0%}, in the same way on each pass."
        if rival := case.rival:
            return f"Another formula fits as well, in {_listed(rival)}."
        return ""

    def p_value(self, case: Scrutiny) -> float:
        return max(self.p_values(case))

    def _insignificance(self, case: Scrutiny) -> Verdict | None:
        spectra, paces = map(self.options.budget.admits, self.p_values(case))
        if spectra and paces:
            return None
        kind = Kind.CHANCE if paces else Kind.TREND
        return Verdict(kind, REASONS[kind])

    def p_values(self, case: Scrutiny) -> tuple[float, float]:
        """Against each null, with a Bonferroni correction for the search."""
        proposal, budget = case.proposal, self.options.budget
        if proposal not in self._chances:
            if proposal.confirm:
                spectra, paces = proposal.confirm()
            else:
                test = (proposal.terms, proposal.coefficients, case.dilution, case.broken)
                # Like courses suit all forms or none, so only the choice of variables counts.
                choices = comb(len(self.series.names), len(proposal.variables))
                formulas = exp(min(proposal.length, 700))
                spectra, paces = self._spectra.chance(*test) * formulas, 0.0
                if self._has_paces(case):
                    paces = self._paces.chance(*test) * choices * proposal.wholeness
                    if self.may_wander(case):
                        paces = max(paces, case.wandering(budget.draws) * formulas)
            self._chances[proposal] = budget.corrected(spectra), budget.corrected(paces)
        return self._chances[proposal]

    def may_wander(self, case: Scrutiny) -> bool:
        """Whether neither another run nor tight steps set it apart from a spurious regression."""
        return self.series.starts.size == 1 and step_tightness(case.residuals) > TIGHT

    def _has_paces(self, case: Scrutiny) -> bool:
        """A column and its own rate cannot run at different paces, nor can its conversion."""
        is_alone = is_of_one_column(case.proposal.variables) or case.is_exact
        return not is_alone and case.has_course and self.is_tight(case)

    @cached_property
    def _spectra(self) -> Spectra:
        return Spectra(self._whole, self.options)

    @cached_property
    def _paces(self) -> Paces:
        return Paces(self._whole, self.options)


def _listed(proposal: Proposal) -> str:
    return ", ".join(map(written, proposal.terms))
