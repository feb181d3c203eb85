"""From a dense stand-in to a short formula: grow, select, refine, and repeat."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations

import numpy as np

from eigensweep.arrays import Integers
from eigensweep.discovery.proposers.grown.atoms import (
    Atom,
    Term,
    constants_of,
    form_of,
    length_of,
    monomials,
    product_of,
)
from eigensweep.discovery.proposers.grown.dictionary import Dictionary
from eigensweep.discovery.proposers.grown.shapes import (
    COS,
    EXP,
    HYPERBOLA,
    LOG,
    POWERS,
    REAL_POWER,
    SATURATION,
    SIN,
)
from eigensweep.discovery.proposers.grown.starts import involved, starts
from eigensweep.discovery.proposers.grown.stencil import Stencil
from eigensweep.discovery.proposers.grown.subsets import Beams, Subset
from eigensweep.discovery.proposers.grown.trials import Guide, Trial, fitted, refined, shortened

MAX_TERMS = 28
STARTS = 3
REACH = 0.25
"""How much further than hoped a start may lie. From beyond, its gradient is no guide."""
GROWTH_PRICE = 0.015
"""Of a nat, while constants are still on their grid and terms still stand in for others."""
GRID = 0.007
"""The distance that constants on their grid leave. Precise data are first searched to this."""
FAR = 2
"""A form whose log score is this far behind its guide's after one step is fitted no further."""
MAX_SWAPS = 4
SHORT = 5
MERGED = 10
"""The shapes that are fitted in place of others. Their order on the grid says little."""
POOLED_ATOMS = 1500
FAMILIES = (
    (EXP,),
    (LOG, POWERS[-1]),
    (COS, SIN),
    (SATURATION, HYPERBOLA, LOG),
    (REAL_POWER, LOG, POWERS[-2]),
    (POWERS[-1], POWERS[-3], POWERS[-6], POWERS[-12]),
    (POWERS[3], POWERS[4]),
)
"""A law often repeats one shape, which a polynomial stand-in hides from a search term by term."""


class Growth:
    """The search for one law. The user's `own` terms are always on offer, and so are the atoms
    that were `met` in other laws, times any variable."""

    def __init__(self, stencil: Stencil, own: Sequence[Term], met: Sequence[Atom]) -> None:
        self._stencil, self._places = stencil, involved(stencil)
        linear = monomials(self._places, 1)
        self._always = [*linear, *monomials(self._places, 2), *own]
        self._always += monomials(self._places, 3) if met else []
        self._met = list(filter(None, (product_of(a, *m) for a in met for m in [(), *linear])))
        self._always += self._met
        self._forms: dict[object, int] = {}
        self._largest = min(MAX_TERMS, stencil.series.freedom // 4)
        self._trials: dict[object, Trial] = {}
        self._polished: set[object] = set()

    def search(self, hopeful: float) -> list[Trial]:
        """A trial of each form that was fitted in full, cheapest first.

        There is none unless a dense stand-in comes within the distance that is `hopeful`.
        """
        offered = list(starts(self._stencil, self._places, self._met))
        best_first = sorted(offered, key=lambda trial: trial.cost_at(0.002))[:STARTS]
        best_first = [trial for trial in best_first if trial.guide.score < (hopeful + REACH) ** 2]
        # On one level set a dense start may twist about the rows. A plane cannot.
        planes = offered[:1] if best_first and self._stencil.series.starts.size == 1 else []
        bar = hopeful**2
        for start in planes + best_first:
            dense, screened = self._grown(start)
            score = dense.guide.score / (1 - len(dense.terms) / self._stencil.series.freedom) ** 2
            if score < bar:
                bar = min(bar, 1.5 * score + GRID**2)
                short = self._selected(dense, screened, GRID**2)
                if _form(short.terms) in self._polished:
                    break
                self._polish(short, dense.terms)
                if not planes and self._is_settled(score):
                    break
            elif not (planes or self._trials) and score > (2 * hopeful) ** 2:
                break
        if self._trials:
            best = _cheapest(self._trials.values())
            for shapes in FAMILIES:
                family = [atom.shape in (*shapes, POWERS[2]) for atom in self._dictionary.atoms]
                beams, pool = self._beams(best.guide, self._always, np.flatnonzero(family), GRID**2)
                self._tried(beams, pool, best.guide, most=2)
            self._polish(_cheapest(self._trials.values()), best.terms)
            # Where the variables move together, products stand in for the bends of each.
            near = (t for t in self._trials.values() if t.cost < best.cost + 0.5)
            self._polish(_cheapest([t for t in near if t.is_separable] or [best]), best.terms)
        return sorted(self._trials.values(), key=lambda trial: trial.cost)

    @cached_property
    def _dictionary(self) -> Dictionary:
        return Dictionary(self._stencil, self._places)

    @cached_property
    def _plain(self) -> list[Term]:
        return [(atom,) for atom in self._dictionary.atoms]

    @cached_property
    def _plain_forms(self) -> Integers:
        return self._numbered(self._plain)

    def _is_settled(self, dense_score: float) -> bool:
        """Whether a short form has all the accuracy of the stand-in, so that no start adds any.

        Constants can mimic that, and beyond two variables another start may find a plainer law.
        """
        best = min(self._trials.values(), key=lambda trial: trial.cost, default=None)
        if best is None or (len(self._places) > 2 and constants_of(best.terms)):
            return False
        return len(best.terms) <= SHORT and best.guide.score < 1.05 * dense_score

    def _grown(self, trial: Trial) -> tuple[Trial, list[Term]]:
        """With terms added while they help much, and all the terms that came near to it."""
        screened: list[Term] = []
        while len(screened) < 250 and 3 * len(trial.terms) < self._stencil.series.freedom:
            (terms,) = self._dictionary.screen(trial, GROWTH_PRICE, 25, swaps=False)
            screened += terms
            fresh = _distinct(term for term in terms if term not in trial.terms)[:3]
            larger = [fitted([*trial.terms, term], trial.guide) for term in fresh]
            best = min(larger, key=lambda trial: trial.cost_at(GROWTH_PRICE), default=trial)
            if not best.guide.score < 0.87 * trial.guide.score:
                break
            trial = refined(best, 2)
        return trial, screened

    def _polish(self, best: Trial, also: Sequence[Term]) -> None:
        """Swaps and drops terms until nothing is gained."""
        for _ in range(MAX_SWAPS):
            if (form := _form(best.terms)) in self._polished or best.cost == np.inf:
                return
            self._polished.add(form)
            swaps = self._dictionary.screen(best, best.guide.price, 12, swaps=True)
            better = self._selected(
                best, [*also, *chain(*swaps)], min(best.guide.score / 20, GRID**2)
            )
            better = _cheapest([better, *self._merged(best)])
            shorter = best
            while len(shorter.terms) > 1 and shorter.guide.score < 1.5 * best.guide.score:
                shorter = shortened(shorter)
                better = _cheapest([better, self._trials.setdefault(_form(shorter.terms), shorter)])
            if better.cost < best.cost - 0.005:
                best = better

    def _selected(self, trial: Trial, offered: Sequence[Term], floor: float) -> Trial:
        """The best subset of its terms, those offered and all atoms, as the trial guides them."""
        terms = list(dict.fromkeys([*trial.terms, *offered, *self._always]))
        beams, pool = self._beams(
            trial.guide, terms, np.arange(len(self._plain))[:POOLED_ATOMS], floor
        )
        beams.seed(tuple(range(len(set(trial.terms)))))
        if _form(trial.terms) in self._trials:
            beams.complete(self._stems(pool[: len(set(trial.terms))], len(terms)))
        return _cheapest(self._tried(beams, pool, trial.guide, most=6) or [trial])

    def _stems(self, terms: Sequence[Term], first_plain: int) -> Iterator[Subset]:
        """Without two of the terms. And with one plain atom for all the terms in a variable."""
        if 2 < len(terms) <= 8:
            yield from combinations(range(len(terms)), len(terms) - 2)
        for place in self._places:
            rest = [
                at for at, term in enumerate(terms) if any(a.variables != [place] for a in term)
            ]
            if len(terms) - len(rest) > 2:
                atoms = enumerate(self._dictionary.atoms[:POOLED_ATOMS], start=first_plain)
                simplest = [at for at, atom in atoms if atom.variables == [place]][:10]
                yield from ((*rest, at) for at in simplest)

    def _merged(self, trial: Trial) -> Iterator[Trial]:
        """With one atom, whose constants are fitted, for all the functions of one u."""
        for inner in dict.fromkeys(term[0].inner for term in trial.terms):
            gone = [term for term in trial.terms if all(atom.inner == inner for atom in term)]
            rest = [term for term in trial.terms if term not in gone]
            if rest and len(rest) < 2 * SHORT and len(gone) + len(constants_of(gone)) > 1:
                atoms = self._dictionary.atoms
                curves = np.flatnonzero([bool(a.constants) and a.inner == inner for a in atoms])
                if not curves.size:
                    continue
                beams, pool = self._beams(trial.guide, rest, curves, GRID**2)
                beams.complete([tuple(range(len(rest)))])
                for _, subset in beams.best(len(rest) + 1)[:MERGED]:
                    yield self._full([pool[at] for at in subset], trial.guide)

    def _full(self, terms: Sequence[Term], guide: Guide) -> Trial:
        if (form := _form(terms)) not in self._trials:
            trial = refined(fitted(terms, guide, rounds=2), 1)
            is_near = trial.cost < guide.cost(trial.length, trial.guide.price) + FAR
            self._trials[form] = refined(trial, 5) if is_near else trial
        return self._trials[form]

    def _beams(
        self, guide: Guide, terms: list[Term], plain: Integers, floor: float
    ) -> tuple[Beams, list[Term]]:
        """Over a pool of these terms, and then these atoms of the dictionary."""
        systems = guide.system(self._stencil.jets(terms)), self._dictionary.system(guide, plain)
        departures, pulls, _ = map(np.concatenate, zip(*systems, strict=True))
        undefined = ~np.isfinite(pulls)
        departures[undefined], pulls[undefined] = 0, 0
        lengths = [length_of(term, len(self._stencil.points)) for term in terms]
        price = np.clip(guide.price, GROWTH_PRICE / 1.5, GROWTH_PRICE * 1.5)
        prices = price * np.append(lengths, self._dictionary.lengths[plain])
        forms = np.append(self._numbered(terms), self._plain_forms[plain])
        beams = Beams(departures, pulls, prices, forms, floor + self._stencil.floor)
        return beams, terms + [self._plain[at] for at in plain]

    def _tried(self, beams: Beams, pool: list[Term], guide: Guide, most: int) -> list[Trial]:
        """The best subsets, fitted in full: at `most` so many new ones of each size."""
        ranked, found, fresh = beams.search(self._largest), [], Counter[int]()
        for cost, subset in ranked:
            least, cheapest = ranked[0]
            size, terms = len(subset), [pool[at] for at in subset]
            # On their grid, constants may spoil a short form far more than the noise does.
            is_coarse = size <= SHORT and fresh[size] < 2 and bool(constants_of(terms))
            is_near = size >= len(cheapest) - 3 and cost < least + 2.5
            is_due = size <= min(len(cheapest) + 1, self._largest) and fresh[size] < most
            if not (is_due and (is_near or is_coarse)) or len(set(terms)) < size:
                continue
            fresh[size] += _form(terms) not in self._trials
            found.append(self._full(terms, guide))
        return found

    def _numbered(self, terms: Sequence[Term]) -> Integers:
        """The same number for terms of the same form."""
        return np.array([self._forms.setdefault(form_of(term), len(self._forms)) for term in terms])


def _cheapest(trials: Iterable[Trial]) -> Trial:
    return min(trials, key=lambda trial: trial.cost)


def _distinct(terms: Iterable[Term]) -> list[Term]:
    """The first of each form."""
    firsts: dict[object, Term] = {}
    for term in terms:
        firsts.setdefault(form_of(term), term)
    return list(firsts.values())


def _form(terms: Iterable[Term]) -> object:
    return frozenset(Counter(map(form_of, terms)).items())
