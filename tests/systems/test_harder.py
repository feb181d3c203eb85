import numpy as np
import pytest

from eigensweep.systems import sample_system


def test_the_anharmonic_oscillators_keep_their_energies():
    bond, well = (sample_system(name, noise=0) for name in ("morse", "relativistic_well"))
    assert (bond.v**2 / 2 + (1 - np.exp(-bond.x)) ** 2).std("time").max() < 1e-8
    assert (np.sqrt(1 + well.p**2) - 4 * np.exp(-(well.x**2))).std("time").max() < 1e-8


def test_the_pendulum_loses_two_thirds_of_its_energy():
    states = sample_system("damped_pendulum", noise=0)
    energy = states.omega**2 / 2 + 9.81 * (1 - np.cos(states.theta))
    assert (energy[:, -1] / energy[:, 0]).to_numpy() == pytest.approx(1 / 3, rel=0.07)


def test_the_proteins_swing_by_seven_tenths_of_their_level():
    states = sample_system("moving_protein", noise=0)
    total = (states.P + states.S).to_numpy()
    amplitude = 2 * np.abs(np.fft.rfft(total)[:, 3]).mean() / total.shape[1]
    assert amplitude == pytest.approx(0.7 * total.mean(), rel=0.03)


def test_cells_divide_at_a_threshold_with_the_stated_memory():
    cells = sample_system("sizer", noise=0, trajectories=200, samples=30)
    size = (cells.birth * np.exp(cells.growth * cells.cycle)).to_numpy()
    assert (size.mean(), size.std()) == pytest.approx((1, 0.1), rel=0.1)
    kept = np.corrcoef(size[:, 1:].ravel(), size[:, :-1].ravel())[0, 1]
    assert kept == pytest.approx(np.exp(-cells.cycle.mean().item() / 200), abs=0.03)
