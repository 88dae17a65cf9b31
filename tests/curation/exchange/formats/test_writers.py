import csv
import io
import json
from datetime import UTC, datetime
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from python_calamine import CalamineWorkbook

from curation.exchange.formats.tables.formulas import escape_cell, unescape_cell
from curation.exchange.formats.writers import xlsx
from curation.exchange.formats.writers.registry import TABLE_WRITERS, WRITERS

LABELS = ["Treatment", "Case Report"]


def row(**values):
    return {"id": 1, "local_id": None, "pmid": "11", "title": "Masks", "abstract": "", "labels": []} | values


def written(extension, *rows):
    return b"".join(WRITERS[extension].write(iter(rows), LABELS))


def sheets(content):
    """As another library reads them."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return [
        workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names
    ]


@pytest.mark.parametrize("extension", WRITERS)
def test_suggestions_never_come_back_as_labels(read, extension):
    suggestion = {"labels": LABELS, "scores": dict.fromkeys(LABELS, 0.9)}
    [record] = read(written(extension, row(decided_by=None, suggestion=suggestion)), known_labels=LABELS)
    assert (record.pmid, record.labels) == ("11", None)


@pytest.mark.parametrize("extension", [name for name in WRITERS if name != "xlsx"])
def test_the_first_bytes_come_before_the_last_row(extension):
    assert next(WRITERS[extension].write((row(id=number) for number in count()), LABELS))


@pytest.mark.parametrize("title", ["=1+1", "+1", "-1", "@A1", "'=1", "007", "<r>x</r>", "https://a.example"])
def test_text_stays_text_in_a_spreadsheet(read, title):
    workbook, table = written("xlsx", row(title=title)), written("csv", row(title=title))
    assert sheets(workbook)[0][1][4] == title
    assert next(csv.DictReader(io.StringIO(table.decode())))["title"][0] not in "=+-@"
    assert read(workbook)[0].title == read(table)[0].title == title


def test_text_too_long_for_a_cell_continues_in_others(read):
    abstract, authors = "a 😀" * 33_000, [f"Surname{number}, A" for number in range(5000)]
    workbook = written("xlsx", row(abstract=abstract, authors=authors), row(pmid="12"))
    assert max(len(str(cell).encode("utf-16-le")) // 2 for cell in sheets(workbook)[0][1]) <= 32_767
    assert [(record.abstract, record.authors) for record in read(workbook)] == [(abstract, authors), ("", [])]


def test_rows_beyond_a_sheet_go_on_in_the_next(read, monkeypatch):
    monkeypatch.setattr(xlsx, "ROWS_PER_SHEET", 2)
    workbook = written("xlsx", *(row(pmid=pmid) for pmid in "12345"))
    assert list(map(len, sheets(workbook))) == [3, 3, 2]
    assert [record.pmid for record in read(workbook)] == list("12345")


def test_the_scorer_layout(read):
    content = written(
        "biocreative.csv",
        row(labels=["Treatment"], decided_by="blind"),
        row(pmid="12", decided_by="imported", unjudged_labels=["Treatment"]),
        row(pmid="13", labels=["Case Report"], decided_by="automatic"),
        row(pmid=None, decided_by="blind"),
    )
    assert content.decode().splitlines() == [
        "PMID,Treatment,Case Report",
        "11,1,0",
        "12,NA,0",
        "13,0.01,0.99",
    ]
    checked, partial, automatic = read(content, known_labels=LABELS)
    assert (checked.labels, partial.labels, partial.unjudged_labels) == (["Treatment"], [], ["Treatment"])
    assert "not 0 or 1" in automatic.reason


@pytest.mark.parametrize("known", [LABELS, []])
def test_unjudged_labels_stay_so_in_a_scorer_layout_without_zeros(read, known):
    rows = [
        row(labels=[label], decided_by="imported", unjudged_labels=[other])
        for label, other in (LABELS, LABELS[::-1], LABELS)
    ]
    records = read(written("biocreative.csv", *rows), known_labels=known)
    assert [(r.labels, r.unjudged_labels) for r in records] == [
        (r["labels"], r["unjudged_labels"]) for r in rows
    ]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl"])
def test_a_sentence_keeps_its_context(read, extension):
    sentence = row(text="It cures.", group="Drugex", document=7, reason="misleading", note="See\nabove")
    [record] = read(written(extension, sentence))
    assert (record.group, record.document, record.reason, record.note) == (
        "Drugex",
        "7",
        "misleading",
        "See\nabove",
    )


def test_bioc_has_the_standard_shape():
    rows = row(abstract="They help."), row(id=2, pmid=None)
    first, second = json.loads(written("bioc.json", *rows))["documents"]
    assert (first["id"], second["id"]) == ("11", "item-2")
    assert [(passage["offset"], passage["text"]) for passage in first["passages"]] == [
        (0, "Masks"),
        (6, "They help."),
    ]
    collection = etree.fromstring(written("bioc.xml", *rows))
    assert [child.tag for child in collection] == ["source", "date", "key", *["infon"] * 2, *["document"] * 2]
    assert [child.tag for child in collection.find("document/passage")] == ["infon", "offset", "text"]


def test_empty_exports_are_well_formed():
    assert json.loads(written("bioc.json"))["documents"] == []
    assert etree.fromstring(written("bioc.xml")).find("document") is None
    assert sheets(written("xlsx"))[0][0][:3] == ["id", "local_id", "pmid"]


def test_any_table():
    columns = ["when", "who", "labels", "seconds"]
    rows = [
        {
            "when": datetime(2020, 1, 2, tzinfo=UTC),
            "who": "=me",
            "labels": LABELS,
            "seconds": -1.5,
            "other": 1,
        }
    ]
    files = {name: b"".join(writer.write(columns, iter(rows))) for name, writer in TABLE_WRITERS.items()}
    when = "2020-01-02T00:00:00+00:00"
    assert files["csv"].decode().splitlines()[1] == f"{when},'=me,Treatment;Case Report,-1.5"
    assert sheets(files["xlsx"])[0][1][:4] == [when, "=me", "Treatment;Case Report", -1.5]
    assert json.loads(files["jsonl"]) == {"when": when, "who": "=me", "labels": LABELS, "seconds": -1.5}


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "text", ["Masks;=1+1;x", "a\n@A1", "a\t+1", 'a;"=1";b', "a; =1", "a;'-1", "5'-UTR; -0.3"]
)
def test_no_formula_starts_inside_a_cell_wherever_a_spreadsheet_splits_it(separator, text):
    table = b"".join(TABLE_WRITERS["csv"].write(["a", "b"], [{"a": text, "b": ["a", "=2+2"]}])).decode()
    cells = [cell for line in csv.reader(io.StringIO(table), delimiter=separator) for cell in line]
    assert not [cell for cell in cells if cell.startswith(tuple("+-@")) or cell.strip(' "').startswith("=")]
    assert list(map(unescape_cell, list(csv.reader(io.StringIO(table)))[1])) == [text, "a;=2+2"]


@given(st.text("=+'\"; \t\r\na"))
@pytest.mark.slow
def test_escaping_a_cell_can_be_reversed(text):
    assert unescape_cell(escape_cell(text)) == text
