"""The sets of terms in which identities are looked for."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations_with_replacement

import sympy

from eigensweep.discovery.expressions.formulas import Formula, symbol, variables_of

MAX_TERMS = 120
MANY_LEVELS = 10


def plain_families(levels: Mapping[str, int]) -> list[list[Formula]]:
    """Sums, products and power laws, and sums of squares: one term for each column.

    `levels` counts each column's values. Any function of a column with two is linear in it.
    """
    curved = [symbol(name) for name, count in levels.items() if count > 2]
    return [list(map(symbol, levels)), list(map(_logarithm, curved)), [x**2 for x in curved]]


def mixed_families(levels: Mapping[str, int], own: Sequence[Formula]) -> Iterator[list[Formula]]:
    """The columns together with further terms, as long as those are few enough.

    Some polynomial vanishes on any few points, so each further term needs a column of many.
    """
    columns = list(map(symbol, levels))
    rich = [x for x in columns if levels[x.name] >= MANY_LEVELS]
    pairs = combinations_with_replacement(columns, 2) if len(columns) < MAX_TERMS / 4 else ()
    for further in (
        [term for term in own if variables_of([term]) <= set(levels) and not term.is_Symbol],
        list(map(_logarithm, rich)),
        [wave(x) for x in rich for wave in (sympy.sin, sympy.cos)],
        [x * y for x, y in pairs if x in rich or y in rich],
    ):
        if further and len(further) + len(columns) <= MAX_TERMS:
            yield further + columns


def share_family(levels: Mapping[str, int], sizes: Mapping[str, float]) -> list[Formula]:
    """Logarithms in which a share a/(a + b) or a relative change is a sum. `sizes` are typical."""
    rich = [symbol(name) for name, count in levels.items() if count >= MANY_LEVELS]
    wholes = {x: 1 if sizes[x.name] <= 1 else 100 for x in rich if sizes[x.name] <= 100}
    rests = [whole + sign * x for x, whole in wholes.items() for sign in (1, -1)]
    return list(map(_logarithm, rich + rests)) if 0 < len(rests) <= MAX_TERMS - len(rich) else []


def _logarithm(x: Formula) -> Formula:
    """Of the magnitude, since a product holds whatever the signs of its factors."""
    return sympy.log(sympy.Abs(x, evaluate=False), evaluate=False)
