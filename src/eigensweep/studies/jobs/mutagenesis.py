"""The computation of a `mutagenesis` study."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from scipy.ndimage import gaussian_filter1d

from eigensweep.quasispecies.mutation import AMINO_ACIDS
from eigensweep.quasispecies.mutation import transition_bias as kimura
from eigensweep.quasispecies.scans import scan
from eigensweep.quasispecies.sites.landscape import IndependentSites
from eigensweep.streams import stream

DOMAIN = 5  # codons over which the constraint on a protein changes


def scan_gene(
    *,
    mutation_rate: Sequence[float],
    length: int,
    lethal_share: float,
    cost: float,
    transition_bias: float,
    fecundity: float,
    seed: int,
) -> xr.Dataset:
    """Costs are exponential, on a scale that wanders along the gene. The highest are lethal."""
    rng, letters = stream(seed, "gene"), np.array(list(AMINO_ACIDS))
    wildtype = rng.choice(letters, length)
    mutant = letters != wildtype[:, None]
    constraint = np.exp(gaussian_filter1d(rng.normal(0, DOMAIN, length), DOMAIN, mode="wrap"))
    costs = constraint[:, None] * rng.exponential(size=mutant.shape) * mutant
    viable = costs <= np.quantile(costs[mutant], 1 - lethal_share)
    fitness = viable * np.exp(-cost * costs / costs[viable & mutant].mean())
    gene = IndependentSites(
        fitness,
        codons=True,
        substitution=kimura(transition_bias),
        wildtype=wildtype.tolist(),
        fecundity=fecundity,
    )
    return scan(gene, mutation_rate)
