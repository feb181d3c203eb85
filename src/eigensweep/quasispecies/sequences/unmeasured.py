"""The offspring that carry an unmeasured letter. They are counted, and have no place in the array.

They never reproduce, so their numbers follow from those of their parents.
"""

from collections.abc import Sequence

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.quasispecies.sequences.genotypes import Genotypes, middle
from eigensweep.quasispecies.sequences.site import Site


class UnmeasuredBirths:
    """Maps the copies that each state makes to those births, by distance from the master."""

    def __init__(self, landscape: Genotypes, rate: float) -> None:
        sites = list(zip(landscape.sites, landscape.master_letters, strict=True))
        split = middle(landscape.state_shape)
        self.front, self.back = _fates(sites[:split], rate), _fates(sites[split:], rate)

    def __call__(self, copies: Floats) -> Floats:
        (kept, lost), (back_kept, back_lost) = self.front, self.back
        rows = copies.reshape(len(kept), -1)
        pairs = lost.T @ (rows @ (back_kept + back_lost)) + kept.T @ (rows @ back_lost)
        return np.bincount(np.indices(pairs.shape).sum(axis=0).ravel(), pairs.ravel()).astype(float)


def _fates(sites: Sequence[tuple[Site, int]], rate: float) -> tuple[Floats, Floats]:
    """Over (parent, distance): the chances of a copy with measured letters only, and of others."""
    kept, lost = np.eye(1, len(sites) + 1), np.zeros((1, len(sites) + 1))
    for site, master in sites:
        columns = site.mutation.copying(rate * site.rate)[:, site.states]
        fates = site.spelling == master, (site.spelling != master) & (site.spelling >= 0)
        same, other, gone = (columns[to].sum(axis=0)[:, None] for to in (*fates, site.spelling < 0))
        kept_on, lost_on = (np.roll(each, 1, axis=1)[:, None] for each in (kept, lost))
        lost = lost[:, None] * same + lost_on * (other + gone) + kept_on * gone
        kept = kept[:, None] * same + kept_on * other
        kept, lost = kept.reshape(-1, len(sites) + 1), lost.reshape(-1, len(sites) + 1)
    return kept, lost
