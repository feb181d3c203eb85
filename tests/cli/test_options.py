"""The commands hand their options on by name, so the names have to agree."""

from inspect import signature

from eigensweep.cli import discover, quasispecies
from eigensweep.discovery.request import Reading
from eigensweep.io.landscapes.options import LandscapeOptions


def test_discover_offers_every_option_of_its_reader():
    assert set(Reading.__annotations__) <= set(signature(discover).parameters)


def test_quasispecies_offers_every_option_of_its_reader():
    unoffered = set(LandscapeOptions.__annotations__) - set(signature(quasispecies).parameters)
    assert unoffered == {"growth_rates"}  # which follows from the convention
