"""A file as people really save it gives the same table as a clean one."""

import datetime
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from pandas.testing import assert_frame_equal

import clusterlib as cl
from clusterlib.datasets import delimited, layout

SHOPS = pd.DataFrame(
    {
        "code": ["007", "012", "345", "900"],
        "Straße": ["Zürich", "A Coruña", "L'Aquila", np.nan],
        "sales": [1234.5, np.nan, 1_000_000.25, -0.75],
        "staff": [3, 12, 1500, 4],
    }
)
CLEAN = (
    "code,Straße,sales,staff\n007,Zürich,1234.5,3\n012,A Coruña,,12\n"
    "345,L'Aquila,1000000.25,1500\n900,,-0.75,4\n"
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "semicolons with decimal commas": EUROPEAN,
    "semicolons with decimal points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs with decimal commas": EUROPEAN.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": EUROPEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "title": "Our shops, 2024\n\n" + EUROPEAN,
    "padded title": "Our shops;;;\nExported;2024-01-31;;\n;;;\n" + EUROPEAN,
    "title of several cells": "Shops,by,town\n" + CLEAN,
    "quoted title of two lines": '"Our shops,\nall of them"\n' + CLEAN,
    "Excel's separator line": "sep=;\n" + EUROPEAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "trailing empty columns": CLEAN.replace("\n", ",,\n"),
    "trailing separator below the header": CLEAN.replace("\n", ",\n").replace("staff,", "staff"),
    "leading empty column": "," + CLEAN.replace("\n", "\n,"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "question marks": CLEAN.replace(",,", ",?,"),
    "NA": CLEAN.replace(",,", ", NA ,"),
    "a dash among numbers": CLEAN.replace("a,,", "a,-,"),
    "all quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("1500", '"1,500"'),
    "thousands points": EUROPEAN.replace("1000000", "1.000.000").replace("1500", "1.500"),
    "thousands spaces": EUROPEAN.replace("1234", "1\xa0234").replace("1500", "1 500"),
    "currency": EUROPEAN.replace(",5;", ",50 €;").replace("-0,75", "−0,75 €"),
    "debit in brackets": CLEAN.replace("-0.75", "(0.75)"),
    "trailing minus": EUROPEAN.replace("-0,75", "0,75-"),
    "no-break space": CLEAN.replace("A C", "A\xa0C"),
    "quoted decimal commas": CLEAN.replace("1234.5", '"1234,5"')
    .replace("1000000.25", '"1000000,25"')
    .replace("-0.75", '"-0,75"'),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return cl.read_table(path, **options)

    return read


@pytest.fixture
def book(tmp_path):
    def book(**sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "d/m/yy"}) as file:
            for name, rows in sheets.items():
                sheet = file.add_worksheet(name)
                for index, row in enumerate(rows):
                    sheet.write_row(index, 0, [None if pd.isna(cell) else cell for cell in row])
        return tmp_path / "book.xlsx"

    return book


SHEET = [list(SHOPS), *SHOPS.to_numpy().tolist()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(read, form):
    assert_frame_equal(read(FORMS[form]), SHOPS)


def test_workbook_with_a_title_a_cover_and_an_empty_sheet(book):
    path = book(Cover=[["Our shops"], ["2024"]], Data=[["Shops"], [], *SHEET], Spare=[])
    assert_frame_equal(cl.read_table(path), SHOPS)


def test_workbook_with_two_tables_asks_which(book):
    path = book(North=[["a", "b"], [1, 2]], South=SHEET)
    with pytest.raises(ValueError, match="'North', 'South'.*sheet="):
        cl.read_table(path)
    assert_frame_equal(cl.read_table(path, sheet="South"), SHOPS)
    assert_frame_equal(cl.read_table(path, sheet=1), SHOPS)
    with pytest.raises(ValueError, match="no sheet 'East'"):
        cl.read_table(path, sheet="East")


def test_workbook_dates_and_numbers_typed_as_text(book):
    day = datetime.datetime(2024, 2, 1)
    table = cl.read_table(book(A=[["day", "x", "y"], [day, 1.25, True], [None, "2,5", False]]))
    assert table["day"][0] == day
    assert table["x"].tolist() == [1.25, 2.5]
    assert table["y"].tolist() == ["True", "False"]


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)]
)
def test_a_number_that_reads_both_ways_is_refused(read, cell, point, comma):
    content = f"name;x\na;{cell}\nb;7\n"
    with pytest.raises(ValueError, match=f"'x' holds '{cell}'.*decimal="):
        read(content)
    assert read(content, decimal=".")["x"][0] == point
    assert read(content, decimal=",")["x"][0] == comma


def test_the_last_row_can_settle_the_decimal_mark(read):
    table = read("x;y\n" + "1.234;5\n" * 500 + "2;0,5\n")
    assert table.iloc[[0, -1]].to_numpy().tolist() == [[1234, 5], [2, 0.5]]


@pytest.mark.parametrize("code", ["007", "12345678901234567891", "9007199254740993"])
def test_a_code_far_down_keeps_its_digits(read, code):
    table = read("id,x\n" + "12,1\n" * 500 + f",2\n{code},3\n")
    assert table["id"].iloc[[0, -1]].tolist() == ["12", code]
    assert table["x"].dtype == "int64"


@pytest.mark.parametrize("n_rows", [5, 300_000])
def test_numbers_never_become_text_silently(read, n_rows):
    content = "x,y\n" + "1.50,2\n" * n_rows + "<5,3\n"
    with pytest.warns(UserWarning, match=rf"'x'.*'<5' in data row {n_rows + 1:,}.*missing="):
        assert read(content)["x"].iloc[[0, -1]].tolist() == ["1.50", "<5"]
    assert read(content, missing=["<5"])["x"].sum() == 1.5 * n_rows


def test_dotted_dates_and_words_are_not_numbers_or_gaps(read):
    table = read("day;answer;x\n1.2.2024;None;1,5\n11.12.2024;-;12%\n")
    assert table.to_numpy().tolist() == [["1.2.2024", "None", 1.5], ["11.12.2024", "-", 0.12]]


def test_text_and_missing_options(read):
    table = read("land,zip,x\nNA,10,-999\nDE,20,4\n", text=["land", "zip"], missing=["-999"])
    assert table.fillna(0).to_numpy().tolist() == [["NA", "10", 0], ["DE", "20", 4]]


def test_a_row_of_totals_is_left_out_aloud_but_a_firm_called_total_stays(read):
    with pytest.warns(UserWarning, match="'Total', was left out"):
        assert_frame_equal(read(CLEAN + "Total,,1001234,1519\n"), SHOPS)
    assert len(read(CLEAN + "Total,Paris,5,6\n")) == 5


def test_spaces_go_from_a_file_with_nothing_else_to_tidy(read):
    assert read("a,b\nx, y z\n")["b"][0] == read("a,b\nx,y z \n")["b"][0] == "y z"


def test_a_large_file_reads_like_a_small_one(read):
    header, rows = EUROPEAN.replace("'", " ").split("\n", 1)
    small = read(f"{header}\n{rows}")
    large = read(f"{header}\n{rows * 60_000}".encode("utf-8-sig"))
    assert_frame_equal(large, small.iloc[np.arange(240_000) % 4].reset_index(drop=True))


def test_a_row_of_dashes_among_numbers_is_empty(read):
    assert read("a,b\n-,-\n1,2\n3,4\n").to_numpy().tolist() == [[1, 2], [3, 4]]


def test_one_column(read):
    assert read("height\n1,5\n1,75\n")["height"].tolist() == [1.5, 1.75]
    assert read("town\nBonn\nNew York\n")["town"].tolist() == ["Bonn", "New York"]


def test_another_separator_inside_every_row(read):
    assert read("name,tags\n" + "a,x;y\n" * 30).iloc[0].tolist() == ["a", "x;y"]


def test_blank_repeated_and_year_names(read):
    assert list(read(",a,a\n0,1,2\n1,3,4\n")) == ["column 1", "a", "a (2)"]
    assert list(read("land,2019,2020\nPeru,1,2\nChad,3,4\n")) == ["land", "2019", "2020"]


def test_a_file_without_names_loses_no_row(read):
    content = "5.1,3.5,a\n4.9,3.0,b\n"
    with pytest.raises(ValueError, match="header=None"):
        read(content)
    assert read(content, header=None)["column 1"].tolist() == [5.1, 4.9]
    assert list(read(content, header=1)) == ["5.1", "3.5", "a"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_be_far_down(read, encoding):
    content = "town,x\n" + "Bonn,1\n" * 50_000 + "Köln,2"
    assert read(content.encode(encoding))["town"].iloc[-1] == "Köln"


def test_another_code_page(read):
    assert read("a,b\nŁódź,1\n".encode("cp1250"), encoding="cp1250")["a"][0] == "Łódź"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("a,b\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("a,b\n" + "1,2\n" * 30 + "1,2,3\n", "Line 32 has 3 cells"),
        ("Title\na,b\n" + "1,2\n" * 99 + "1,2,3\n", "Line 102 has 3 cells"),
        ("a,b\n" + "x,2\n" * 99 + '"y,2\nz,3\n', "quotation"),
    ],
    ids=range(7),
)
def test_a_broken_file_gets_its_cause(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


def test_a_broken_workbook_gets_its_cause(tmp_path):
    (tmp_path / "a.xlsx").write_text(CLEAN, encoding="utf-8")
    with pytest.raises(ValueError, match="cannot be opened as a workbook"):
        cl.read_table(tmp_path / "a.xlsx")


def test_limits(read, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="columns, and the limit is 10,000"):
        read("a," * 20_000 + "\n" + "1," * 20_000)
    with pytest.raises(ValueError, match="rows, and the limit is 5,000,000.*read_csv"):
        read("a\n" + "1\n" * (layout.MOST_ROWS + 1))
    monkeypatch.setattr(delimited, "MOST_TEXTS", 100)
    assert len(read("a,b\n" + "x,y\n" * 200)) == 200
    with pytest.raises(ValueError, match="text that seldom repeats"):
        read("a,b\n" + "".join(f"x{n},y\n" for n in range(200)))
    monkeypatch.setattr(delimited, "MOST_MEGABYTES", 1)
    with pytest.raises(ValueError, match="2 MB, and the limit is 1"):
        read("a\n" * 1_000_000)


def test_workbook_limits(tmp_path):
    for name, stray in [("stray", "x"), ("formatted", None)]:
        with xlsxwriter.Workbook(tmp_path / f"{name}.xlsx") as file:
            sheet = file.add_worksheet()
            sheet.write_column(0, 0, ["a", 1, 2])
            sheet.write("XFD1048576", stray, file.add_format({"bold": True}))
    with pytest.raises(ValueError, match="last row and column"):
        cl.read_table(tmp_path / "stray.xlsx")
    assert cl.read_table(tmp_path / "formatted.xlsx")["a"].tolist() == [1, 2]

    with zipfile.ZipFile(tmp_path / "big.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.infolist()[0].file_size = 10**9
    with pytest.raises(ValueError, match="1,000 MB"):
        cl.read_table(tmp_path / "big.xlsx")
