import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from eigensweep.cli import app
from eigensweep.cli.quasispecies import parse_rates
from eigensweep.errors import InputError
from eigensweep.figures.quasispecies_curves import draw
from eigensweep.io.netcdf import open_result


def run(*arguments):
    return CliRunner().invoke(app, ["quasispecies", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "table.csv").write_text("sequence,fitness\n00,2\n01,0\n")
    return tmp_path / "table.csv"


def test_json_and_netcdf_hold_the_same_answer(table):
    out = table.with_name("result.nc")
    printed = json.loads(
        run(table, "--mutation-rate", "0.1,0.2", "--json", "--out", out, "--distribution").stdout
    )
    assert printed["mean_fitness"] == pytest.approx([1.8, 1.6])
    assert (printed["most_frequent"], printed["transitions"]) == (["00", "00"], [])
    with open_result(out) as stored:
        assert stored.distribution.sel(genotype="01").values == pytest.approx([0.1, 0.2])


def test_text_reports_takeovers_and_their_absence(table):
    assert "does not change" in run(table, "--mutation-rate", "0:0.4:3").stdout
    assert (
        "0.5 the commonest genotype changes from 00 to 01"
        in run(table, "--mutation-rate", "0.3,0.8").stdout
    )


def test_gb1_changes_its_commonest_genotype(real_data):
    path = real_data / "landscapes" / "Wu2016_GB1.csv"
    printed = json.loads(run(path, "--mutation-rate", "0.4,0.5", "--json").stdout)
    (change,) = [each for each in printed["transitions"] if each["kind"] == "takeover"]
    assert (change["before"], change["after"]) == ("FWAA", "LWCA")


def test_rates():
    assert parse_rates("0:0.3:4") == [0, 0.1, 0.2, 0.3]
    assert parse_rates("1e-3:0.1:3:log") == [1e-3, 1e-2, 0.1]
    for text in ("", "a,b", "0:1", "0:1:2.5", "0:1:3:log", "nan"):
        with pytest.raises(InputError, match="--mutation-rate"):
            parse_rates(text)


def test_odd_names_and_letters_stay_text(tmp_path):
    path, out = tmp_path / "é $x.csv", tmp_path / "{r} <1>.nc"
    path.write_text('gène $a,"b ""c""",w\n$\\x{$,<p>,3\n$\\x{$,<q>,1.5\nα y,<p>,1\nα y,<q>,2\n')
    printed = json.loads(run(path, "--mutation-rate", "0.1,0.2", "--json", "--out", out).stdout)
    with open_result(out) as stored:
        assert stored.master == printed["master"] == "$\\x{$-<p>"
        draw(stored).draw_without_rendering()


def test_a_folder_is_no_output(table):
    with pytest.raises(InputError, match="is a folder"):
        run(table, "--mutation-rate", "0.1", "--out", ".")


def test_a_terminal_without_accents_still_gets_the_answer(tmp_path):
    (tmp_path / "table.csv").write_text("sequence,fitness\nαα,2\nαβ,0\n", encoding="utf-8")
    command = [sys.executable, "-m", "eigensweep", "quasispecies", "table.csv"]
    done = subprocess.run(
        [*command, "--mutation-rate", "0.1"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
    )
    assert done.returncode == 0
    assert b"1.8" in done.stdout


@pytest.fixture
def gene(tmp_path):
    """Every substitution of an amino acid is lethal, so the load is that of the exact copies."""
    rows = [f"W{site}{letter},0" for site in range(1, 601) for letter in "CL"]
    (tmp_path / "gene.csv").write_text("\n".join(["mutant,score", *rows]))
    return tmp_path / "gene.csv"


def test_a_gene_dies_out_where_its_exact_copies_fail(gene):
    options = [gene, "--mutation-rate", "1e-4,0.5", "--codons", "--fecundity", 20]
    printed = json.loads(run(*options, "--json", "--figure", gene.with_name("x.png")).stdout)
    assert printed["extinction_rate"] == pytest.approx(1 - 20 ** (-1 / 1800))
    assert printed["participation_ratio"][1] is None
    assert printed["transitions"][0]["kind"] == "extinction"
    assert "site_frequency" not in printed
    assert "per nucleotide" in printed["assumptions"]
    assert gene.with_name("x.png").stat().st_size
    assert "dies out from the rate 0.00166291" in run(*options).stdout


def test_each_site_is_stored_and_printed_on_request(gene):
    out = gene.with_name("result.nc")
    printed = json.loads(
        run(gene, "--mutation-rate", 0.19, "--json", "--distribution", "--out", out).stdout
    )
    assert printed["site_frequency"][0][0][:2] == pytest.approx([0.01, 0.01])
    with open_result(out) as stored:
        assert stored.site_frequency.sel(site=600, letter="W").item() == pytest.approx(0.81)


def test_messages_name_the_flags(table):
    table.write_text("mutant,score\nA1C,0.5\nA1C,0.7\nA2C,1\n")
    with pytest.raises(InputError, match="give --replicates mean"):
        run(table, "--mutation-rate", 0.1)
