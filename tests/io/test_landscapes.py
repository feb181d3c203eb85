from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from eigensweep.errors import InputError
from eigensweep.io.landscapes import read_landscape
from eigensweep.quasispecies import scan


def cube(row):
    return "|".join(row.format(*letters) for letters in product("01", repeat=4))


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
        "seq,fitness|0,1|1,2.5|11,4",
        "seq,fitness|0.0,1|1.0,2.5|11.0,4",
        "seq,fitness|Ala-Asp,1|Ala-Glu,2.5|Gly-Glu,4",
        "a,b,w|anc,anc,1|ANC,mut,2.5|mut,Mut,4|mut,anc,",
        "code,reads,w|AA,120,1|AC,311,2.5|CC,204,4",
        "barcode_seq,variant,w,sd|ACGT,AA,1,0.1|GGTA,AC,2.5,0.2|TTAC,CC,4,0.1",
        "mutant,mutated_sequence,score,bin|A1A,AA,1,0|A2C,AC,2.5,1|A1C:A2C,CC,4,1",
        "seq,fitness|AA,1|AC,2.5|CA,NA|CC,4|measured in May,",
    ],
)
def test_spellings_of_one_landscape(table, text):
    landscape = read_landscape(table(text))
    assert landscape.fitness.tolist() == [[1, 2.5], [0, 4]]
    assert landscape.missing.sum() == 1


def test_alleles_may_be_named_as_mutations(table):
    path = table("a,b,w|wt,wt,1|A4G,wt,2.5|A4V,wt,2|wt,E9K,3|A4G,E9K,4")
    assert read_landscape(path).fitness.shape == (3, 2)


def test_the_sequence_na_is_no_gap(table):
    assert read_landscape(table("seq,fitness|AA,1|NA,2|NN,3")).fitness.tolist() == [[1, 0], [2, 3]]


def test_whole_measurements_are_not_passed_over_for_their_errors(table):
    landscape = read_landscape(table("seq,MIC,sd|A,2,0.5|C,64,1.5|G,16,0.25"))
    assert landscape.fitness.tolist() == [2, 64, 16]


def test_positions_count_all_columns(table):
    path = table("w,seq,other|1,AC,CA|2,CC,CC|3,CA,AC")
    assert read_landscape(path, genotype=2, fitness=1).fitness.tolist() == [[0, 1], [3, 2]]


def test_a_letter_without_any_value_is_lethal_and_not_absent(table):
    assert read_landscape(table("seq,fitness|A,1|C,2|G,NA")).missing.tolist() == [0, 0, 1]


def test_options(table):
    path = table("seq,ln,death|GA,0,0.1|GC,-1,0.2")
    landscape = read_landscape(
        path,
        fitness="2",
        log_fitness=2,
        mortality="DEATH",
        alphabet="a, c, g, t",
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
        ("seq,fitness|AA,1|AC,-2", "line 3: .* negative.*log_fitness"),
        ("seq,fitness|AA,1|AC,2|AA,3", "lines 2 and 4: .*duplicates"),
        ("seq,fitness|AA,1|ACC,2|CA,3", "line 3: .*length 3"),
        ("seq,fitness|0,1|1,2|1.01E+12,3", "line 4: a spreadsheet has rounded"),
        ("seq,fitness|WT,1|01,2|10,3|11,4", "line 2: 'WT' is a label"),
        ("seq,fitness|AC,1|GT,2|AN,3", "line 4: 'N' leaves a site unknown"),
        ("a,b,fitness|0,0,1|0,1,2|1,NA,3|1,0,1|1,1,2", "line 4: 'NA' leaves a site unknown"),
        ("seq,fitness|AT,1|CG,2|AU,3", "lines 2 and 4: have T and U"),
        (f"seq,fitness|{cube('{}{}{}{},1.5')}|0O11,2", "line 18: no other row has 'O' at site 2"),
        (f"a,b,c,hour,w|{cube('{},{},{},2{},1.5')}", "hour: may or may not be a locus"),
        (f"a,b,c,d,ok,w|{cube('{0},{1},{2},{3},{0},1.5')}", "ok: may or may not be a locus"),
        (f"a,b,c,medium,w|{cube('{0},{1},{2},M{3},1.{3}')}", "duplicates.*differ in medium"),
        (",seq,note|0,AA,a|1,AC,b|2,CC,c", "no column .* seems to be the fitness"),
        ("seq,SD|AA,0.1|AC,0.2", "no column .* seems to be the fitness"),
        ("seq,log2_fitness|AA,1|AC,2", "is called a logarithm"),
        ("seq,fitness,fitness|AA,1,2|AC,2,1", "one column with fitness"),
        ("seq,fitness|AA,1 ± 0.1|AC,2 ± 0.1", "line 2: .*plain numbers"),
        ("seq,fitness|AA,1|AC,two|CA,2|CC,3", "line 3"),
        ("a,b,w|0,0,1.5|0,1,about 2|1,0,2.5|1,1,3", "line 3"),
        ("seq,a,b|AA,1.5,2.5|AC,2,1", "one column with fitness"),
        ("a,b,sum,fitness|0,0,0,1|0,1,1,2|1,0,1,3|1,1,2,4", "sum: may or may not be a locus"),
        (f"seq,fitness|{'A' * 40},1|{'C' * 40},2", "memory limit"),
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
        ("Domingo2018", "e", 1008, [0.9912936318, 0.4992849908]),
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
