"""Cases whose invariants are linear or polynomial."""

import numpy as np
from numpy import cos, log, pi, sin
from numpy.random import Generator

from eigensweep.arrays import Floats
from eigensweep.validation.suite.builders import (
    add,
    add_hamiltonian,
    add_network,
    carriers,
    orbits,
    phosphorylation_cycle,
)

# Linear: reaction networks.

add_network(
    "hydrogen_oxygen",
    [
        "H + O2 = OH + O",
        "O + H2 = OH + H",
        "OH + H2 = H2O + H",
        "H + O2 = HO2",
        "H + H = H2",
        "HO2 + H = OH + OH",
        "HO2 + HO2 = H2O2 + O2",
        "H2O2 = OH + OH",
    ],
    duration=2.5,
)
add_network("double_phosphorylation", phosphorylation_cycle("K", "P", "S0", "S1", "S2"), duration=6)
add_network(
    "glycolysis",
    [
        "Glc + ATP > G6P + ADP",
        "G6P = F6P",
        "F6P + ATP > FBP + ADP",
        "FBP = DHAP + GAP",
        "DHAP = GAP",
        "GAP + NAD + Pi = BPG + NADH",
        "BPG + ADP = PG3 + ATP",
        "PG3 = PEP",
        "PEP + ADP > Pyr + ATP",
        "Pyr + NADH = Lac + NAD",
        "ATP > ADP + Pi",
        "ATP + AMP = ADP + ADP",
    ],
    # Hexokinase and the ATPase both run in proportion to ATP.
    lambda k, x: log(x["Glc"]) + k[0] / k[-3] * (x["Pi"] + x["Lac"] - x["NAD"]),
    duration=5,
)
add_network(
    "mapk",  # Huang and Ferrell's 22 species
    phosphorylation_cycle("E1", "E2", "Raf", "Rafp")
    + phosphorylation_cycle("Rafp", "P1", "MEK", "MEKp", "MEKpp")
    + phosphorylation_cycle("MEKpp", "P2", "ERK", "ERKp", "ERKpp"),
    duration=6,
)
add_network("carriers_36", carriers(6, 6), duration=4, runs=24, samples=100)
add_network("carriers_60", carriers(10, 6), duration=4, runs=40, samples=60)

# Polynomial.

_STIFFNESS = np.array([[3.17 + 1.43, -1.43], [-1.43, 2.09 + 1.43]])
_MODES = list(zip(np.linalg.eigvalsh(_STIFFNESS), np.linalg.eigh(_STIFFNESS)[1].T, strict=True))
add(
    "coupled_oscillators",
    "polynomial",
    "x1 x2 v1 v2",
    orbits(lambda x1, x2, v1, v2: (v1, v2, *(-_STIFFNESS @ [x1, x2])), *[(-1.2, 1.2)] * 4),
    *[lambda *s, k=k, m=m: (m @ s[2:]) ** 2 + k * (m @ s[:2]) ** 2 for k, m in _MODES],
    duration=30,
)


def _fput(*state: Floats) -> Floats:
    n = len(state) // 2
    r = np.diff(state[:n], axis=0, prepend=0, append=0)
    return np.sum(0.5 * r**2 + 0.23 * r**3 + 0.41 * r**4, axis=0) + 0.5 * np.square(state[n:]).sum(
        0
    )


add_hamiltonian("fput_2", "polynomial", "q1 q2 p1 p2", _fput, [(-1.3, 1.3)] * 4, duration=30)
add_hamiltonian(
    "fput_4", "polynomial", "q1 q2 q3 q4 p1 p2 p3 p4", _fput, [(-1.3, 1.3)] * 8, duration=30
)
add(
    "nambu",
    "polynomial",
    "x y z",
    orbits(lambda x, y, z: (1.37 * y, x * (2.21 - z), x * y), (0.5, 2.5), (-1.5, 1.5), (-1, 2)),
    lambda x, y, z: x**2 - 2.74 * z,
    lambda x, y, z: y**2 + z**2 - 4.42 * z,
    duration=20,
)

_INERTIA, _WEIGHT = np.array([[1.13], [1.71], [2.37]]), np.array([[0.83], [0.0], [1.46]])


def _top(*state: Floats) -> Floats:
    spin, up = np.array(state[:3]), np.array(state[3:])
    torque = np.cross(_INERTIA * spin, spin, axis=0) + np.cross(up, _WEIGHT, axis=0)
    return np.concatenate([torque / _INERTIA, np.cross(up, spin, axis=0)])


add(
    "heavy_top",
    "polynomial",
    "w1 w2 w3 u1 u2 u3",
    orbits(
        _top, *[(-1.4, 1.4)] * 6, fix=lambda *s: (*s[:3], *(s[3:] / np.linalg.norm(s[3:], axis=0)))
    ),
    lambda *s: (0.5 * _INERTIA * np.square(s[:3]) + _WEIGHT * s[3:]).sum(axis=0),
    lambda *s: (_INERTIA * s[:3] * s[3:]).sum(axis=0),
    lambda *s: np.square(s[3:]).sum(axis=0),
    duration=40,
    has_constraint=True,
)
add_hamiltonian(
    "magnetic_mirror",
    "polynomial",
    "r z vr vz",  # AI Poincaré
    lambda r, z, vr, vz: 0.5 * (vr**2 + vz**2 + 1.07 * r**2 + 0.213 * z**2 + 0.94 * r**2 * z**2),
    [(-1, 1), (-1, 1), (0.5, 1.5), (0.7, 1.8)],
    duration=60,
)
add(
    "cyclotron",
    "polynomial",
    "x y vx vy",  # a proton in 0.37 T, in m and m/s
    orbits(
        lambda x, y, vx, vy: (vx, vy, 3.544e7 * vy, -3.544e7 * vx),
        *[(-0.02, 0.02)] * 2,
        *[(-9e5, 9e5)] * 2,
    ),
    lambda x, y, vx, vy: vx - 3.544e7 * y,
    lambda x, y, vx, vy: vy + 3.544e7 * x,
    lambda x, y, vx, vy: vx**2 + vy**2,
    duration=8.3e-7,
)


def _boosted_fields(rng: Generator, runs: int, times: Floats) -> Floats:
    """E + iB under random complex rotations, which are Lorentz transformations (after Wetzel)."""
    field = (rng.normal(size=(3, runs, 1)) + 1j * rng.normal(size=(3, runs, 1))) * np.ones(
        times.size
    )
    for i, j in [(0, 1), (1, 2), (2, 0)]:
        turn = rng.uniform(0, 2 * pi, field[0].shape) + 1j * rng.uniform(-0.5, 0.5, field[0].shape)
        field[[i, j]] = cos(turn) * field[[i, j]] + sin(turn) * np.array([-field[j], field[i]])
    return np.concatenate([field.real, field.imag])


add(
    "field_invariants",
    "polynomial",
    "Ex Ey Ez Bx By Bz",
    _boosted_fields,
    lambda *f: (np.square(f[:3]) - np.square(f[3:])).sum(axis=0),
    lambda *f: np.multiply(f[:3], f[3:]).sum(axis=0),
    duration=199,
)
