"""The claims ledger."""

from eigensweep.studies.base import Cost, Study, Sweep


class Claims(Study):
    """Checks each numbered statement and worked example of both publications by computation."""

    topic = "Claims"

    def sweeps(self, seed: int) -> list[Sweep]:
        function = "eigensweep.validation.claims.ledger:ledger"
        return [Sweep(function=function, arguments={"seed": seed}, cost=Cost(seconds=8))]

    def table(self) -> str:
        return "eigensweep.tables.claims"
