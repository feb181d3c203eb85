"""The keys that take a study's landscape from a file."""

from collections.abc import Set
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from eigensweep.errors import InputError
from eigensweep.studies.fields import InputFile
from eigensweep.studies.landscapes import OnLandscape

BUILDING = {"landscape", "length", "selection", "ruggedness", "alphabet_size", "substitution"}
Letters = Annotated[str, Field(pattern=r"^[\w\s*+-]+$")]


def or_else(remedy: str) -> WrapValidator:
    """One message for a key of several forms, in place of the first form's."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise InputError(f"is {value!r}: {remedy}.") from None

    return WrapValidator(validate)


Wildtype = Annotated[
    InputFile | Letters,
    Field(union_mode="left_to_right"),
    or_else("give a FASTA file that exists, or the sequence"),
]


class OnLandscapeOrFile(OnLandscape):
    """A study on a built-in landscape, or on a measured one."""

    file: InputFile | None = Field(
        None, description="A measured landscape, in place of a built-in one."
    )
    sheet: str | None = Field(None, description="Its sheet, in a workbook.")
    encoding: str | None = Field(None, description="Its encoding, if that is not UTF-8.")
    genotype: str | int | tuple[str | int, ...] | None = Field(
        None, description="Its column of sequences, or those of its loci, by name or position."
    )
    fitness: str | int | None = Field(None, description="Its column of fitness.")
    mortality: str | int | None = Field(None, description="Its column of death rates.")
    condition: str | float | tuple[str, ...] | None = Field(
        None, description="Its rows to use: `COLUMN=VALUE`, or a value."
    )
    log_fitness: Literal["e", 2, 10] | None = Field(None, description="The base of logarithms.")
    floor: float | None = Field(None, description="Lower scores are raised to this.")
    wildtype: Wildtype | None = Field(None, description="A FASTA file, or the sequence.")
    wildtype_fitness: float | None = Field(
        None, description="Its score. Without a row 1, or 0 among logarithms."
    )
    missing: float | None = Field(
        None,
        description="Unmeasured fitness. By default lethal, or on independent sites their mean.",
    )
    space: Literal["full", "sites"] | None = Field(
        None, description="The full space or independent sites. By default the library decides."
    )
    alphabet: str | None = Field(
        None, description="Its letters, `protein`, or `seen` for those that occur."
    )
    spectrum: InputFile | None = Field(None, description="A table of the rates of substitution.")
    codons: bool = Field(False, description="Mutate the codons of its amino acids.")

    @property
    def files(self) -> dict[str, Path]:
        given = {key: getattr(self, key) for key in ("file", "wildtype", "spectrum")}
        return {key: path for key, path in given.items() if isinstance(path, Path)}

    @property
    def rows(self) -> float:
        """About as many as the file has."""
        return self.files["file"].stat().st_size / 20

    @property
    def reading_bytes(self) -> float:
        return min(3000 * self.rows, 3e9 + 500 * self.rows)

    def reading(self, *, averaged: bool) -> dict[str, Any]:
        """The options of `read_measured`, but for the `files`."""
        return self.model_dump(include={*READING, "site_rates"} - set(self.files)) | {
            "transitions": self.transition_bias,
            "replicates": "mean" if averaged else None,
        }

    def refuse_idle_keys(self, without_file: Set[str] = frozenset()) -> None:
        """Those of the other source of a landscape, if they were set."""
        for key in sorted(BUILDING if self.file else READING | without_file):
            if getattr(self, key) != type(self).model_fields[key].default:
                subject = "a file" if self.file else self.landscape
                raise InputError(f"{key}: has no meaning for {subject}: leave it out.")


READING = set(OnLandscapeOrFile.model_fields) - set(OnLandscape.model_fields)
