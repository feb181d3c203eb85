"""Which of a table's columns hold the genotypes, and which their fitness."""

import math
import re
from collections.abc import Iterable, Sequence

import pandas as pd

from eigensweep.errors import InputError
from eigensweep.io.landscapes.genotypes import allele
from eigensweep.io.landscapes.options import Column, LandscapeOptions
from eigensweep.io.tables import Table
from eigensweep.names import find_column, folded
from eigensweep.spelling import option

MAX_ALLELES = 64
LISTED_NAMES = 12


def with_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(^|[\W_])({words})($|[\W_])")


SEQUENCE = re.compile(r"(^|[\W_])(seq(uence)?|geno(type)?|haplotype|variant|mutant)s?$")
FITNESS = re.compile(r"((log|ln)\w*\W*|(relative|mean)[\W_]*)?fitness\W*")
SCORE = re.compile(r"((dms|func(tional)?|scores)[\W_]?)?score|effect|phenotypes?")
LOGARITHM = with_word(r"(log|ln)(2|10)?(fc|fitness|w)?")
BARCODE = with_word("barcodes?|umi")
POSITION = re.compile(
    r"(\w+[\W_])?(aa)?(pos(ition)?|site|resi(due)?|resnum)([\W_]?(num(ber)?|id|aa|nt))?"
)
# What often stands beside the genotypes and their fitness, and is neither.
TALLY = r"id|counts?|reads|coverage|depth|n_?mut\w*|mutations|distance|hamming"
ERROR = r"s\.?[de]|sem|std?(dev|err)?|sigma|var(iance)?|err(or)?|ci|[pq]\W?_?val(ue)?"
NO_FITNESS = with_word(f"{TALLY}|n|bin|{ERROR}")
SETTING = "env(ironment)?|condition|treatment|drug|dose|conc(entration)?|temp(erature)?|medi(um|a)"
NO_LOCUS = with_word(rf"{TALLY}|rep(licate)?s?|batch|run|plate|notes?|{SETTING}")
CONDITION = re.compile(
    rf"^({SETTING}|target|background|strain|gene|protein|segment|chain|antibody|serum|ligand|host"
    r"|cell\W?_?(line|type)|phenotype|assay|subset|clade)([\W_](name|id|type))?$"
)


def number_columns(table: Table, loci: list[str], options: LandscapeOptions) -> list[str]:
    """The column of fitness, then that of any mortality."""
    frame = table.frame
    deaths = [] if options.mortality is None else [_named(frame, options.mortality, "mortality")]
    if options.fitness is None:
        numbers = [_fitness_column(frame.drop(columns=[*loci, *deaths])), *deaths]
    else:
        numbers = [_named(frame, options.fitness, "fitness"), *deaths]
    if twice := [name for name in numbers if [*loci, *numbers].count(name) > 1]:
        raise InputError(f"{twice[0]}: is named for two purposes: give each its own column.")
    return [str(table.column(name).name) for name in numbers]


def is_called(name: str, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(folded(name)))


def _named(frame: pd.DataFrame, typed: Column, place: str) -> str:
    typed = str(typed).strip()
    if typed.isdecimal() and typed not in frame and 1 <= int(typed) <= frame.shape[1]:
        return frame.columns[int(typed) - 1]
    return find_column(frame.columns, typed, option(place))


def named_loci(frame: pd.DataFrame, typed: Column | Sequence[Column]) -> list[str]:
    if isinstance(typed, str) and folded(typed) not in map(folded, frame):
        typed = typed.split(",")
    elif isinstance(typed, str) or not isinstance(typed, Iterable):
        typed = [typed]
    return list(dict.fromkeys(_named(frame, name, "genotype") for name in typed))


def listed(names: Iterable[str]) -> str:
    names = list(names)
    return "; ".join(names[:LISTED_NAMES]) + "; …" * (len(names) > LISTED_NAMES)


def _fitness_column(frame: pd.DataFrame) -> str:
    """The one that is called so, or else the only one of measurements."""
    choice = [name for name in frame if re.fullmatch(r"fitness(_2)?", folded(name))]
    choice = choice or [name for name in frame if FITNESS.fullmatch(folded(name))]
    if not choice:
        sequences = [name for name in frame if is_called(name, SEQUENCE)][:1]
        numeric = [name for name in frame if name not in sequences and _mostly_numbers(frame[name])]
        measured = [name for name in numeric if _is_measured(frame[name], name == frame.columns[0])]
        choice = [name for name in measured if not is_called(name, NO_FITNESS)]
        if len(choice) != 1:
            choice = (
                [name for name in frame if SCORE.fullmatch(folded(name))]
                or choice
                or [name for name in numeric if name in measured or frame[name].nunique() > 2]
                or numeric
            )
    if len(choice) > 1:
        raise InputError(
            "several columns could be the fitness: name one column "
            f"with {option('fitness')}: {listed(choice)}."
        )
    if not choice or _is_bookkeeping(frame[choice[0]]):
        raise InputError(
            "no column of plain numbers seems to be the fitness: add one, or name it with "
            f"{option('fitness')}. There are: {listed(frame)}."
        )
    return choice[0]


def _is_bookkeeping(column: pd.Series) -> bool:
    """Errors, counts of mutations, classes, or the nameless row numbers of pandas and R."""
    if column.name == "column_1" and column.dtype.kind in "if":
        return bool((column.diff().dropna() == 1).all())
    return bool(re.fullmatch(rf"{ERROR}|id|n(um)?_?(ham|mut)\w*|\w+_bin", folded(column.name)))


def _mostly_numbers(column: pd.Series) -> bool:
    """Also where a bad cell made the column text, so that the reader can name that cell."""
    if column.dtype.kind in "if":
        return bool(column.notna().any())
    numbers = pd.to_numeric(column.iloc[:1000].astype(str), "coerce")
    return bool(numbers.notna().mean() > 0.5 and (numbers % 1 > 0).any())


def _is_measured(column: pd.Series, comes_first: bool) -> bool:
    """Whole numbers are codes if they come first or leave no gaps, as alleles and labels do."""
    values = pd.to_numeric(column, "coerce").dropna()
    if (values % 1 > 0).any():
        return True
    return not comes_first and values.max() > values.min() + values.nunique()


def genotype_columns(frame: pd.DataFrame) -> list[str]:
    """A column of sequences, or a run of loci. `frame` has no fitness."""
    if frame.shape[1] == 1:
        return list(frame.columns)
    eligible = [name for name in frame if not is_called(name, BARCODE)]
    called = [name for name in eligible if is_called(name, SEQUENCE) and frame[name].count()]
    spelt = [name for name in eligible if _holds_sequences(frame[name])]
    if both := [name for name in called if name in spelt]:
        return [max(both, key=lambda name: frame[name].count())]
    loci = [name for name in eligible if name not in called and _holds_alleles(frame[name])]
    if len(loci) > 1 and not (called and frame.duplicated(loci).any()):
        _check_loci(frame[loci].dropna())
        return loci
    if len(called or spelt) == 1:
        return called or spelt
    raise InputError(
        "no column holds sequences of one length, mutations, or sites and letters, and no run of "
        "columns an allele in every row: "
        f"add them, or name them with {option('genotype')}. "
        f"There are: {listed(frame) or 'none'}."
    )


def _holds_sequences(column: pd.Series) -> bool:
    """Words that are mostly of one length and, unlike labels, not numbered."""
    words = column.dropna().iloc[:1000].map(allele)
    if words.empty or words.nunique() < len(words) / 4:
        return False
    digits = "" if is_called(str(column.name), NO_LOCUS) else r"|\d{2,}"
    regular = words.str.fullmatch(r"[A-Za-z*._-]{2,}|[+-]{2,}" + digits)
    return regular.mean() > 0.9 and words.str.len().value_counts().iloc[0] > 0.7 * len(words)


def _holds_alleles(column: pd.Series) -> bool:
    values = column.dropna()
    if is_called(str(column.name), NO_LOCUS) or len(values) <= len(column) / 2:
        return False
    if values.nunique() == 1 and len(allele(values.iloc[0])) > 1:
        return False  # a remark, or a setting of the experiment
    whole = values.dtype.kind not in "if" or not (values % 1).any()
    return whole and values.nunique() <= min(MAX_ALLELES, len(values) - 1)


def _check_loci(loci: pd.DataFrame) -> None:
    """Refuse a column that looks more like a count, a flag or a condition than like a locus."""
    values = {name: frozenset(map(allele, loci[name].unique())) for name in loci}
    varied = [name for name in loci if len(values[name]) > 1]
    lettered = all(re.fullmatch(r"\D", each) for each in frozenset().union(*values.values()))
    distinct = (~loci.duplicated()).sum()
    for name in reversed(varied if len(varied) > 1 else []):
        own, others = values[name], [other for other in varied if other != name]
        rest = [values[other] for other in others]
        foreign = not own <= frozenset().union(*rest)
        odd_one_out = len(set(rest)) == 1 < len(rest) and not (lettered or own >= rest[0])
        # In a sparse table the other loci tell the rows apart as well.
        room = math.prod(map(len, rest))
        telling = distinct <= room and (foreign or distinct >= max(8, 0.9 * room))
        if (foreign and odd_one_out) or (telling and (~loci.duplicated(others)).sum() == distinct):
            without = ",".join(other for other in loci if other != name)
            raise InputError(
                f"{name}: may or may not be a locus: name the loci, as in "
                f"{option('genotype', without)}."
            )
