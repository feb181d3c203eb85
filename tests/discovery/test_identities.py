"""Identities that were put into a table come back as they were written, and no others."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eigensweep import discover
from eigensweep.discovery.expressions.formulas import parse
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.identities.finder import find_identities
from eigensweep.discovery.request import Request


def table(rows, columns, seed=0, decimals=2):
    """Positive, correlated columns a0, a1, ... of different sizes."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1)) + 10
    return pd.DataFrame(values * 10 ** rng.uniform(0.5, 2, columns)).round(decimals).add_prefix("a")


def reduced(frame, known=()):
    request = Request(frame)
    known = request.formulas(known, "known")
    return find_identities(request.select(None, None, known).series, known, Options(), list(frame))


def assert_finds(frame, *formulas):
    found = [identity.formula for identity in reduced(frame).identities]
    assert len(found) == len(formulas)
    for g in (parse(text, list(frame), "test") for text in formulas):
        assert g in found or -g in found


@settings(max_examples=8)
@given(st.integers(0, 999), st.integers(2, 10), st.sampled_from([0, 0.05, 0.3]), st.booleans())
def test_a_sum_is_found_with_the_rows_that_break_it(seed, parts, share, has_gaps):
    rng, frame = np.random.default_rng(seed + 1), table(400, 14, seed)
    broken = rng.random(400) < share
    frame["total"] = frame.iloc[:, :parts].sum(axis=1) + broken * rng.uniform(1, 300, 400).round(2)
    frame = frame.mask(has_gaps & (rng.random(frame.shape) < 0.02))
    reduction = reduced(frame[rng.permutation(frame.columns)])
    (identity,) = reduction.identities
    names = [f"a{at}" for at in range(parts)]
    assert identity.formula == parse("-".join(["total", *names]), list(frame), "test")
    expected = np.flatnonzero(broken & frame[["total", *names]].notna().all(axis=1))
    assert identity.residuals.series.row[identity.residuals.broken].tolist() == expected.tolist()
    assert len(reduction.series.names) == 14


@pytest.mark.parametrize(
    ("derived", "identity"),
    [
        ("a0", "d - a0"),
        ("1.8 * a0 + 32", "5*d - 9*a0"),
        ("4*a0 + 9*a1 - a2", "d - 4*a0 - 9*a1 + a2"),
        ("sqrt(a0**2 + a1**2 + a2**2)", "d**2 - a0**2 - a1**2 - a2**2"),
        ("a0 * a1", "d - a0*a1"),
        ("10000 * a0 / a1**2", "d*a1**2 - 10000*a0"),
        ("a0 * a1 + a2", "d - a0*a1 - a2"),
        ("100 * a0 / (a0 + a1)", "d*a0 + d*a1 - 100*a0"),
        ("log(a0) - a1", "d - log(a0) + a1"),
        ("sin(a0)", "d - sin(a0)"),
    ],
)
def test_a_derived_column_is_explained_and_taken_out(derived, identity):
    frame = table(300, 4)
    frame["d"] = frame.eval(derived).round(4)
    assert_finds(frame, identity)
    assert reduced(frame).derived == ["d"]


@pytest.mark.parametrize(
    "recorded",
    [
        lambda f: f.round(0),
        lambda f: f.astype("float32"),
        lambda f: f.map(lambda v: float(f"{v:.4g}")),
    ],
)
def test_parts_may_be_rounded_after_they_were_summed(recorded):
    assert_finds(recorded(table(300, 4, decimals=12).eval("d = a0 + a1 + a2")), "d - a0 - a1 - a2")


def test_a_power_law_has_its_exponents():
    frame = table(300, 3).eval("d = 0.007184 * a0**0.425 * a1**0.725").round(5)
    (identity,) = reduced(frame).identities
    ratios = identity.estimate.coefficients / np.abs(identity.estimate.coefficients).max()
    assert sorted(np.abs(ratios)) == pytest.approx([0.425, 0.725, 1], abs=1e-5)


def test_three_among_a_hundred_columns():
    frame = table(800, 97).eval("b = a0 + a1 + a2 + a3\nc = a10 - 2*a11\nd = a20 * a21")
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.05)
    assert_finds(frame, "b - a0 - a1 - a2 - a3", "c - a10 + 2*a11", "d - a20*a21")


def test_shares_and_changes_among_many_columns():
    frame = table(300, 20).assign(a3=lambda f: (f.a3 * f.a2.mean() / f.a3.mean()).round(2))
    frame = frame.eval("p = a0 / (a0 + a1)\nc = 100 * (a2 / a3 - 1)").round(6)
    found = [identity.residuals.series.names for identity in reduced(frame).identities]
    assert sorted(map(sorted, found)) == [["a0", "a1", "p"], ["a2", "a3", "c"]]


def test_other_means_that_hold_to_the_rounding_are_no_further_identities():
    low, swing = np.random.default_rng(0).integers([35, 5], [60, 20], (365, 2)).T
    frame = pd.DataFrame({"low": low, "high": low + swing, "mean": low + (swing + 1) // 2})
    assert_finds(frame, "2*mean - low - high")


def test_subtotals_are_used():
    frame = table(100, 6).eval("total = a0+a1+a2+a3+a4+a5\nb = a0+a1+a2\nc = a3+a4+a5")
    assert_finds(frame, "total - b - c", "b - a0 - a1 - a2", "c - a3 - a4 - a5")


def test_what_follows_from_other_identities_is_left_out():
    frame = table(200, 3).eval("s = a0 + a1\np = a0 / s\nq = a1 / s").round(6)
    assert len(reduced(frame).identities) == 3


def test_a_part_that_is_rarely_there_counts():
    counts = pd.DataFrame(np.random.default_rng(0).poisson([50, 20, 0.05], (200, 3))).add_prefix(
        "a"
    )
    assert_finds(counts.eval("d = a0 + a1 + a2"), "d - a0 - a1 - a2")


def test_a_known_identity_is_taken_out_unreported():
    reduction = reduced(table(100, 3).eval("d = a0 + a1"), known="d - a0 - a1")
    assert (reduction.identities, reduction.derived, reduction.known) == ([], ["d"], [])


def test_a_circle_binds_its_columns_but_derives_neither():
    angle = np.random.default_rng(0).uniform(0, 7, 100)
    reduction = reduced(pd.DataFrame({"x": np.cos(angle), "y": np.sin(angle)}).round(5))
    assert (reduction.derived, list(map(str, reduction.known))) == ([], ["x**2 + y**2"])


@pytest.mark.parametrize("seed", range(3))
def test_lookalikes_are_no_identities(seed):
    rng, t = np.random.default_rng(seed), np.linspace(0, 3, 300)[:, None]
    common, run = rng.normal(size=(300, 1)), np.arange(300) // 100
    for values in (
        (np.exp(-t * rng.uniform(0.2, 2, 8)) + np.sin(t * rng.uniform(0.2, 1, 8))).round(5),
        np.hstack([5 + common, np.tanh(1 + common / 9)]).round(4),
        (3 + common + 0.3 * rng.normal(size=(300, 8))).round().clip(1, 5),
        rng.uniform(0, 90, (3, 4)).round(4)[rng.integers(3, size=300)],
        (10 * common + 0.2 * rng.normal(size=(300, 5))).round(1),
    ):
        assert_finds(pd.DataFrame(values).add_prefix("a"))
    assert_finds(table(300, 2).assign(d=lambda f: f.a0 + f.a1 + 5 * (run == 2), run=run))


@pytest.mark.parametrize("derived", ["x + v", "3 * x", "x * v", "sqrt(x**2 + v**2)"])
@pytest.mark.parametrize("place", [0, 4])
def test_a_derived_column_adds_one_identity_and_changes_nothing_else(
    spring, energy, derived, place
):
    frame = spring.copy()
    frame.insert(4 if derived == "3 * x" else place, "d", frame.eval(derived))
    identity, law = discover(frame).laws
    assert (identity.kind, "d" in identity.variables) == ("identity", True)
    assert law.coefficients == pytest.approx(energy.laws[0].coefficients)


def test_the_computed_column_is_taken_out_wherever_it_stands():
    rng = np.random.default_rng(0)
    height, weight = rng.normal(180, 9, 200).round(1), rng.normal(75, 12, 200).round(1)
    frame = pd.DataFrame({"bmi": (1e4 * weight / height**2).round(2), "h": height, "w": weight})
    assert reduced(frame).derived == ["bmi"]


@pytest.mark.parametrize("seed", range(6))
def test_rates_of_counts_that_span_decades_keep_their_whole_exponents(seed):
    rng = np.random.default_rng(seed)
    cases, people = np.ceil(10 ** rng.uniform(0, 3.5, 24)), rng.integers(8000, 48000, 24)
    frame = pd.DataFrame(
        {"cases": cases, "people": people, "rate": (12000 * cases / people).round(1)}
    )
    assert_finds(frame, "12000*cases - people*rate")


def test_a_constant_product_is_as_significant_as_its_factors_make_it():
    frame = table(200, 2)
    frame["cross"] = (1e6 / (frame.a0 * frame.a1)).round(8)
    (identity,) = reduced(frame).identities
    assert len(identity.estimate.terms) == 1
    assert identity.p_value < 1e-10
