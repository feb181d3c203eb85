"""A kind of landscape from outside the package."""

import pytest
import xarray as xr

from eigensweep import InputError
from eigensweep.quasispecies import Landscape, find_transitions, scan
from eigensweep.quasispecies.protocol import Transition


class WithoutBackMutation(Landscape):
    length = 10

    def equilibria(self, mutation_rate, convention, options):
        rates = xr.DataArray(mutation_rate, {"mutation_rate": mutation_rate})
        return xr.Dataset({"mean_fitness": (2 * (1 - rates) ** self.length).clip(1)})

    def transitions(self, scanned):
        return [Transition(1 - 0.5 ** (1 / self.length), "threshold", 1.0)]


def test_its_scan_is_taken_by_find_transitions():
    own = WithoutBackMutation()
    assert find_transitions(own, scan(own, [0, 0.1])).threshold == pytest.approx(0.067, abs=1e-3)


def test_it_need_not_check_the_convention():
    with pytest.raises(InputError, match="convention"):
        scan(WithoutBackMutation(), [0.1], "nonsense")


def test_it_must_have_equilibria():
    with pytest.raises(TypeError, match="equilibria"):
        type("Empty", (Landscape,), {})()
