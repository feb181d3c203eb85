"""The one loop of discovery: law after law, each independent of those before."""

from collections.abc import Sequence
from typing import Protocol

from eigensweep.discovery.expressions.formulas import Formula
from eigensweep.discovery.relation import Kind, Relation


class Source(Protocol):
    def next_relation(self, known: Sequence[Formula]) -> Relation | None:
        """The best g that is no function of the `known` ones: proposed, fitted and judged."""


def find(source: Source, known: Sequence[Formula], most: int) -> list[Relation]:
    """Relations until there are `most` with those known, or one is only an approximation."""
    found: list[Relation] = []
    while len(given := [*known, *(relation.formula for relation in found)]) < most:
        if (relation := source.next_relation(given)) is None:
            break
        found.append(relation)
        if relation.kind is Kind.APPROXIMATE or (relation.network and not relation.kind.is_law):
            break
    return found
