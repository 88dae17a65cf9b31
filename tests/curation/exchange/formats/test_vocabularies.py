"""Reading vocabularies from tables, OBO and MeSH's XML."""

import gzip
import io

import pytest
import xlsxwriter

from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.vocabularies.reading import read_vocabulary
from tests.vocabularies import mesh


@pytest.fixture
def read(tmp_path):
    def reading(content):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_vocabulary(tmp_path / "file")

    return reading


def test_obo_is_read_with_its_escapes_and_with_the_clauses_of_version_1_2(read):
    vocabulary = read(
        "format-version: 1.2\r\ndata-version: 2026-01\r\n\r\n[Term]\r\nname: 2-{a}acid ! see\r\nid: X:1\r\n"
        'def: "A \\"sour\\" one." [EC 2.3, A:B: 1]\nsynonym: "plain" []\nexact_synonym: "old" []\n'
        'synonym: "wider" BROAD []\nis_a: X:2 {source="y"} ! acid\nalt_id: X:9\nrelationship: part_of X:3\n'
        "[Typedef]\nid: part_of\n[Term]\nid: X:3\nis_obsolete: true\nreplaced_by: X:1"
    )
    acid, gone = vocabulary.terms
    assert (acid.name.strip(), acid.description, acid.synonyms) == (
        "2-{a}acid",
        'A "sour" one.',
        ["plain", "old"],
    )
    assert (acid.parents, acid.other_identifiers, acid.obsolete) == (["X:2"], ["X:9"], False)
    assert (gone.obsolete, gone.replaced_by, vocabulary.release) == (True, ["X:1"], "2026-01")
    assert "part_of" in vocabulary.notes[0]


def test_mesh_takes_parents_from_tree_numbers_and_breaks_its_cycles(read):
    content = mesh(("D000001", "Ethics", "K01", "F01.1.1"), ("D000002", "Morals", "F01.1", "K01.5"))
    vocabulary = read(gzip.compress(content.encode()))
    ethics, morals = vocabulary.terms
    assert (ethics.identifier, ethics.description) == ("MESH:D000001", "About Ethics.")
    assert ethics.synonyms == ["Ethics", "Also Ethics"]
    assert (ethics.parents, morals.parents) == ([], ["MESH:D000001"])
    assert "“Ethics” both above and below “Morals”" in vocabulary.notes[0]


def workbook(*rows):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        'id,name,synonyms,parents\n7,"Pain, Acute",t(9;22); Ache,Pain;Signs\n',
        'Our terms\n\nCode;Term;Synonyms;Parent 1;Parent 2\n7;Pain, Acute;"t(9;22);Ache";Pain;Signs\n',
        "Class ID\tPreferred Label\tSynonyms\tParents\n7\tPain, Acute\tt(9;22)|Ache\tPain|Signs\n".encode(
            "utf-16"
        ),
        workbook(
            ["Terms"],
            ["ID", "Name", "Synonyms", "Broader"],
            [7, "Pain, Acute", "t(9;22)\nAche", "Pain;Signs"],
        ),
    ],
    ids=["plain", "European", "BioPortal", "workbook"],
)
def test_a_table_is_read_however_it_is_laid_out(read, content):
    (term,) = read(content).terms
    assert (term.identifier, term.name) == ("7", "Pain, Acute")
    assert (term.synonyms, term.parents) == (["t(9;22)", "Ache"], ["Pain", "Signs"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Pain\nFever\n", "the heading “name”"),
        ("id,name\n", "no terms"),
        ("id,name\n1,Pain, Acute\n2,Fever\n", "line 2 has more cells"),
        ("name,obsolete\nPain,perhaps\n", "must be yes or no"),
        ("[Term]\nname: Pain\n", "line 1 has no id"),
        ('[Term]\nid: X:1\ndef: "Cut o', "cut off, at line 3"),
        ("[Term]\nid: X:1\nis_obsolete: perhaps\n", "at line 3"),
        (mesh(("D000001", "Pain"))[:-40], "cut off"),
        ('<?xml version="1.0"?><rdf:RDF xmlns:rdf="x:y"/>', "root <RDF>. A vocabulary is read from"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(read, content, message):
    with pytest.raises(UnreadableFile, match=message):
        read(content)
