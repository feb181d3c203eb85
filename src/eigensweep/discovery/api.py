"""`discover`: from a user's series to the laws that they obey."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.discovery.choices import Model, check_model
from eigensweep.discovery.data.measurements import Measurements
from eigensweep.discovery.data.series import Series
from eigensweep.discovery.evidence.budget import Budget
from eigensweep.discovery.evidence.surrogates import Surrogates
from eigensweep.discovery.expressions.formulas import (
    Features,
    Formula,
    free_in,
    rate_name,
    variables_of,
    written,
)
from eigensweep.discovery.limits import SIGNIFICANCE
from eigensweep.discovery.options import Options
from eigensweep.discovery.relation import Relation
from eigensweep.discovery.request import Errors, Formulas, MissingValue, Request, Time
from eigensweep.discovery.residuals import Residuals
from eigensweep.discovery.results.law import Law, LawNetwork, Trace
from eigensweep.discovery.results.result import Discovery
from eigensweep.discovery.stages import in_stages
from eigensweep.names import Names
from eigensweep.spelling import option
from eigensweep.streams import stream

TRACED_ROWS = 3000
PREVIEWED_COLUMNS = 9


def discover(
    data: Any,
    *,
    time: Time = None,
    trajectory: Names = None,
    columns: Names = None,
    model: Model = "terms",
    drift: bool = False,
    rates: bool | None = None,
    terms: Formulas = (),
    known: Formulas = (),
    surrogates: Any = "shuffle",
    groups: Sequence[Names] = (),
    significance: float = 0.05,
    seed: int = 0,
    errors: Errors = None,
    long: Names = None,
    max_gap: float | None = None,
    missing_value: MissingValue = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Discovery:
    """Find the independent quantities that stay constant along each trajectory.

    Parameters
    ----------
    data
        A DataFrame, an array (time, variable), an xarray object or a path. A list of tables or
        of paths holds one trajectory each, as does a pattern such as ``"runs/*.csv"``.
    time
        The column of times or dates, or `False` if the order of the rows means nothing.
    trajectory
        The columns that tell runs apart.
    columns
        The variables. By default all other columns of numbers that vary.
    model
        "terms", or "neural" to make g a network.
    drift
        Whether g may also follow a moving set point.
    rates
        Whether to add the rate dx_dt of each smooth column x. By default they are tried if the
        columns alone give no law.
    terms
        Formulas to offer besides the built-in ones. A name that is no column is a constant to be
        fitted, as in ``"exp(-a*x)/x"``.
    known
        Laws to leave out of the answer, with all functions of them.
    surrogates
        "shuffle", "gaussian", a table of rows to draw from, or a function
        `(trajectory, rng) -> rows`.
    groups
        Columns that are shuffled together, so that a relation within a group is no law.
    significance
        The accepted chance that unrelated series give a law.
    seed
        For the surrogates and the null.
    errors
        Standard errors by which rows are weighted, as columns or numbers:
        `{"x": "x_err", "v": 0.05}`. By default x has those of a column such as x_err.
    long
        In long format, the column of the variables' names and that of their values.
    max_gap
        A longer pause starts a new trajectory. It is in the unit of time, or in days for dates.
    missing_value
        One or more numbers or words that stand for a gap.
    encoding
        That of a text file, such as "cp1252". By default UTF-8.
    sheet
        The sheet of a workbook.

    Returns
    -------
    Discovery
        The laws, the leads, and what they were looked for in.

    Examples
    --------
    >>> from eigensweep.systems import sample_system
    >>> orbits = sample_system("spring", trajectories=4, samples=100)
    >>> discover(orbits).laws[0].variables
    ['v', 'x']
    """
    SIGNIFICANCE.check(significance, option("significance"))
    check_model(model)
    request = Request(
        data,
        time,
        wide=bool(columns),
        errors=errors,
        long=long,
        max_gap=max_gap,
        missing_value=missing_value,
        encoding=encoding,
        sheet=sheet,
    )
    own, excluded = request.formulas(terms, "terms"), request.formulas(known, "known")
    selection = request.select(trajectory, columns, [*own, *excluded])
    fixed, templates = (
        [g for g in own if bool(free_in(g)) == is_free] for is_free in (False, True)
    )
    drawn = request.surrogates(surrogates, groups)
    options = Options(fixed, drawn, Budget(significance), seed, templates)
    found = in_stages(selection, excluded, options, model, drift, rates)
    order = [*request.frame.columns, *map(rate_name, request.frame.columns)]
    relations = [
        _as_law(finding, selection, order, options) for finding in found.laws + found.leads
    ]
    used = {*selection.series.names, *found.series.names}
    columns_used = tuple(name for name in dict.fromkeys(order) if name in used)
    return Discovery(
        laws=tuple(law for law in relations if law.kind.is_law),
        leads=tuple(law for law in relations if not law.kind.is_law),
        columns=columns_used,
        time=selection.time,
        trajectory=selection.trajectory,
        rows=len(selection.series),
        trajectories=selection.series.starts.size,
        columns_set_aside={
            x: why for x, why in selection.columns_set_aside.items() if x not in used
        },
        rows_set_aside={
            reason: _labels(selection, rows) for reason, rows in selection.rows_set_aside.items()
        },
        row_name="line" if selection.row_labels.name == "line" else "row",
        tiers=found.tiers,
        known=tuple(map(written, excluded)),
        significance=significance,
        seed=seed,
        notes=(*selection.notes, *found.notes, *_remarks(selection.series)),
        hints=tuple(found.hints),
        is_dated=selection.is_dated,
        preview=None if found.laws else _preview(selection.series, columns_used, seed),
    )


def _remarks(series: Series) -> Iterator[str]:
    if 5 * (ties := np.count_nonzero(series.differences(series.time, 1) == 0)) > len(series):
        yield f"{ties:,} rows repeat a time. If they are of other runs, name those in a column."
    # A shuffle within a trajectory leaves a steady column as it is, so IRAS cannot test it.
    for name in series.names if series.starts.size > 2 else ():
        column = series.complete([name])
        is_noise = column.spread[0] < 1.3 * column.noise(column.values[0])
        if is_noise and column.values.std() > 5 * column.spread[0]:
            yield f"{name} differs between trajectories but is steady on each: it may be conserved."


def _as_law(finding: Relation, selection: Measurements, order: list[str], options: Options) -> Law:
    fit, residuals = finding.estimate, finding.residuals
    places = sorted(range(len(fit.terms)), key=lambda at: _reading_order(fit.terms[at], order))
    places.sort(key=lambda at: fit.coefficients[at] < 0)
    series = residuals.series

    # The logarithm of x must not share its key with a column that is called log(x).
    key = str if len(set(map(str, fit.terms))) == len(fit.terms) else written

    def by_term(values: np.ndarray) -> dict[str, float]:
        return {key(fit.terms[at]): float(values[at]) for at in places}

    network = LawNetwork.from_dict(finding.network.to_dict()) if finding.network else None
    is_network = finding.network and finding.formula == finding.network.term
    labels = [selection.trajectory_labels[code] for code in series.trajectory[series.starts]]
    return Law(
        terms=(network.term,) if network and is_network else tuple(fit.terms[at] for at in places),
        coefficients=by_term(fit.coefficients),
        errors=by_term(fit.errors),
        kind=finding.kind,
        p_value=finding.p_value,
        tightness=fit.tightness,
        held_out=fit.held_out,
        plain_coefficients=by_term(fit.plain_coefficients),
        plain_tightness=fit.plain_tightness,
        adversary=fit.adversary,
        scatter=residuals.scatter,
        levels=dict(zip(labels, residuals.levels.tolist(), strict=True)),
        rows_used=len(series),
        broken_rows=_labels(selection, np.sort(series.row[residuals.broken])),
        scores={size: float(np.sqrt(score)) for size, score in sorted(finding.path.items())},
        trace=_trace(fit.formula, residuals, options.surrogates, options.seed),
        network=network,
        drift=finding.drift,
        constants=fit.constants,
        clock=(selection.time, selection.trajectory),
        reason=finding.reason,
        empirical=finding.kind.is_law and bool(finding.reason),
    )


def _reading_order(term: Formula, order: list[str]) -> tuple[list[int], int, str]:
    return sorted(map(order.index, variables_of([term]))), len(str(term)), str(term)


def _labels(selection: Measurements, rows: np.ndarray) -> tuple[Any, ...]:
    labels = selection.row_labels[rows]
    return tuple(labels.tolist() if labels.dtype.kind in "iuf" else map(str, labels))


def _preview(series: Series, columns: Sequence[str], seed: int) -> Floats:
    series = series.thinned(TRACED_ROWS, stream(seed, "trace"))
    shown = [
        series.names.index(name) for name in columns[:PREVIEWED_COLUMNS] if name in series.names
    ]
    return np.vstack([series.time, series.trajectory, series.values[shown]])


def _trace(g: Formula, residuals: Residuals, surrogates: Surrogates, seed: int) -> Trace:
    rng, series = stream(seed, "trace"), residuals.series
    shown = np.isin(series.row, series.thinned(TRACED_ROWS, rng).row)
    shown[np.flatnonzero(residuals.broken)[: TRACED_ROWS // 10]] = True
    part, values = series.take(shown), residuals.values[shown]
    levels = values - residuals.departures[shown]
    drawn = Features([g], part.names)(surrogates.draw(part, 1, rng))[0]
    broken = residuals.broken[shown].astype(float)
    return Trace(
        part.time, part.trajectory.astype(float), values, values - levels, drawn - levels, broken
    )
