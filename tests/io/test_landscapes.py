import numpy as np
import pytest
from numpy.testing import assert_allclose

from eigensweep.errors import InputError
from eigensweep.io.landscapes import read_landscape
from eigensweep.quasispecies import scan


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_text(text.replace("|", "\n") + "\n")
        return tmp_path / "table.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "genotype,fitness|00,1|01,2.5|11,4",
        "Fitness;Sequence|4;11|1;00|2,5;01|4;11",
        "00 1|01 2.5|11 4",
        "a,b,w|0,0,1|0,1,2.5|1,0,|1,1,4",
        "a,b,w,state|0,0,1,done|0,1,2.5,done|1,1,4,done",
        "id,x,y,n_mut,fitness,se|1,0,0,0,1,0.1|2,0,1,1,2.5,0.1|3,1,1,2,4,0.2",
        "name,seq,score|v1,AA,1|v2,an,2.5|v3,NN,4",
        "seq,fitness|AB,1|Ab,2.5|ab,4",
        "seq,fitness|11,1|12,2.5|22,4",
    ],
)
def test_spellings_of_one_landscape(table, text):
    landscape = read_landscape(table(text))
    assert landscape.fitness.tolist() == [[1, 2.5], [0, 4]]
    assert landscape.missing.sum() == 1


def test_the_sequence_na_is_no_gap(table):
    assert read_landscape(table("seq,fitness|AA,1|NA,2|NN,3")).fitness.tolist() == [[1, 0], [2, 3]]


def test_options(table):
    path = table("seq,ln,death|GA,0,0.1|GC,-1,0.2")
    landscape = read_landscape(
        path,
        fitness="2",
        log_fitness=2,
        mortality="DEATH",
        alphabet="ACGT",
        missing=0.1,
        transitions=2,
    )
    assert landscape.fitness[2].tolist() == [1, 0.5, 0.1, 0.1]
    assert landscape.mortality[2, :2].tolist() == [0.1, 0.2]
    assert landscape.substitution[:, 0].tolist() == [0, 0.25, 0.5, 0.25]


def test_sites_that_never_vary_do_not_mutate(table):
    found = scan(read_landscape(table("seq,fitness|GAT,2|GCT,0")), 0.25)
    assert (found.most_frequent.item(), found.mean_fitness.item()) == ("GAT", pytest.approx(1.5))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seq,fitness|AA,1|AC,-2", "line 3: .* negative.*--log-fitness"),
        ("seq,fitness|AA,1|AC,2|AA,3", "lines 2 and 4: .*duplicates"),
        ("seq,fitness|AA,1|ACC,2|CA,3", "line 3: .*length 3"),
        ("seq,fitness|0,1|1,2|10,3|11,4|100,1|101,2|110,3|111,4", "leading zeros"),
        ("seq,fitness|AA,1|AC,two|CA,2|CC,3", "line 3"),
        ("a,b,w|0,0,1.5|0,1,about 2|1,0,2.5|1,1,3", "line 3"),
        ("seq,a,b|AA,1.5,2.5|AC,2,1", "--fitness"),
        ("a,b,sum,fitness|0,0,0,1|0,1,1,2|1,0,1,3|1,1,2,4", "sum: may or may not be a locus"),
        (f"seq,fitness|{'A' * 40},1|{'C' * 40},2", "memory limit"),
        ("variant,score|G126A,1|K164N,2", "lists mutations"),
    ],
)
def test_bad_tables_are_explained(table, text, cause):
    with pytest.raises(InputError, match=cause):
        read_landscape(table(text))


@pytest.mark.parametrize(
    ("name", "base", "missing", "expected"),
    [
        ("Poelwijk2019", None, 0, [1.4910761632, 1.0258557190]),
        ("Wu2016_GB1", None, 10_639, [8.4168322068, 5.7596880981]),
        ("Domingo2018", "e", 1008, [0.9946508544, 0.8069366122]),
    ],
)
def test_measured_landscapes(real_data, name, base, missing, expected):
    landscape = read_landscape(real_data / "landscapes" / f"{name}.csv", log_fitness=base)
    found = scan(landscape, [0.01, 0.1])
    assert found.missing_genotypes == missing
    assert_allclose(found.mean_fitness, expected, rtol=0, atol=1e-10)


def test_one_column_per_locus(real_data):
    path = real_data / "landscapes" / "Weinreich2006Tan2011.csv"
    found = scan(read_landscape(path, fitness="6", log_fitness=2), 0.05).squeeze()
    assert found.master == "11111"
    summary = np.array([found.mean_fitness, found.master_frequency, found.mean_distance])
    assert_allclose(summary, [31741.009612815501, 0.76660935328655875, 0.25906187790187387], 1e-12)
