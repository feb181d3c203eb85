"""Risks of populations and of risk minimisation, as means over replicates."""

from itertools import product

import numpy as np
import xarray as xr

from eigensweep.tables.markdown import escape, markdown_table

COLUMNS = {
    "train_risk": "Train",
    "test_risk": "Test",
    "gap": "Gap",
    "vote_test_risk": "Test of the vote",
    "effective_hypotheses": "Effective hypotheses",
    "complexity": "Complexity",
}
MIDWAY = 20


def write(result: xr.Dataset) -> str:
    parts = [
        f"# Learning: {result.problem}\n",
        f"Means over {result.sizes['replicate']} replicates. α_c = "
        f"{result.critical_alpha.max().item():.4g}; a dash marks a population that does not exist. "
        "The last column is the test risk less that of regularised minimisation on the same "
        "samples, with its standard error.\n",
    ]
    if "columns" in result.attrs:
        parts.append(
            f"Columns: {escape(result.attrs['columns'])}. Rows: {result.rows_used:,}, and "
            f"{result.rows_with_gaps:,} set aside for their gaps.\n"
        )
    for size in np.sort(result.sample_size):
        parts.append(f"## {size:,} training {result.sample_unit}\n")
        parts.append(_table(result.sel(sample_size=size).load()))
    return "\n".join(parts)


def _table(result: xr.Dataset) -> str:
    benchmark = result.minimiser_test_risk.sel(minimiser="regularised").to_numpy()

    def row(name: str, cell: xr.Dataset, prefix: str = "") -> list[object]:
        excess = cell[f"{prefix}test_risk"].to_numpy() - benchmark
        error = excess.std(ddof=1) / np.sqrt(excess.size) if excess.size > 1 else np.nan
        against = f"{excess.mean():+.3g} ± {error:.2g}" if np.isfinite(excess).all() else None
        return [name, *(cell[prefix + key].to_numpy().mean() for key in COLUMNS), against]

    rows = [
        row(f"{method} minimisation", result.sel(minimiser=method), "minimiser_")
        for method in result.minimiser.values
    ]
    counts = result.generations.to_numpy()
    midway = counts[np.abs(counts - MIDWAY).argmin()]
    for beta, count, alpha in product(
        np.sort(result.beta), (midway, np.inf), np.sort(result.alpha)
    ):
        when = "Perron vector" if np.isinf(count) else f"{count:g} generations"
        cell = result.sel(alpha=alpha, beta=beta, generations=count)
        rows.append(row(f"β = {beta:g}, {when}, α = {alpha:g}", cell))
    return markdown_table(["Learner", *COLUMNS.values(), "Against regularised"], rows, digits=3)
