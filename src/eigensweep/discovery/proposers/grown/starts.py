"""Dense stand-ins to grow from. Their residual points at what is missing."""

from collections.abc import Iterator, Sequence

import numpy as np

from eigensweep.discovery.proposers.grown.atoms import Atom, Term, monomials, variable
from eigensweep.discovery.proposers.grown.dictionary import Dictionary
from eigensweep.discovery.proposers.grown.shapes import COS, LOG, POWERS, SIN, Shape
from eigensweep.discovery.proposers.grown.stencil import Stencil
from eigensweep.discovery.proposers.grown.trials import Guide, Trial, fitted, whitener_of

ROWS_PER_TERM = 3
MAX_VARIABLES = 10
CUBICS_UP_TO = 6
SHAPES = (LOG, COS, SIN, *(POWERS[k] for k in (-1, 2, 3, 4)))


def starts(stencil: Stencil, places: Sequence[int], met: list[Term]) -> Iterator[Trial]:
    """Polynomials, and the usual shapes of pair potentials on every distance or difference.

    The terms that were `met` in other laws join the cubics.
    """
    atoms = Dictionary(stencil, places, only=SHAPES).atoms
    single = [atom for atom in atoms if len(atom.variables) == 1]
    lengths = [atom for atom in atoms if len(atom.inner) > 1]
    differences = [a for a in atoms if len(a.inner) == 1 and sum(s for _, s in a.inner[0]) == 0]

    def among(kind: list[Atom], *shapes: Shape) -> list[Term]:
        return [(atom,) for atom in kind if atom.shape in shapes]

    linear, quadratic = monomials(places, 1), monomials(places, 2)
    squares = among(single, POWERS[2])
    cubic = monomials(places, 3) if len(places) <= CUBICS_UP_TO else among(single, POWERS[3])
    for further in (
        [],
        quadratic + among(single, LOG, COS, SIN),
        quadratic + cubic + met,
        squares + among(lengths, LOG),
        squares + among(lengths, POWERS[-1]),
        squares + among(single + differences, COS),
        among(single + differences, POWERS[2], POWERS[3], POWERS[4]),
    ):
        if ROWS_PER_TERM * len(linear + further) <= stencil.series.freedom:
            yield _nearest(stencil, linear + further)


def involved(stencil: Stencil) -> list[int]:
    """All variables, or in a wide table those that the best sum of their powers depends on most."""
    count = len(stencil.points)
    if count <= MAX_VARIABLES:
        return list(range(count))
    degree = int(np.clip(stencil.series.freedom // (ROWS_PER_TERM * count), 1, 3))
    powers = [(Atom(POWERS[k + 1], variable(at)),) for at in range(count) for k in range(degree)]
    trial = _nearest(stencil, list(powers))
    parts = trial.coefficients[:, None] * stencil.jets(trial.terms)[:, 0]
    sizes = stencil.series.centred(parts.reshape(count, degree, -1).sum(axis=1)).std(axis=1)
    return sorted(np.argsort(-sizes)[: MAX_VARIABLES - 2].tolist())


def _nearest(stencil: Stencil, terms: list[Term]) -> Trial:
    """Taubin's fit, which needs no guide. Of its best few, the one that does not fold."""
    jets = stencil.jets(terms)
    jets /= np.linalg.norm(jets[:, 0], axis=1)[:, None, None] + 1e-300
    white = whitener_of(stencil.series.centred(jets[:, 0]), ridge=1e-11)
    slopes = white @ jets[:, 2:].reshape(len(terms), -1)
    thetas = np.linalg.eigh(slopes @ slopes.T)[1].T[-4:] @ white
    guides = [Guide(stencil, jet) for jet in np.tensordot(thetas, jets, 1)]
    return fitted(terms, min(guides, key=lambda guide: guide.score))
