"""From a table in any of the field's formats to the kind of landscape that it measures."""

from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from eigensweep.errors import InputError, check_kind
from eigensweep.io.landscapes.full_space import on_full_space
from eigensweep.io.landscapes.genotype_tables import read_genotypes
from eigensweep.io.landscapes.libraries import GenotypeLibrary, VariantLibrary
from eigensweep.io.landscapes.long_sequences import on_independent_sites
from eigensweep.io.landscapes.measured import MeasuredLandscape
from eigensweep.io.landscapes.mutation_lists import read_mutation_lists
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.io.landscapes.rows import in_condition
from eigensweep.io.landscapes.site_tables import read_site_table
from eigensweep.io.tables import load_table
from eigensweep.quasispecies.sequences.landscape import SequenceLandscape
from eigensweep.quasispecies.sites.landscape import IndependentSites
from eigensweep.spelling import option


def read_landscape(path: str | Path, **options: Any) -> SequenceLandscape | IndependentSites:
    """Read the fitness landscape in a table.

    The table holds whole genotypes, lists of mutations, HGVS, or scores by site and letter.

    Parameters
    ----------
    path
        A text file or an Excel workbook.
    **options
        Columns are given by name, or by position from 1. Scores are on the file's own scale.

        - `genotype`, `fitness`, `mortality`: the columns, if they are not found by themselves.
        - `condition`: the rows to use, as "COLUMN=VALUE" or a value, or a list of these.
        - `replicates`: "mean" averages the scores of a variant that has several rows.
        - `log_fitness`: the base, "e", 2 or 10, if the scores are logarithms.
        - `growth_rates`: the scores are growth rates, for "crow-kimura", and may be negative.
        - `floor`: lower scores are raised to this one.
        - `wildtype`: its sequence, or a FASTA file.
        - `wildtype_fitness`: its score. Without a row it has 1, or 0 among logarithms.
        - `missing`: the fitness of what was not measured. By default that is lethal on the full
          space, and the mean of the site's other substitutions on independent sites.
        - `space`: "full" or "sites". By default the library decides.
        - `alphabet`: its letters, "protein", or "seen" for those that occur at each site.
        - `spectrum`: a file for `read_spectrum`, or a matrix. `transitions` is Kimura's ratio.
        - `site_rates`, `codons`, `fecundity`: as for `IndependentSites`.
        - `sheet`, `encoding`: as for `read_table`.

    Returns
    -------
    SequenceLandscape or IndependentSites
        The full space for a combinatorial library. Independent sites for single mutants, and for
        the additive fit of scattered multiple mutants.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from eigensweep.io.landscapes import read_landscape
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "scan.csv")
    ...     _ = path.write_text("mutant,score\\nA1C,0.5\\nA1G,0.3\\nC2T,0\\n")
    ...     read_landscape(path).fitness.tolist()
    [[1.0, 0.5, 0.3, 0.4], [0.0, 1.0, 0.0, 0.0]]
    """
    return read_measured(path, **options).landscape


def read_measured(path: str | Path, **options: Any) -> MeasuredLandscape:
    """Read a fitness landscape, with notes on what was read and assumed.

    Parameters
    ----------
    path
        A text file or an Excel workbook.
    **options
        Those of `read_landscape`.

    Returns
    -------
    MeasuredLandscape
        Its `solve` gives all that the command does.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from eigensweep.io.landscapes import read_measured
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "library.csv")
    ...     _ = path.write_text("sequence,fitness\\n00,2\\n01,1\\n11,0.5\\n")
    ...     read_measured(path).notes[0]
    'Genotypes are read from sequence, and fitness from fitness.'
    """
    check_kind(path, str | PathLike, "path", "the name of a file")
    chosen = LandscapeOptions(**options)

    opening: dict[str, Any] = {"sheet": chosen.sheet, "encoding": chosen.encoding}
    load = partial(load_table, path, keep_digits=True, needed=(), **opening)
    table = load()
    notes = list(table.notes)
    try:
        table = replace(table, frame=in_condition(table.frame, chosen, notes))
        library = (
            read_site_table(table, chosen, notes)
            or read_mutation_lists(table, chosen, notes)
            or read_genotypes(table, load, chosen, notes)
        )
        return _landscape(library, chosen, notes)
    except InputError as error:
        raise InputError(f"{table.place}: {error}") from None


def _landscape(
    library: GenotypeLibrary | VariantLibrary, options: LandscapeOptions, notes: list[str]
) -> MeasuredLandscape:
    is_full = library.is_combinatorial if options.full_space is None else options.full_space
    if isinstance(library, GenotypeLibrary):
        if is_full and not library.wildtype:
            if options.wildtype_fitness is not None:
                raise InputError(f"no wild type is marked: give it with {option('wildtype')}.")
            return on_full_space(library, options, notes)
        library = library.as_variants()
    if is_full:
        return on_full_space(
            library.with_wildtype_row(options, notes).as_genotypes(), options, notes
        )
    return on_independent_sites(library, options, notes)
