"""The formats of deep mutational scans, and what each kind of library becomes."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from eigensweep.errors import InputError
from eigensweep.io.landscapes import read_landscape, read_measured, read_spectrum
from eigensweep.quasispecies import IndependentSites, SequenceLandscape, evolve, scan

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scans")

    def write(text, name="table.csv"):
        (folder / name).write_text(text.replace("|", "\n") + "\n")
        return folder / name

    return write


def factors(landscape):
    return pd.DataFrame(landscape.fitness, landscape.positions, landscape.alphabet)


@pytest.mark.parametrize(
    "text",
    [
        "mutant,DMS_score,DMS_score_bin|K2N,-1,0|K2E,-3,0|F3L,0.5,1",
        "Variant;Score|f3l;0,5|k2n;-1|k2e;-3|WT;0",
        "aa_substitutions,func_score|,0.25|K2N,-1|K2E,-3|,-0.25|F3L,0.5|F3*,-9|K2-,-4",
        "hgvs_nt,hgvs_pro,score,sd|NA,p.Lys2Asn,-1,1.5|NA,p.Lys2Glu,-3,2.5|NA,p.Phe3Leu,0.5,1"
        "|NA,_wt,0,1|NA,_sy,0.3,1|NA,p.Phe3=,0.1,1|NA,p.Phe3Ter,-9,1|NA,p.Lys2_Phe3del,-9,1",
        "hgvs,score|NP_1.1:p.(Lys2Asn),-1|p.[Lys2Glu;Phe3=],-3|PHE3LEU,0.5|p.Phe3fs,-5|p.F3W,",
        "site,wildtype,mutant,effect,expression|2,K,N,-1,0.5|2,K,E,-3,1.5|3,F,L,0.5,2",
        "mut,Position,wt,score|Asn,2,Lys,-1|Lys,2,Lys,0|Glu,2,Lys,-3|Leu,3,Phe,0.5|Ter,3,Phe,-7",
        "hgvs_nt,hgvs_pro,scores.score|c.6A>T,p.Lys2Asn,-1|c.4A>G,p.Lys2Glu,-3|c.7T>C,p.Phe3Leu,0.5"
        "|c.9+1G>A,NA,-4",
        "name,position,mutant,score|K2N,2,N,-1|K2E,2,E,-3|F3L,3,L,0.5|WT,,,0",
        "pos,aa,fitness|2,K,0|2,N,-1|2,E,-3|3,F,0|3,L,0.5",
        f"site,wildtype,{','.join(AMINO_ACIDS)}|2,K,,,,-3,,,,,,,,-1,,,,,,,,|3,F,,,,,0,,,,,0.5,,,,,,,,,,",
        f",{','.join(AMINO_ACIDS)}|K2,,,,-3,,,,,,,,-1,,,,,,,,|F3,,,,,,,,,,0.5,,,,,,,,,,",
    ],
)
def test_spellings_of_one_scan(table, text):
    landscape = read_landscape(table(text), log_fitness="e")
    expected = pd.DataFrame([[-2.0] * 20, [0] * 20], [2, 3], list(AMINO_ACIDS))
    expected.loc[2, ["K", "N", "E"]] = 0, -1, -3
    expected.loc[3, "L"] = 0.5
    pd.testing.assert_frame_equal(np.log(factors(landscape)), expected)
    assert landscape.genotype(landscape.wildtype) == "KF"


@pytest.mark.parametrize("joint", [",", ":", " ", ";", "/", "+", "_", "-", ", "])
def test_a_combinatorial_library_keeps_its_absent_wild_type(table, joint):
    path = table(f'mutant,score|K2N,0.5|F3L,0.25|"K2N{joint}F3L",0')
    landscape = read_landscape(path)
    assert landscape.fitness.tolist() == [[1, 0.25], [0.5, 0]]
    assert read_landscape(path, wildtype_fitness=3, wildtype="MKF").genotype(0) == "MKF"
    found = scan(landscape, 1e-7)
    assert found.mean_fitness.item() == pytest.approx(1 - 2e-7, abs=1e-13)
    assert "linear scale" in found.assumptions


def test_an_absent_wild_type_among_whole_sequences(table):
    path = table("seq,score|AC,0.5|CA,0.25|CC,0.1")
    assert any("If AA is the wild type" in note for note in read_measured(path).notes)
    fasta = table(">gene|a|A", "gene.fasta")
    assert read_landscape(path, wildtype=fasta, wildtype_fitness=2).fitness[0, 0] == 2


@pytest.mark.parametrize(
    ("alphabet", "loss"), [(None, 0.2), ("seen", 0), ("protein", 0.3 * 18 / 19)]
)
def test_the_rate_is_shared_among_the_real_alphabet(table, alphabet, loss):
    path = table("seq,fitness|A,1|G,1")
    landscape = read_landscape(path, alphabet=alphabet)
    assert landscape.fitness.shape == (2,)
    assert scan(landscape, 0.3).mean_fitness.item() == pytest.approx(1 - loss)
    rescued = read_landscape(path, alphabet=alphabet, missing=1)
    assert scan(rescued, 0.3).mean_fitness.item() == pytest.approx(1)


def test_scores_are_relative_to_the_wild_type(table):
    path = table("site,wildtype,mutant,score|1,A,C,4|1,A,G,-0.5|2,C,T,2|2,C,A,1")
    landscape = read_landscape(path, wildtype_fitness=8, floor=0, missing=4)
    assert_allclose(np.outer(*landscape.fitness)[:, 1], [8, 4, 0, 4])
    assert_allclose(np.outer(*landscape.fitness)[0], [1, 8, 4, 2])


def test_preferences_stand_as_they_are(table):
    landscape = read_landscape(table("site,A,C,G,U|7,0.1,0.2,0.3,0.4|8,0.7,0.1,0.1,0.1"))
    assert landscape.fitness.tolist() == [[0.1, 0.2, 0.3, 0.4], [0.7, 0.1, 0.1, 0.1]]
    assert (landscape.alphabet, landscape.wildtype) == (tuple("ACGU"), None)


def test_a_position_is_no_allele(table):
    rows = [f"{site},{letter},0.5" for site in range(1, 7) for letter in "CGT"]
    path = table("|".join(["where,what,w", *rows]))
    for genotype in (None, "where,what"):
        landscape = read_landscape(path, genotype=genotype)
        assert landscape.genotype(landscape.master) == "AAAAAA"


def test_conditions_and_replicates(table):
    path = table("mutant,score,condition,rep|A1C,0.2,hot,1|A1C,0.4,hot,2|A1C,9,cold,1|C2G,1,hot,1")
    for options in ({}, {"replicates": "mean"}):
        with pytest.raises(InputError, match=r"lines 2 and .*(condition='hot'|replicates='mean')"):
            read_landscape(path, **options)
    assert read_landscape(path, condition="HOT", replicates="mean").fitness[0, 1] == pytest.approx(
        0.3
    )
    assert read_landscape(path, condition=["rep=1", "hot"]).fitness[0, 1] == 0.2
    path = table("condition,mutant,a,b|hot,A1C,0.2,0.7|cold,A1C,9,8|hot,C2G,1,1")
    assert read_landscape(path, condition="hot", fitness=3).fitness[0, 1] == 0.2
    with pytest.raises(InputError, match="choose from condition=hot; condition=cold"):
        read_landscape(path, condition="warm")


def scattered(seed, noise=0.0):
    """All single and a third of the double mutants of AAAAAAAA, with their true effects."""
    rng = np.random.default_rng(seed)
    effects = np.pad(-rng.exponential(size=(8, 3)), ((0, 0), (1, 0)))
    singles = list(product(range(8), (1, 2, 3)))
    doubles = [pair for pair in combinations(singles, 2) if pair[0][0] != pair[1][0]]
    variants = [[each] for each in singles] + [pair for pair in doubles if rng.random() < 1 / 3]
    scores = [sum(effects[each] for each in row) + noise * rng.normal() for row in variants]
    return variants, scores, effects


@given(st.integers(0, 10**6), st.booleans())
def test_scattered_mutants_give_their_effects_back(table, seed, as_sequences):
    variants, scores, effects = scattered(seed)
    if as_sequences:
        names = ["".join("ACGT"[dict(row).get(site, 0)] for site in range(8)) for row in variants]
    else:
        names = [f"c.[{';'.join(f'{s + 1}A>' + 'ACGT'[to] for s, to in row)}]" for row in variants]
    rows = [f"{name},{score}" for name, score in zip(names, scores, strict=True)]
    measured = read_measured(table("|".join(["variant,score", *rows])), log_fitness="e")
    assert_allclose(np.log(measured.landscape.fitness), effects, atol=1e-10)
    assert measured.explained["explained"] == pytest.approx(1)


def test_the_fit_says_how_little_it_explains(table):
    variants, scores, _ = scattered(0, noise=20)
    names = [":".join(f"A{site + 1}{'ACGT'[to]}" for site, to in row) for row in variants]
    rows = [f"{name},{score}" for name, score in zip(names, scores, strict=True)]
    result = read_measured(table("|".join(["mutant,score", *rows])), log_fitness=2).solve(0.01)
    assert result.explained_held_out < 0.1 < result.explained < 0.5
    assert f"{result.explained:.1%}" in result.assumptions


def test_dimsum_parts_empty_cells_by_single_spaces(table):
    path = table("nt_seq aa_seq WT fitness|att MKF TRUE 0.4|atc MKF  0.6| MNF  -1| MKL  -2| AKF  ")
    assert scan(read_landscape(path, log_fitness=2), 0).mean_fitness.item() == pytest.approx(2**0.5)


def test_the_library_decides_the_space_unless_it_is_given(table):
    path = table("aa_seq,WT,fitness|MKF*,TRUE,2|AKF*,,1|CKF*,,1|MNF*,,0.5|MKL*,,0.1")
    assert isinstance(read_landscape(path), IndependentSites)
    assert isinstance(read_landscape(path, space="full"), SequenceLandscape)
    assert scan(read_landscape(path), 0).mean_fitness.item() == pytest.approx(2)


@pytest.mark.parametrize(
    "text",
    [
        "from,to,rate|A,G,1|G,A,4",
        "mut_type,count,rate|AtoG,7,1|GtoA,9,4",
        "change;w|g>a;4|a>g;1",
        "from,A,G|A,-1,1|G,4,-4",
        "to\\from,A,G|A,,4|G,1,",
    ],
)
def test_spellings_of_one_spectrum(table, text):
    assert read_spectrum(table(text)).to_numpy().tolist() == [[0, 4], [1, 0]]


def test_a_spectrum_and_codons_reach_both_kinds(table):
    changes = [f"{a}>{b},{1 + n}" for n, (a, b) in enumerate(product("UGCA", repeat=2))]
    options = {
        "spectrum": table("|".join(["change,rate", *changes]), "spectrum.csv"),
        "codons": True,
    }
    path = table("mutant,score|K1N,0.5|F2L,0.8|K1N:F2L,0.4")
    full = scan(read_landscape(path, **options), 0.01)
    sites = scan(read_landscape(path, space="sites", missing=0, **options), 0.01)
    for name in ("mean_fitness", "master_frequency", "class_frequency"):
        assert_allclose(sites[name], full[name], rtol=0, atol=1e-13)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("mutant,score|K2N,1|K2E,1|F3L,1|see notes,2", {}, "line 5: 'see notes' is no list"),
        ("mutant,score|K2N,1|R2E,1", {}, "lines 2 and 3: give site 2 the wild types K and R"),
        ("mutant,score|K2N,1|F3L,1|K2N:K2E,1", {}, "line 4: .*at different sites"),
        ("mutant,score|K2N,-0.02|K2E,0.01|F3L,0.9", {}, "if so, give floor=0"),
        ("mutant,score|K2N,-2|K2E,-0.5|F3L,0.1", {}, "negative: if .* logarithms.*log_fitness"),
        ("mutant,score|K2N,8.5|F3L,8.1", {"log_fitness": 10}, "its score with wildtype_fitness"),
        ("mutant,score|" + "|".join(f"A{n}C,{1.3 + n / 50}" for n in range(150)), {}, "relative"),
        ("mutant,DMS_score,DMS_score_bin|K2N,(1),0|F3L,(2),1", {}, "DMS_score is '.1.'"),
        ("mutant,score|A1C,0.5|G2T,0.1", {"codons": True}, "seem to be nucleotides"),
        ("mutant,hot,cold|K2N,0.5,1.5|F3L,0.1,2.5", {"condition": "hot"}, "give fitness='hot'"),
        ("mutant,score|WT,0|K2N,0.5|F3L,0.1", {}, "wild type has fitness 0"),
        ("mutant,score|K2N,0.5|F3L,0.1", {"wildtype": "MAF"}, "do not match"),
        ("mutant,score|K2N,0.5|F3L,0.1", {"wildtype": "no.fasta"}, "there is no file"),
        ("mutant,score|K2N,0.5|F3L,0.1", {"transitions": 2}, "codons=True"),
        ("mutant,score|K2N,0.5|F3L,0.1", {"replicates": "max"}, "give mean"),
        ("site,aa,score|1,K,0.5|1,E,0.2|2,L,0.1|2,W,0.3", {}, "its sequence with wildtype"),
    ],
)
def test_bad_scans_are_explained(table, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read_landscape(table(text), **options)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",A,G|A,0,4|G,1,0", "before or after"),
        ("change,rate|A>G,1", "no rate G>A"),
        ("change,rate|A>G,1|G>A,-1", "line 3"),
        ("change,rate|A>G,1|G>A,1|A>G,2", "line 4: repeats"),
    ],
)
def test_bad_spectra_are_explained(table, text, cause):
    with pytest.raises(InputError, match=cause):
        read_spectrum(table(text))


LOG = {"log_fitness": "e"}


@pytest.mark.parametrize(
    ("name", "options", "rate", "expected"),
    [
        ("landscape-cases/single-mutants-70-sites", LOG, 0.01, {"mean_fitness": "0.4970292384"}),
        (
            "landscape-cases/proteingym-singles",
            LOG,
            0.01,
            {"mean_fitness": "0.819215", "wildtype_frequency": "0.0776825"},
        ),
        (
            "landscape-cases/proteingym-combinatorial",
            LOG,
            0.01,
            {"mean_fitness": "0.9703049230", "master_frequency": "0.9592451967"},
        ),
        (
            "landscape-cases/combinatorial-mutation-lists",
            LOG,
            0.01,
            {"mean_fitness": "0.9703049230"},
        ),
        ("landscapes/Domingo2018", LOG, 0.01, {"master_frequency": "0.6531317721"}),
        (
            "landscapes/Domingo2018",
            LOG | {"alphabet": "seen"},
            0.1,
            {"mean_fitness": "0.8069366122"},
        ),
        ("landscapes/Johnston2024_TrpB3A", {"floor": 0}, 0.3, {"master_frequency": "0.231816"}),
        ("landscapes/Chou2011", {"log_fitness": 10}, 0.01, {"mean_fitness": "1.866"}),
        (
            "landscapes/Lite2020_ParD3",
            {"floor": 0, "codons": True},
            0.01,
            {"master_frequency": "0.0195"},
        ),
        (
            "landscapes/sars2-genome",
            LOG | {"missing": 0},
            1e-4,
            {"log_mean_fitness": "7162.147751267"},
        ),
    ],
)
def test_reference_values(real_data, name, options, rate, expected):
    found = scan(read_landscape(real_data / f"{name}.csv", **options), rate)
    for variable, digits in expected.items():
        assert f"{found[variable].item():.{len(digits.partition('.')[2])}f}" == digits


@pytest.mark.parametrize(
    ("name", "options", "length"),
    [
        ("dimsum-pdz.txt", {}, 8),
        ("effects-rbd.csv", {}, 201),
        ("mavedb-rbd.csv", {"replicates": "mean"}, 201),
        ("pab1.tsv", {}, 75),
        ("proteingym-pilin.csv", {}, 161),
        ("proteingym-TCRG1.csv", {}, 35),
        ("variants-spike.csv", {"replicates": "mean", "condition": "Delta-2"}, 1150),
    ],
)
def test_published_scans_solve(real_data, name, options, length):
    found = scan(read_landscape(real_data / "landscapes" / name, **LOG, **options), 1e-4)
    assert (found.site.size, found.letter.size, found.status.item()) == (length, 20, 0)


def test_a_gene_before_the_mutations_is_no_locus(table):
    one = read_landscape(table("mutation,score|S:K2N,0.5|S:K2E,0.25|S:F10L,0.75"))
    assert factors(one).loc[10, "L"] == 0.75
    two = read_landscape(table("mutation,score|S:K2N,0.5|ORF1a:T2I,0.25|S:F10L,0.75|E1:D3E,0.1"))
    assert two.positions.tolist() == ["E1:3", "ORF1a:2", "S:2", "S:10"]
    assert factors(two).loc["ORF1a:2", "I"] == 0.25
    with pytest.raises(InputError, match="line 4: names the gene 'K2:', and line 2 none"):
        read_landscape(table("mutation,score|K2N,0.5|F3L,0.25|K2:F3I,0.75"))


@pytest.mark.parametrize("name", ["{}{}", "S_E{}{}", "{}.{}"])
def test_the_digits_of_a_position_are_no_loci(table, name):
    rows = [f"{name.format(site, letter)},0.5" for site in range(483, 487) for letter in "KQR"]
    with pytest.raises(InputError, match=r"line 2: .* seems to name a position"):
        read_landscape(table("|".join(["mutation,score", *rows])))


def complete_scan(wildtype):
    scores = np.random.default_rng(0).uniform(0.1, 0.9, (len(wildtype), 20)).round(3)
    scores[np.array([*wildtype])[:, None] == [*AMINO_ACIDS]] = 1
    return pd.DataFrame(scores, range(1, len(wildtype) + 1), [*AMINO_ACIDS])


@pytest.mark.parametrize("wildtype", [None, "MKVL", "ATGAAAGTTCTG", "augaaaguucuguaa"])
def test_whole_sequences_of_every_single_mutant(table, wildtype):
    scores = complete_scan("MKVL")
    rows = {f"{'MKVL'[: at - 1]}{new}{'MKVL'[at:]},{x}" for (at, new), x in scores.stack().items()}
    path = table("|".join(["aa_seq,fitness", *sorted(rows)]))
    assert_allclose(read_landscape(path, wildtype=wildtype).fitness, scores)


def test_a_gene_is_translated_for_a_table_of_amino_acids(table):
    path = table(complete_scan("MKVL").mul([1, 2, 3, 4], axis=0).to_csv(index_label="site"))
    landscape = read_landscape(path, wildtype=table(">gene|ATGAAA|GTTCTGTAA", "gene.fasta"))
    assert landscape.genotype(landscape.wildtype) == "MKVL"
    with pytest.raises(InputError, match="has 13 nucleotides"):
        read_landscape(path, wildtype="ATGAAAGTTCTGT")
    with pytest.raises(InputError, match="at 3 it has V, and the table F"):
        read_landscape(table("mutant,score|K2N,0.5|F3L,0.2"), wildtype="MKVL")


@pytest.mark.parametrize("corner", ["", "aa"])
@pytest.mark.parametrize("labels", [[11, 12, 13, 14], ["M11", "K12", "V13", "L14"]])
def test_a_matrix_with_a_column_for_each_site(table, corner, labels):
    scores = complete_scan("MKVL")
    landscape = read_landscape(table(scores.set_axis(labels).T.to_csv(index_label=corner)))
    assert landscape.positions.tolist() == [11, 12, 13, 14]
    assert_allclose(landscape.fitness, scores)


@pytest.mark.parametrize("convention", ["eigen", "crow-kimura"])
def test_unmeasured_letters_that_live_are_one_state(table, convention):
    genotypes = list(map("".join, product("AG", "CT", "ACG", "GT")))[1:]
    scores = np.random.default_rng(1).uniform(0.5, 2, len(genotypes))
    path = table(pd.Series(scores, genotypes, name="fitness").to_csv(index_label="sequence"))
    options = {"missing": 1.2, "site_rates": [1, 0.5, 1.2, 1]}
    lumped, grown = (read_landscape(path, alphabet=each, **options) for each in (None, "ACGT"))
    assert lumped.fitness.shape == (3, 3, 4, 3)
    rates = np.linspace(0.01, 0.6, 12)
    for solve in (
        lambda each: scan(each, rates, convention),
        lambda each: evolve(each, 0.1, [0, 3], convention, start="uniform"),
    ):
        found, expected = solve(lumped), solve(grown)
        assert found.assumptions == expected.assumptions
        for name in ("mean_fitness", "class_frequency", "entropy", "participation_ratio"):
            assert_allclose(found[name], expected[name], rtol=1e-8)
        assert_allclose(found.commonest_frequency[:, 0], expected.commonest_frequency[:, 0], 1e-8)
    with pytest.raises(InputError, match="alphabet='ACGT'"):
        scan(lumped, 0.1, "kozyrev")


def test_a_space_that_missing_makes_too_large_is_refused_by_that_name(table):
    rows = [f"{''.join(each)},1" for each in product("AV", "DG", "KR", "LM", "ST", "FY", "NQ")]
    path = table("|".join(["sequence,fitness", *rows]))
    assert read_landscape(path, missing=0.1).fitness.size == 3**7
    with pytest.raises(InputError, match="missing: lets the unmeasured letters live at 7 sites"):
        read_landscape(path, missing=0.1, codons=True)
