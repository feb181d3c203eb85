"""From a table's scores to fitness."""

import numpy as np
import pandas as pd

from eigensweep.arrays import Floats
from eigensweep.errors import InputError
from eigensweep.io.landscapes.columns import LOGARITHM, is_called
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.spelling import option


def as_fitness(scores: pd.Series, options: LandscapeOptions) -> Floats:
    """The scores, indexed by line, raised to the floor and freed of their logarithm."""
    values = scores.to_numpy(dtype=float)
    if options.floor is not None:
        values = np.maximum(values, options.floor)
    if options.base:
        with np.errstate(over="ignore"):
            values = options.base**values
    if not np.isfinite(values).all():
        row = int(np.isfinite(values).argmin())
        remedy = "check that these are logarithms" if options.base else "give a finite number"
        raise InputError(
            f"line {scores.index[row]}: fitness {scores.iloc[row]:g} is out of range: {remedy}."
        )
    if options.growth_rates:
        return values
    if values.min() < 0:
        row = int((values < 0).argmax())
        raise InputError(
            f"line {scores.index[row]}: fitness {values[row]:g} is negative: {_advice(scores)}"
        )
    if is_called(str(scores.name), LOGARITHM) and not (options.fitness or options.base):
        raise InputError(
            f"{scores.name}: is called a logarithm: give its base with {_logarithms()}, or take it "
            f"as it stands by naming it with {option('fitness')}."
        )
    return values


def describe_scale(scores: pd.Series, options: LandscapeOptions) -> str:
    """What was assumed of the scores."""
    fitness, name = as_fitness(scores, options), scores.name
    if options.growth_rates:
        text = f"The values of {name} are taken as growth rates"
    elif options.base:
        text = f"The values of {name} are taken as logarithms to base {options.log_fitness}"
    else:
        text = f"The values of {name} are taken as a linear scale, and not as logarithms"
    if options.floor is not None:
        text += f", with {(scores < options.floor).sum():,} scores raised to {options.floor:g}"
    text += f": fitness runs from {fitness.min():.3g} to {fitness.max():.3g}."
    if options.base and _is_noise_about_zero(scores):
        text += (
            " The lowest scores gather at 0: if those variants are dead, the scale is "
            f"linear, and {option('floor', 0)} should replace the logarithm."
        )
    return text


def wildtype_score(scores: pd.Series, options: LandscapeOptions, notes: list[str]) -> float:
    """The score of a wild type that has no row."""
    neutral, spread = options.neutral_score, np.ptp(scores[np.isfinite(scores)])
    is_far = max(scores.min() - neutral, neutral - scores.max()) > max(spread, 1)
    # In no scan of any size do nearly all mutations help.
    if is_far or (scores > neutral).sum() > 0.9 * len(scores) + 10:
        raise InputError(
            f"the wild type has no row, and the scores, from {scores.min():g} to {scores.max():g}, "
            f"do not seem relative to it: give its score with {option('wildtype_fitness')}."
        )
    notes.append(
        f"The wild type has no row, and was given the score {neutral:g}, which "
        f"{(scores > neutral).mean():.0%} of the variants exceed: {option('wildtype_fitness')} "
        "gives another."
    )
    return neutral


def _logarithms() -> str:
    return f"{option('log_fitness', 'e')} (or 2, or 10)"


def _is_noise_about_zero(scores: pd.Series) -> bool:
    """Dead variants gather at 0 on a linear scale, but far below it as logarithms."""
    return bool(0 < -scores.min() < scores.max() > 5 * abs(scores.quantile(0.1)))


def _advice(scores: pd.Series) -> str:
    if _is_noise_about_zero(scores) and not is_called(str(scores.name), LOGARITHM):
        return (
            "the scores reach further above 0 than below it, like a linear scale on which dead "
            f"variants are noise about 0: if so, give {option('floor', 0)}. Only if a score of 0 "
            f"is a healthy variant's are they logarithms, whose base is {option('log_fitness')}."
        )
    return (
        f"if the scores are logarithms, give their base with {_logarithms()}. If dead variants "
        f"score 0, with noise, give {option('floor', 0)}. Growth rates need the convention "
        "crow-kimura."
    )
