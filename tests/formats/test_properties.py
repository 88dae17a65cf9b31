import csv
import io
import json
import unicodedata
from dataclasses import asdict, replace

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from curation.exchange.formats.fields import record_from_json
from curation.exchange.formats.record import Record, UnreadableFile
from curation.exchange.formats.spreadsheet import escape_cell, unescape_cell
from tests.eutils_server import pubmed_xml

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
texts = st.text(st.sampled_from("'\"=+-@,;|[]\t\r\n aé") | st.characters(exclude_categories=()), max_size=12)
lists = st.lists(texts, max_size=3)
values = st.fixed_dictionaries(
    {"id": st.just("a"), "pmid": st.integers(0, 10**9), "year": st.integers(1400, 2100)}
    | dict.fromkeys(["title", "abstract", "text", "journal"], texts)
    | dict.fromkeys(["authors", "keywords", "labels"], lists)
    | {"decided_by": st.sampled_from(["", "blind"])}
)
records = values.map(lambda value: record_from_json(value, "")).filter(
    lambda entry: isinstance(entry, Record)
)


def exported(record):
    row = {name: value for name, value in asdict(record).items() if name not in ("position", "local_id")}
    return row | {"labels": record.labels or [], "state": "open", "suggested_labels": ["Guess"]}


def cell(value):
    return escape_cell(";".join(value) if isinstance(value, list) else str(value or ""))


@seeded
@given(texts)
def test_escaping_is_reversible_and_leaves_no_formula(text):
    assert unescape_cell(escape_cell(text)) == text
    assert not escape_cell(text).startswith(tuple("=+-@\t\r"))


@seeded
@given(records)
def test_no_control_character_or_surrogate_survives(record):
    text = "".join([record.title, record.abstract, record.text, *record.authors, *(record.labels or [])])
    assert not {"Cc", "Cs"} & set(map(unicodedata.category, text.replace("\n", "")))


@seeded
@given(st.lists(records, min_size=1, max_size=2), st.sampled_from(",;\t"))
def test_exports_read_back_the_same(read, originals, delimiter):
    rows = [exported(record) for record in originals]
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([rows[0], *(map(cell, row.values()) for row in rows)])
    for content in (table.getvalue(), json.dumps(rows), "\n".join(map(json.dumps, rows))):
        assert [replace(record, position="") for record in read(content)] == originals


@seeded
@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
def test_utf8_is_never_misread(read, title):
    assume(unicodedata.is_normalized("NFC", title))
    assert read(pubmed_xml({"1": (title, "")}))[0].title == title


@settings(seeded, max_examples=200)
@given(
    st.sampled_from(
        [
            'pmid,title,label\n1,"A, b",C\n2,"D\ne",\n',
            '{"records": [{"title": "A", "year": 2020}, {"text": "B"}]}',
            '{"title": "A"}\n{"pmid": 2, "text": "B"}\n',
            pubmed_xml({"1": ("A", "B")}),
        ]
    ),
    st.integers(0, 250),
    st.integers(0, 5),
    st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b",", b"<", b"&", b"[", b"{", b"\\"]),
)
def test_damage_gives_entries_or_a_plain_refusal(read, content, start, length, noise):
    start %= len(content)
    try:
        entries = read(content[:start].encode() + noise + content[start + length :].encode())
    except UnreadableFile as error:
        assert str(error).isprintable()
    else:
        assert all(entry.position for entry in entries)
