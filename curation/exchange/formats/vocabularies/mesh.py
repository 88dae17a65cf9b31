"""MeSH's descriptors, as the National Library of Medicine publishes them in XML."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.streams import xml_stream
from curation.exchange.formats.streams.source import Source
from curation.exchange.formats.vocabularies.terms import Term, Vocabulary

NAME = "MeSH XML"
_MAX_CYCLES = 50


def recognises(source: Source) -> bool:
    return xml_stream.root_name(source.head) in ("DescriptorRecordSet", "DescriptorRecord")


def read(source: Source, vocabulary: Vocabulary) -> Iterator[Term]:
    """Yield the descriptors. They get their parents once all have been read."""
    terms = []
    for number, record in enumerate(xml_stream.elements(source.chunks(), "DescriptorRecord"), 1):
        terms.append(_term(record, f"descriptor {number}"))
        yield terms[-1]
    links = _links(terms)
    _break_cycles(links, {term.identifier: term.name for term in terms}, vocabulary.notes)
    for term in terms:
        term.parents = list(links[term.identifier])


def _term(record: xml_stream.Element, position: str) -> Term:
    identifier = record.findtext("DescriptorUI", "").strip()
    name = record.findtext("DescriptorName/String", "").strip()
    if not identifier or not name:
        raise UnreadableFile(f"In this file, {position} lacks its DescriptorUI or its name.")
    concepts = record.findall("ConceptList/Concept")
    preferred = [concept for concept in concepts if concept.get("PreferredConceptYN") != "N"]
    return Term(
        position=position,
        identifier=f"MESH:{identifier}",
        name=name,
        description=" ".join(preferred[0].findtext("ScopeNote", "").split()) if preferred else "",
        # A permuted term is another one's plural, or has its words in another order.
        synonyms=[
            term.findtext("String", "")
            for concept in concepts
            for term in concept.iterfind("TermList/Term")
            if term.get("IsPermutedTermYN") != "Y"
        ],
        obsolete=False,
        tree_numbers=[
            each.text.strip() for each in record.iterfind("TreeNumberList/TreeNumber") if each.text
        ],
    )


def _links(terms: list[Term]) -> dict[str, dict[str, int]]:
    """Return each descriptor's parents, with the least depth at which it is under each."""
    at = {number: term.identifier for term in terms for number in term.tree_numbers or ()}
    links: dict[str, dict[str, int]] = {term.identifier: {} for term in terms}
    for number, child in at.items():
        above = number.rpartition(".")[0]
        while above and at.get(above, child) == child:  # An extract may lack the steps in between.
            above = above.rpartition(".")[0]
        if above:
            depth = number.count(".")
            links[child][at[above]] = min(depth, links[child].get(at[above], depth))
    return links


def _break_cycles(links: dict[str, dict[str, int]], names: dict[str, str], notes: list[str]) -> None:
    """Drop the deepest link of each cycle. One of MeSH's trees may put A under B, and another B under A."""
    for _ in range(_MAX_CYCLES):
        try:
            TopologicalSorter(links).prepare()
            return
        except CycleError as error:
            parent, child = max(pairwise(error.args[1]), key=lambda link: (links[link[1]][link[0]], link))
            del links[child][parent]
            notes.append(
                f"MeSH has “{names[child]}” both above and below “{names[parent]}”. Here it is only above."
            )
