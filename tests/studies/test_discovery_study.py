import pytest
from pydantic import ValidationError

from eigensweep.discovery import coefficient_error
from eigensweep.discovery.results.storage import from_dataset
from eigensweep.studies.discovery import DiscoveryStudy
from eigensweep.systems import find_system
from eigensweep.tables.discovery import write


def test_a_system_and_its_stored_file_give_the_same_result(tmp_path):
    study = DiscoveryStudy(system="spring", trajectories=3, samples=60)
    study.dataset(0).compute().to_netcdf(tmp_path / "spring.nc")
    result = study.run()
    assert result.identical(DiscoveryStudy(file=tmp_path / "spring.nc").run())
    assert coefficient_error(from_dataset(result), find_system("spring").laws) < 0.02
    assert write(result).startswith("# 1 law established")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "either a file"),
        ({"system": "sprung"}, "did you mean spring"),
        ({"system": "spring", "time": "t"}, "time: has no meaning for a system"),
        ({"file": __file__, "noise": 0.1}, "noise: has no meaning for a file"),
        ({"system": "spring", "samples": 10**7}, "take fewer"),
    ],
)
def test_bad_specs_are_refused_before_any_job(keys, message):
    with pytest.raises(ValidationError, match=message):
        DiscoveryStudy(**keys)


def test_a_study_takes_the_options_of_a_labs_table(tmp_path):
    rows = [
        f"{n},{name},{value}\n"
        for n in range(20)
        for name, value in (("é", n * 7 % 20), ("b", n * 7 % 20 * 2))
    ]
    (tmp_path / "lab.csv").write_text("".join(["n,name,value\n20,b,-3\n", *rows]), "cp1252")
    keys = {"time": False, "long": ["name", "value"], "missing_value": -3, "encoding": "cp1252"}
    result = DiscoveryStudy(file=tmp_path / "lab.csv", columns=["é", "b"], **keys).run()
    assert result.formula.values.tolist() == ["2*é - b"]
