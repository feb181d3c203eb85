import math

import pytest
from pydantic import ValidationError
from rendering import rendered

from eigensweep.studies.mutagenesis import Mutagenesis
from eigensweep.studies.quasispecies import QuasispeciesStudy


def test_a_generated_gene_outlives_the_theory_without_back_mutation_by_little():
    result = rendered(Mutagenesis(length=60, mutation_rate=[0.001, 0.01, 0.05]))
    theory = math.log(20) / result.deleterious_sites
    assert theory * 0.98 < result.extinction_rate < theory * 1.5
    assert result.offspring[0] > 1 > result.offspring[-1]


@pytest.mark.parametrize("space", [None, "sites"])
def test_a_scan_in_a_config(tmp_path, space):
    files = {
        "scan.csv": "site,aa,score,host\n1,K,0.4,a\n1,K,0.6,a\n2,E,0,a\n1,K,7,b\n",
        "gene.fasta": ">gene\nMW\n",
        "spectrum.csv": "from,A,C,G,T\nA,0,1,1,1\nC,1,0,1,1\nG,1,1,0,1\nT,1,1,1,0\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    keys = {"file": "scan.csv", "wildtype": "gene.fasta", "spectrum": "spectrum.csv"}
    keys |= {"condition": "a", "replicates": "mean", "codons": True, "missing": 0, "space": space}
    study = QuasispeciesStudy.model_validate(
        keys | {"mutation_rate": [1e-9, 0.1]}, context={"folder": tmp_path}
    )
    assert set(study.sweeps(0)[0].files) == {"file", "wildtype", "spectrum"}
    result = rendered(study)
    assert result.mutation_load[0] == pytest.approx(6e-9)
    assert result.site_frequency.sel(site=1, letter="K")[0] == pytest.approx(2e-9 / 3)


@pytest.mark.parametrize("keys", [{"replicates": "mean"}, {"fecundity": 3}, {"wildtype": "MW"}])
def test_keys_for_files_need_a_file(keys):
    with pytest.raises(ValidationError, match=next(iter(keys))):
        QuasispeciesStudy(**keys)


def test_a_built_in_landscape_takes_a_spectrum():
    keys = {"length": 3, "selection": 1e-9, "mutation_rate": 0.1, "transitions": False}
    result = QuasispeciesStudy(substitution=[[0, 1], [3, 0]], **keys).run()
    assert result.mean_distance.item() == pytest.approx(3 * 0.75)
    with pytest.raises(ValidationError, match="2 rows of 2"):
        QuasispeciesStudy(substitution=[[0, 1]], **keys)
