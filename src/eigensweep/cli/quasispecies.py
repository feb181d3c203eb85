"""`eigensweep quasispecies`: the equilibria of a measured fitness landscape."""

import math
from importlib import import_module
from pathlib import Path
from typing import Annotated, cast

import typer

from eigensweep.cli.options import check_output, given, option
from eigensweep.cli.progress import progress_bar
from eigensweep.errors import InputError
from eigensweep.spelling import as_flag, spelled
from eigensweep.startup import loading
lazy from eigensweep import figures
lazy from eigensweep.cli import quasispecies_report as report
lazy from eigensweep.io.landscapes import read_measured
lazy from eigensweep.io.landscapes.options import LandscapeOptions
lazy from eigensweep.io.netcdf import save_result
lazy from eigensweep.quasispecies.limits import Convention
lazy from eigensweep.studies.fields import Span

MAX_RATES = 100_000
MISSING = "Unmeasured fitness. By default lethal, or on independent sites the site's mean."
RATES = "Rates per site: 0.01,0.1 or START:STOP:NUM, to which :log may be added."


@spelled(as_flag)
def quasispecies(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, TSV, text or Excel table.")],
    mutation_rate: Annotated[str, option("--mutation-rate", "RATES", RATES)],
    genotype: Annotated[
        str | None, option("--genotype", "COL[,COL]", "The column of sequences, or the loci.")
    ] = None,
    fitness: Annotated[str | None, option("--fitness", "COL", "The column of fitness.")] = None,
    condition: Annotated[
        list[str] | None,
        option("--condition", "[COL=]VALUE", "Use these rows alone. May be repeated."),
    ] = None,
    replicates: Annotated[
        str | None, option("--replicates", "mean", "Average the rows of each variant.")
    ] = None,
    log_fitness: Annotated[
        str | None, option("--log-fitness", "e|2|10", "The scores are logarithms to this base.")
    ] = None,
    floor: Annotated[float | None, option("--floor", "X", "Raise lower scores to this.")] = None,
    wildtype: Annotated[
        str | None, option("--wildtype", "SEQUENCE|FASTA", "If the table does not name it.")
    ] = None,
    wildtype_fitness: Annotated[
        float | None,
        option("--wildtype-fitness", "X", "Its score. Without a row 1, or 0 among logarithms."),
    ] = None,
    mortality: Annotated[
        str | None, option("--mortality", "COL", "A column of death rates.")
    ] = None,
    missing: Annotated[
        float | None,
        option("--missing", "X", MISSING),
    ] = None,
    space: Annotated[
        str | None, option("--space", "full|sites", "The full space, or independent sites.")
    ] = None,
    convention: Annotated[
        str, option("--convention", "NAME", "eigen (the default), kozyrev or crow-kimura.")
    ] = "eigen",
    alphabet: Annotated[
        str | None, option("--alphabet", "LETTERS", "Or protein, or seen: those that occur.")
    ] = None,
    site_rates: Annotated[
        str, option("--site-rates", "A,B,...", "A factor on the mutation rate for each site.")
    ] = "1",
    transition_bias: Annotated[
        float | None, option("--transition-bias", "X", "Transitions over each transversion.")
    ] = None,
    spectrum: Annotated[
        Path | None, option("--spectrum", "FILE", "Rates of substitution: columns from, to, rate.")
    ] = None,
    codons: Annotated[
        bool, typer.Option("--codons", help="Mutate the codons. The rate is per nucleotide.")
    ] = False,
    fecundity: Annotated[
        float | None, option("--fecundity", "R", "The master's offspring. Locates extinction.")
    ] = None,
    distribution: Annotated[
        bool, typer.Option("--distribution", help="Add each genotype's or site's frequencies.")
    ] = False,
    spectral_gap: Annotated[
        bool, typer.Option("--spectral-gap", help="Add the gap to the next eigenvalue.")
    ] = False,
    transitions: Annotated[bool, typer.Option(help="Locate thresholds and takeovers.")] = True,
    sheet: Annotated[str | None, option("--sheet", "NAME", "The sheet of a workbook.")] = None,
    encoding: Annotated[str | None, option("--encoding", "NAME", "If it is not UTF-8.")] = None,
    figure: Annotated[
        Path | None, option("--figure", "X.png", "Save the figure: png, pdf, svg or eps.")
    ] = None,
    out: Annotated[Path | None, option("--out", "X.nc", "Save the result as netCDF.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Solve Eigen's model on a measured fitness landscape, and locate its transitions."""
    check_output(file, out, figure)
    with loading():
        rates = parse_rates(mutation_rate)
        import_module("eigensweep.io.landscapes.reading")
    reading = given(context, *LandscapeOptions.__annotations__)
    reading["site_rates"] = _numbers(site_rates.split(","), "--site-rates", "1,1,0.5")
    reading["transitions"] = transition_bias
    with progress_bar():
        chosen = cast("Convention", convention.lower())
        result = read_measured(file, growth_rates=chosen == "crow-kimura", **reading).solve(
            rates, chosen, transitions, distribution=distribution, spectral_gap=spectral_gap
        )
    if out:
        save_result(result.assign_attrs(source=file.name), out)
    if figure:
        figures.save(figures.draw(result, "curves"), figure)
    print(report.as_json(result, by_site=distribution) if as_json else report.as_text(result))


def parse_rates(text: str) -> list[float]:
    example = "0.01,0.1 or 0.01:0.5:50"
    parts = text.lower().split(":")
    if len(parts) == 1:
        return _numbers(text.strip(" ,").split(","), "--mutation-rate", example)
    if len(parts) < 3 or parts[3:] not in ([], ["log"]):
        raise InputError(f"--mutation-rate: {text!r} is not START:STOP:NUM: write {example}.")
    start, stop, count = _numbers(parts[:3], "--mutation-rate", example)
    if not (count.is_integer() and 1 <= count <= MAX_RATES):
        raise InputError(f"--mutation-rate: NUM is {count:g}: give 1 to {MAX_RATES:,} rates.")
    if parts[3:] and min(start, stop) <= 0:
        raise InputError("--mutation-rate: a log scale cannot reach zero: start above it.")
    return Span(
        start=start, stop=stop, num=int(count), scale="log" if parts[3:] else "linear"
    ).values()


def _numbers(parts: list[str], place: str, example: str) -> list[float]:
    try:
        numbers = [float(part) for part in parts]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise InputError(f"{place}: {','.join(parts)!r} is not a list of numbers: write {example}.")
    return numbers
