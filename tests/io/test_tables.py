import re
from datetime import timedelta
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from eigensweep.errors import InputError
from eigensweep.io.tables import find_column, read_table

CLEAN = {"t": [0, 1, 2], "x": [1.5, -2.25, 1234.5]}
ROWS = "0,1.5\n1,-2.25\n2,1234.5\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(text, **options):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, **options)

    return read


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("t,x\n" + ROWS, [2, 3, 4]),
        ("\ufefft,x\r\n0,1.5\r1,-2.25\n2,1234.5", [2, 3, 4]),
        ("t;x\n0;1,5\n1;-2,25\n2;1.234,5\n", [2, 3, 4]),
        ("t\tx\n0\t1,5\n1\t−2,25\n2\t1\xa0234,5\n", [2, 3, 4]),
        ('t,x\n0,"1,5"\n1,"-2,25"\n2,"1234,5"\n', [2, 3, 4]),
        ('"t","x"\n"0","1.5"\n"1","-2.25"\n"2","1,234.5"\n', [2, 3, 4]),
        ("  t     x\n  0   1.5  \n   \n  1 -2.25\n\n  2\t1.2345D+03\n", [2, 4, 6]),
        ("t x\n0 1,5\n1 -2,25\n2 1234,5\n", [2, 3, 4]),
        ("t\t\tx\n0\t1.5\n1\t-2.25\n2\t1234.5\n", [2, 3, 4]),
        ("t , x \n0 , 1.5 \n1 , -2.25\n2, 1234.5\n", [2, 3, 4]),
        ("t,\tx\n0,\t1.5\n1,\t-2.25\n2,\t1234.5\n", [2, 3, 4]),
        ("|t|x|\n|:--|----:|\n|0|1.5|\n|1|-2.25|\n|2|1234.5|\n", [3, 4, 5]),
        ("sep=;\nt;x\n0;1.5\n1;-2.25\n2;1234.5\n", [3, 4, 5]),
        ("Growth, second run\n\nt,x\n" + ROWS, [4, 5, 6]),
        ("Growth of cells in glucose\nt x\n" + ROWS.replace(",", " "), [3, 4, 5]),
        ("Growth;\nt;x\n0;1,5\n1;-2,25\n2;1234,5\n;\n;\n", [3, 4, 5]),
        ("Operator,someone\nRows,3\n\nt,x\n" + ROWS, [5, 6, 7]),
        ("3,2\nt,x\n" + ROWS, [3, 4, 5]),
        ("t,x\n(s),(mm)\n" + ROWS, [3, 4, 5]),
        ("t,x\ns,mm\n" + ROWS, [3, 4, 5]),
        ("t,x\nseconds,widgets\n" + ROWS, [3, 4, 5]),
        ("t,x\n,µS cm-1\nclock,probe\n" + ROWS, [4, 5, 6]),
        ('"TOA5","Hut","CR1000","Table"\nt,x\nTS,Deg C\n,Avg\n' + ROWS, [5, 6, 7]),
        ("t,x\ns,V\n0,1.5\nt,x\ns,V\n1,-2.25\nt,x\n2,1234.5\n", [3, 6, 8]),
        ("t;x\n0 s;1,5%\n1 s;-2,25%\n2 s;1234,5%\n", [2, 3, 4]),
        ("t,x\n" + ROWS + "\nMean,411.25\nSD,713\nMax,1234.5\n", [2, 3, 4]),
        ('# a "quote\nt,x\n0,1.5\n# more, more, more\n1,-2.25\n2,1234.5\n', [3, 5, 6]),
        ("# t x\n" + ROWS.replace(",", " "), [2, 3, 4]),
        (",t,,x,\n,0,,1.5,\n,,,,\n,1,,-2.25,\n,2,,1234.5,\n", [2, 4, 5]),
        ("t,x\n" + ROWS.replace("\n", ",\n"), [2, 3, 4]),
        ("t,x\n" + ROWS + "Total,1233.75\n", [2, 3, 4]),
    ],
)
def test_each_spelling_gives_the_clean_table(read, text, lines):
    frame = read(text)
    assert frame.to_dict("list") == CLEAN
    assert frame.index.tolist() == lines


@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False)] * 3), min_size=1, max_size=8),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), (" ", ".")]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_doubles_come_back_exactly(read, rows, marks, end):
    lines = [marks[0].join(repr(value).replace(".", marks[1]) for value in row) for row in rows]
    frame = read(end.join([marks[0].join("abc"), *lines]))
    assert frame.to_numpy().tolist() == [list(row) for row in rows]


@pytest.mark.parametrize("gap", ["", "NA", "n/a ", "NaN", "-", "#N/A", "#DIV/0!", "null", "?"])
def test_gaps(read, gap):
    frame = read(f"x,y\n1,5\n{gap},6\n3,7\n")
    np.testing.assert_array_equal(frame.to_numpy(), [[1, 5], [np.nan, 6], [3, 7]])


@pytest.mark.parametrize(
    "days",
    [
        ("2024-01-02", "2024-01-31"),
        ("2024/1/2", "2024/1/31"),
        ("02/01/2024", "31/01/2024"),
        ("1/2/24", "1/31/24"),
        ("02.01.2024", "31.01.2024 00:00"),
        ("2 Jan 2024", '"January 31, 2024"'),
        ("2024-01-02T01:00:00+01:00", "2024-01-31T00:00:00Z"),
    ],
)
def test_dates(read, days):
    frame = read("day,x\n{},1\n,2\n{},3\n".format(*days))
    assert frame["day"].tolist() == [pd.Timestamp(2024, 1, 2), pd.NaT, pd.Timestamp(2024, 1, 31)]


@pytest.mark.parametrize(
    "night", ["03/04/24 23:00,03/05/24 01:00", "04/03/24 23:00,05/03/24 01:00"]
)
def test_a_record_that_runs_through_the_night_shows_the_order_of_day_and_month(read, night):
    frame = read("day,x\n{},1\n{},2\n".format(*night.split(",")))
    assert frame["day"].tolist() == [pd.Timestamp(2024, 3, 4, 23), pd.Timestamp(2024, 3, 5, 1)]


def test_the_times_of_one_uncertain_day_are_kept(read):
    frame = read("day,x\n3/4/24 11:00 AM,1\n3/4/24 1:00 PM,2\n")
    assert frame["day"].tolist() == [pd.Timedelta(hours=11), pd.Timedelta(hours=13)]


def test_rows_that_only_resemble_summaries_or_units_stay(read):
    assert len(read("g,f\nAA,1\nAD,2\nSD,3\n")) == 3
    assert len(read("dose,f\nlow,1\nmax,2\nmax,3\n")) == 3
    assert len(read("g,f,e\nK,NA,ND\nA,2,1\nC,3,1\n")) == 3


def test_clock_times_become_durations(read):
    assert read("t,x\n0:00:30,1\n25:00:00,2\n")["t"].dt.total_seconds().tolist() == [30, 90_000]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\nabout 3,4\n5,6\n", "line 3, column x: 'about 3' is not a number"),
        ("g,y\nAA,failed\nAC,4\nCC,6\n", "line 2, column y: 'failed' is not a number"),
        ("x,y\n" + "1,2\n" * 5000 + "1,oops\n", "line 5002, column y: 'oops'"),
        ("d,x\n01/02/2024,1\n03/02/2024,2\n", "line 2, column d: '01/02/2024'.*month first"),
        ("d,x\n2024-02-30,1\n2024-03-01,2\n", "line 2, column d.*not in the calendar"),
        ("x\ty\n1,234\t1\n12\t2\n", "line 2, column x: '1,234' may hold decimals or thousands"),
        ("x;y\n1.234;1\n12;2\n", "line 2, column x: '1.234' may hold"),
        ("x;y\n1,5;1\n2,5;2\n3.5;3\n", "line 4, column x: '3.5' lacks the file's decimal mark"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 2: has 4 cells, but the table has 2"),
        ("x,y\n" + "1,2\n" * 500 + "1,2,3\n", "line 502: has 3 cells"),
        ("x y z\n1 2 3\n4   6\n7 8 9\n", "line 3: has 2 cells, but the table has 3"),
        ('x,y\n1,a\n2,"b\n3,c\n', "line 3: a quotation mark is never closed"),
        ("x,y\n1,é\n".encode("latin-1"), "is not UTF-8 .* encoding=.cp1252"),
        ('x,y\n1,"\n2,b\n3,"\n4,c\n', "line 2: a quotation mark takes in the next rows"),
        ("x,y\n1,2\n3,4\0\x005\n", "line 3: holds a NUL byte"),
        ("d,x\n1/2/24 9:00,1\n1/3/24 9:00,2\n", "line 2, column d.*month first"),
        ("x,y\n", "no rows of data"),
        ("", "no rows of data"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(text)


def test_a_fault_in_a_column_that_is_not_needed_leaves_it_as_text(read):
    frame = read("id,X\n1,2\n2b,3\n3,4\n", needed=["x"])
    assert frame.to_dict("list") == {"id": ["1", "2b", "3"], "X": [2, 3, 4]}


def test_genotypes_stay_text(read):
    text = "g,site,f\n" + "1000,1,0.5\n" * 400 + "0010,0,2\n"
    assert read(text)["g"].iloc[-1] == 10
    assert read(text, text_columns=["G"]).iloc[-1].tolist() == ["0010", 0, 2]
    assert read(text, keep_digits=True).iloc[-1].tolist() == ["0010", 0, 2]
    assert read(text, text_columns=True).iloc[-1].tolist() == ["0010", "0", "2"]
    assert read("g,f\nNA,1\nAA,2\nND,3\n")["g"].tolist() == ["NA", "AA", "ND"]
    assert read("g,f\nTrue,1\nfalse,2\n")["g"].tolist() == ["True", "false"]


def test_names_are_made_unique(read):
    assert list(read("x,x,,x_2\n1,2,3,4\n")) == ["x", "x_3", "column_3", "x_2"]
    assert list(read('"x" "y"\n"1" 0.5 2\n"2" 0.7 3\n')) == ["column_1", "x", "y"]
    assert list(read("t,Probe,\n,x,y\n1,2,3\n4,5,6\n")) == ["t", "x", "y"]
    assert list(read("0,1\n0.5,0.25\n0.75,1.5\n")) == ["0", "1"]


def test_a_table_without_a_header_keeps_its_first_row(read):
    frame = read("AA,1.5\nAC,2.5\n")
    assert frame.to_dict("list") == {"column_1": ["AA", "AC"], "column_2": [1.5, 2.5]}
    assert "no header" in frame.attrs["notes"][-1]


def test_one_column(read):
    assert read("x\n1,5\n2,5\n").to_dict("list") == {"x": [1.5, 2.5]}
    assert read("body mass\n1.5\n2.5\n").to_dict("list") == {"body mass": [1.5, 2.5]}


def test_lines_are_counted_through_cells_with_line_breaks(read):
    assert read('x,note\n1,"a\nb"\n2,c\n').index.tolist() == [2, 4]


def test_notes_name_the_lines_that_were_set_aside(read):
    title, totals, comment = read("Growth\nt,x\n#0,1\n" + ROWS + "Sum,1\n").attrs["notes"]
    assert "Line 1 " in title
    assert "Line 7 " in totals
    assert "line 3." in comment


def test_workbooks(tmp_path):
    book = Workbook()
    book.active["A1"] = "A cover"
    page = book.create_sheet("data")
    for row in [[], ["Title"], [None, "g", "x"], [None, 10, 0.1], [None, 11, 1.234]]:
        page.append(row)
    page["B4"].number_format = page["B5"].number_format = "0000"
    book.save(tmp_path / "book.XLSX")
    frame = read_table(tmp_path / "book.XLSX", keep_digits=True)
    assert frame.to_dict("index") == {4: {"g": "0010", "x": 0.1}, 5: {"g": "0011", "x": 1.234}}
    with pytest.raises(InputError, match="no sheet 'dta': did you mean data"):
        read_table(tmp_path / "book.XLSX", sheet="dta")


def test_a_sheet_of_details_is_passed_over_and_durations_may_exceed_a_day(tmp_path):
    book = Workbook()
    for row in [["Operator", "Kim"], ["Rig", "second"], ["Mass", 0.25]]:
        book.active.append(row)
    page = book.create_sheet("data")
    for row in [["t", "x"], [timedelta(hours=2), 1], [timedelta(hours=26), 2]]:
        page.append(row)
    book.save(tmp_path / "book.xlsx")
    frame = read_table(tmp_path / "book.xlsx")
    assert frame["t"].tolist() == [timedelta(hours=2), timedelta(hours=26)]
    assert frame.attrs["notes"] == ["Read sheet 'data', of 2."]


def saved(tmp_path, rows, change=lambda page: None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


@pytest.mark.parametrize("shown", ["h:mm", "h:mm:ss", "[h]:mm", "[mm]:ss", "d hh:mm"])
def test_elapsed_times_pass_24_hours_in_any_format(tmp_path, shown):
    hours = [0, 6, 24, 30.5, 1000, 2000]

    def format_times(page):
        for cell in page["A"]:
            cell.number_format = shown

    path = saved(tmp_path, [["t", "x"], *([h / 24, 1] for h in hours)], format_times)
    assert read_table(path)["t"].tolist() == [timedelta(hours=h) for h in hours]


def rewritten(path, old, new):
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, re.sub(old, new, part))


def test_a_formula_counts_only_once_it_is_computed(tmp_path):
    path = saved(tmp_path, [["x", "y"], [1, 2], [0, "=2*A3"], [3, 6]])
    for _ in ("no value", "a stand-in of 0"):
        with pytest.raises(InputError, match="cell B3: its formula was never computed"):
            read_table(path)
        rewritten(path, rb"<v ?/>|<v></v>", b"<v>0</v>")
    rewritten(path, b'fullCalcOnLoad="1"', b"")
    assert read_table(path)["y"].tolist() == [2, 0, 6]


def test_a_hidden_sheet_is_read_only_by_its_name(tmp_path):
    def hide(page, rows=()):
        page.sheet_state = "hidden"
        page.parent.active = shown = page.parent.create_sheet("new")
        for row in rows:
            shown.append(row)

    old, new = ([["x", "y"], [1, y], [2, y]] for y in (5, 7))
    path = saved(tmp_path, old, lambda page: hide(page, new))
    assert read_table(path)["y"].tolist() == [7, 7]
    assert read_table(path, sheet="Sheet")["y"].tolist() == [5, 5]
    with pytest.raises(InputError, match="only the hidden sheet 'Sheet'"):
        read_table(saved(tmp_path, old, hide))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8", "utf-8-sig"])
def test_the_encoding_may_be_named(read, encoding):
    assert list(read("é,µ\n1,2\n3,4\n".encode(encoding), encoding=encoding)) == ["é", "µ"]
    with pytest.raises(InputError, match="'klingon' is not known"):
        read("x\n1\n", encoding="klingon")


def test_named_codes_are_gaps(read):
    frame = read("a;b\n-1,0;1\n2,5;OVER\n3,5;-1\n4;4\n", missing_value=[-1, "OVER"])
    assert frame.fillna(0).to_dict("list") == {"a": [0, 2.5, 3.5, 4], "b": [1, 0, 0, 4]}


def test_a_comment_that_is_too_short_is_no_header(read):
    assert read("%o v\n0 1 2\n3 4 5\n").shape == (2, 3)
    assert list(read("%RH,T\n50,20\n51,21\n")) == ["%RH", "T"]


def test_a_damaged_workbook_is_named(tmp_path):
    Workbook().save(path := tmp_path / "book.xlsx")
    whole = path.read_bytes()
    for at in range(0, len(whole), 150):
        path.write_bytes(whole[:at] + b"\xff" + whole[at + 1 :])
        with pytest.raises(InputError, match=r"book\.xlsx: "):
            read_table(path)


def test_missing_and_oversized_files(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr("eigensweep.io.text.MAX_BYTES", 10)
    with pytest.raises(InputError, match="is larger than"):
        read("t,x\n" + ROWS)


def test_columns_are_found_as_users_type_them():
    assert find_column(["Time (s)", "x"], " time  (S)") == "Time (s)"
    assert find_column(["x", "X"], "X") == "X"
    assert find_column([0, 1], "1") == 1
    with pytest.raises(InputError, match=r"--time: there is no column 'tme': did you mean Time\?"):
        find_column(["Time", "x"], "tme", "--time")
    with pytest.raises(InputError, match="could be Ab or AB"):
        find_column(["Ab", "AB"], "ab")


@pytest.mark.parametrize(
    ("name", "shape", "corner"),
    [
        ("series/covid-italy.csv", (1781, 24), pd.Timestamp("2020-02-24 18:00")),
        ("series/ecoli-glucose.txt", (12592, 7), 2),
        ("series/lynx-hare.csv", (21, 3), 1900),
        ("series/mars.csv", (2131, 7), 2440587.5),
        ("series/pinene.csv", (8, 6), 1230),
        ("landscapes/Domingo2018.csv", (4176, 12), "GUGCACCAAC"),
        ("landscapes/Poelwijk2019.csv", (8192, 15), "0" * 13),
        ("landscapes/Weinreich2006Tan2011.csv", (33, 9), 0),
        ("landscapes/Wu2016_GB1.csv", (149361, 6), "VDGV"),
        ("landscapes/pab1.tsv", (40852, 3), "G126A"),
    ],
)
def test_published_tables(real_data, name, shape, corner):
    frame = read_table(real_data / name, keep_digits=True)
    assert frame.shape == shape
    assert frame.iloc[:, 0].dropna().iloc[0] == corner
