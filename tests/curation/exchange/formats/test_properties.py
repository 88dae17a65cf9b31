import csv
import io
import textwrap
import unicodedata
from dataclasses import asdict, replace

import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

from curation.exchange.formats.fields import record_from_json
from curation.exchange.formats.record import Record, UnreadableFile
from curation.exchange.formats.tables.formulas import escape_cell, unescape_cell
from curation.exchange.formats.tables.yes_no import says_unjudged
from curation.exchange.formats.writers.registry import WRITERS
from tests.eutils_server import pubmed_xml

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.too_slow],
)
pieces = st.sampled_from([*"'\"=+-@,;|[]<&\t\r\n aé", "\nER  - ", "<r>", "</r>", "_x0041_", "]]>", '="'])
pieces |= st.sampled_from(["<i>a</i>", "&lt;"])
texts = st.lists(pieces | st.characters(exclude_categories=()), max_size=8).map("".join)
lists = st.lists(texts.filter(lambda text: "[]" not in text), max_size=3)  # That is pandas' empty list.
verdicts = {
    "id": st.sampled_from(["", "a", "7"]),
    "labels": lists,
    "unjudged_labels": lists,
    "decided_by": st.sampled_from(["", "blind", "automatic"]),
}


def cleaned(fields):
    entries = st.fixed_dictionaries(verdicts | fields).map(lambda value: record_from_json(value, ""))
    return entries.filter(lambda entry: isinstance(entry, Record) and entry.has_text and is_plain(entry))


def is_plain(record):
    """Only a collection that has a label called "?" or "NA" can tell it from a missing value."""
    return not any(map(says_unjudged, [*(record.labels or ()), *record.unjudged_labels]))


sentences = cleaned(dict.fromkeys(["text", "group", "document", "reason", "note"], texts))
articles = cleaned(
    {"pmid": st.integers(0, 10**8), "year": st.integers(1400, 2100), "retracted": st.booleans()}
    | {"doi": st.sampled_from(["", "10.1000/a<1>"]), "deleted": st.booleans()}
    | dict.fromkeys(["title", "abstract", "journal"], texts)
    | dict.fromkeys(["authors", "keywords", "publication_types"], lists)
)


def exported(record):
    row = asdict(record)
    del row["position"], row["decision"], row["screened_in"]  # A decision would make it a screening row.
    row["label_identifiers"] = list(record.label_identifiers.values())
    for name in ("title", "abstract") if record.text else ("text",):
        del row[name]
    return row | {"labels": record.labels or [], "state": "open", "suggestion": {"labels": ["Guess"]}}


def written(extension, records):
    return b"".join(WRITERS[extension].write(map(exported, records), ["A"]))


def comparable(entries):
    return [replace(entry, position="", id="", state="") for entry in entries]


@seeded
@given(texts)
def test_escaping_is_reversible_and_leaves_no_formula(text):
    assert unescape_cell(escape_cell(text)) == text
    assert not escape_cell(text).startswith(tuple("=+-@\t\r"))


@seeded
@given(articles | sentences)
@pytest.mark.slow
def test_no_control_character_or_surrogate_survives(record):
    text = "".join([record.title, record.abstract, record.text, *record.authors, *(record.labels or [])])
    assert not {"Cc", "Cs"} & set(map(unicodedata.category, text.replace("\n", "")))


@pytest.mark.parametrize("extension", [name for name in WRITERS if name != "biocreative.csv"])
@settings(seeded, max_examples=40)
@given(st.lists(articles, min_size=1, max_size=2))
@pytest.mark.slow
def test_exported_articles_read_back_the_same(read, extension, originals):
    assert comparable(read(written(extension, originals))) == comparable(originals)


@pytest.mark.parametrize("extension", [name for name in WRITERS if WRITERS[name].holds_sentences])
@settings(seeded, max_examples=20)
@given(st.lists(sentences, min_size=1, max_size=2))
def test_exported_sentences_read_back_the_same(read, extension, originals):
    assert comparable(read(written(extension, originals))) == comparable(originals)


@settings(seeded, max_examples=40)
@given(st.lists(articles, min_size=1, max_size=2), st.sampled_from(";\t|"))
def test_any_separator_reads_the_same(read, originals, delimiter):
    table = io.StringIO()
    rows = csv.reader(io.StringIO(written("csv", originals).decode()))
    csv.writer(table, delimiter=delimiter).writerows(rows)
    assert comparable(read(table.getvalue())) == comparable(originals)


@seeded
@given(
    st.lists(st.sampled_from(["IL-6", "AB", "-", "SO", "PMID-", "TNF", "é"]), min_size=1), st.integers(5, 30)
)
def test_wrapping_never_changes_a_medline_field(read, words, width):
    assume(words != ["-"])  # That stands for no abstract.
    lines = textwrap.wrap(" ".join(words), width, break_on_hyphens=False)
    assert read("PMID- 1\nAB  - " + "\n      ".join(lines) + "\n")[0].abstract == " ".join(words)


@seeded
@given(
    st.lists(st.integers(1000, 10**8).map(str), min_size=1), st.sampled_from(["\n", "\r\n", ",", "; ", " "])
)
def test_pmid_lists(read, pmids, separator):
    assert [record.pmid for record in read(separator.join(pmids))] == pmids


@seeded
@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
def test_utf8_is_never_misread(read, title):
    assume(unicodedata.is_normalized("NFC", title))
    assert read(pubmed_xml({"1": (title, "")}))[0].title == title


@settings(seeded, max_examples=400)
@given(
    st.sampled_from(
        [
            'pmid,title,label\n1,"A, b",C\n2,"D\ne",\n',
            '{"records": [{"title": "A", "year": 2020}, {"text": "B"}]}',
            '{"title": "A"}\n{"pmid": 2, "text": "B"}\n',
            pubmed_xml({"1": ("A", "B")}),
            "PMID- 1\nTI  - A\n      b\nSO  - C.\n\nPMID- 2\nTI  - D\nSO  - E.\n",
            "FN Export\nVR 1.0\nPT J\nTI A\nER\nEF\n",
            "11\n12, 13\n",
            '"TITLE","A"\n"ABSTRACT","B"\n',
            "pmid,A,B\n11,0,1\n",
        ]
    ).map(str.encode)
    | st.sampled_from([written(name, [Record(pmid="1", title="A")]) for name in WRITERS]),
    st.integers(0, 5000),
    st.integers(0, 5),
    st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b",", b"<", b"&", b"[", b"{", b"\\"]),
)
@pytest.mark.slow
def test_damage_gives_entries_or_a_plain_refusal(read, content, start, length, noise):
    start %= len(content)
    try:
        entries = read(content[:start] + noise + content[start + length :])
    except UnreadableFile as error:
        assert str(error).isprintable()
    else:
        assert all(entry.position for entry in entries)
