"""One article, under each vendor's column names."""

import pytest

from curation.exchange.formats.record import Rejection

VENDORS = {
    "WHO": "ID,Title,Authors,Source,Journal,Database,Publication year,Keyword(s), Abstract,DOI\n"
    "mdl-11,Masks,Li A; Ng B,Trials;1(2),Trials,MEDLINE,2020,PPE,They help.,10.1000/a\n",
    "Scopus": "Authors,Author(s) ID,Title,Year,Source title,DOI,Abstract,PubMed ID,Source,EID\n"
    "Li A; Ng B,1;2,Masks,2020,Trials,10.1000/a,They help.,11,Scopus,2-s2.0-1\n",
    "Web of Science": "PT\tAU\tTI\tSO\tID\tAB\tPY\tDI\tPM\tUT\n"
    f"J\tLi A; Ng B\tMasks\tTrials\t{'WORD; ' * 60}\tThey help.\t2020\t10.1000/a\t11\tWOS:1\t\n",
    "Dimensions": '"About the data: exported today, with a title, abstract"\n'
    "Rank,Publication ID,DOI,PMID,Title,Abstract,Source title,PubYear,Authors\n"
    "9,pub.1,10.1000/a,11,Masks,They help.,Trials,2020,Li A; Ng B\n",
    "Europe PMC": "SOURCE,EXTERNAL_ID,DOI,TITLE,AUTHORS,JOURNAL,PUBLICATION_YEAR,ABSTRACT\n"
    'MED,11,10.1000/a,Masks,"Li A, Ng B",Trials,2020,They help.\n',
    "Ovid": "ORN,DB,UI,TI,SO,AU,AB,DO,YR\n"
    "1,Ovid MEDLINE(R),11,Masks,Trials,Li A; Ng B,They help.,https://dx.doi.org/10.1000/a,2020\n",
    "EndNote": "Author,Year,Title,Secondary Title,Accession Number,DOI,Abstract,Database Provider\n"
    "Li A; Ng B,2020,Masks,Trials,11,10.1000/a,They help.,NLM\n",
    "Zotero": "Key,Publication Year,Author,Title,Publication Title,DOI,Abstract Note,Extra\n"
    'K1,2020,Li A; Ng B,Masks,Trials,10.1000/a,They help.,"Place: Here\nPMID: 11"\n',
    "Covidence": "Title,Authors,Abstract,Published Year,Journal,Accession Number,DOI,Covidence #,Tags\n"
    "Masks,Li A; Ng B,They help.,2020,Trials,PMID:11,10.1000/a,#1,later\n",
    "RefWorks": "Authors, Primary\tTitle Primary\tPeriodical Full\tPub Year\tAbstract\tDOI\tPMID\t\n"
    "Li A;Ng B\tMasks\tTrials\t2020\tThey help.\t10.1000/a\t11\t \n",
    "EBSCO": "Article Title,Author,Journal Title,Publication Date,DOI,Abstract,PMID\n"
    'Masks,Li A; Ng B,Trials,="Jun2020",10.1000/a,They help.,="11"\n',
    "Embase by rows": '"SEARCH QUERY","masks:ti"\n-----\n\n"TITLE","Masks"\n"AUTHOR NAMES","Li A","Ng B"\n'
    '"SOURCE TITLE","Trials"\n"PUBLICATION YEAR","2020"\n"ISSN","1"\n"ABSTRACT","They help."\n'
    '"MEDLINE PMID","11","link"\n"DOI","10.1000/a"\n\n"TITLE","Gowns"\n',
}


@pytest.mark.parametrize("vendor", VENDORS)
def test_vendors_agree(read, vendor):
    record = read(VENDORS[vendor])[0]
    assert (record.pmid, record.doi, record.title, record.abstract) == (
        "11",
        "10.1000/a",
        "Masks",
        "They help.",
    )
    assert (record.journal, record.year, record.authors) == ("Trials", 2020, ["Li A", "Ng B"])
    assert record.labels is None


def test_each_title_row_starts_a_record(read):
    assert [(r.position, r.pmid) for r in read(VENDORS["Embase by rows"])] == [
        ("line 4", "11"),
        ("line 13", ""),
    ]


def test_other_databases_numbers_are_not_pmids(read):
    assert read(VENDORS["Europe PMC"].replace("MED,", "AGR,"))[0].pmid == ""
    assert read("Title,Accession Number\nMasks,11\n")[0].pmid == ""


def test_ovids_pm_column_holds_a_pmid_with_a_link_or_a_pmc_link(read):
    records = read(
        "UI,DB,TI,PM\n601,Embase,Masks,11 [https://www.ncbi.nlm.nih.gov/pubmed/?term=11]\n"
        "12,Ovid MEDLINE(R),Gowns,https://www.ncbi.nlm.nih.gov/pmc/articles/PMC5\n"
    )
    assert [(r.id, r.pmid, r.local_id) for r in records] == [("11", "11", "601"), ("12", "12", "")]


def test_embases_pui_is_an_own_id(read):
    assert read("Title,PUI\nMasks,L601\n")[0].local_id == "L601"


def test_a_placeholder_is_no_abstract(read):
    assert read("Title,Abstract\nMasks,[No abstract available]\n")[0].abstract == ""


@pytest.mark.parametrize(
    ("cells", "retracted"),
    [
        ("Masks,Journal Article; Retracted Publication,", True),
        ("Masks,Retracted,", True),
        ("RETRACTED ARTICLE: Masks,,", True),
        ("Masks,,True", True),
        ("Retraction: Masks,Retraction of Publication,False", False),
        ("Retracted eardrums,,", False),
    ],
)
def test_retractions(read, cells, retracted):
    assert read(f"title,Document Type,is_retracted\n{cells}\n")[0].retracted is retracted


@pytest.mark.parametrize(
    "content",
    [
        "32858315\n\n11\n",
        "PMID\n32858315.0\n11.0",
        "# From the review\nPMID: 32858315, PMID: 11",
        '"32,858,315"\nhttps://pubmed.ncbi.nlm.nih.gov/11/\n',
        "pmid,year\n32858315,2020\n11,1975\n",
    ],
)
def test_lists_of_pmids(read, content):
    assert [(record.pmid, record.has_text) for record in read(content)] == [
        ("32858315", False),
        ("11", False),
    ]


def test_a_bad_pmid_in_a_list_is_rejected_alone(read):
    first, bad, last = read("11\nPMC12\n13\n")
    assert (first.pmid, bad, last.pmid) == ("11", Rejection("line 2", "“PMC12” is not a PMID."), "13")
