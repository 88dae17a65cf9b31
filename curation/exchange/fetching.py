"""This server's line to PubMed, and completing records through it."""

from dataclasses import fields, replace
from datetime import date
from typing import Any

from django.conf import settings

from curation.exchange.formats.record import Record, Rejection
from curation.exchange.pubmed.client import Hits, PubMed, PubMedError
from curation.jobs.running import Run
from curation.web.errors import Unavailable

Entry = Record | Rejection
MAX_QUERY = 20_000


def open_pubmed() -> PubMed:
    pace_file = settings.HOME / "pubmed.pace"
    return PubMed(settings.EUTILS_URL, settings.NCBI_API_KEY, email=settings.NCBI_EMAIL, pace_file=pace_file)


def count_hits(query: str, since: date | None = None) -> Hits:
    try:
        with open_pubmed() as pubmed:
            return pubmed.count(query, since=since)
    except PubMedError as error:
        raise Unavailable(str(error)) from error


class Completer:
    """Fills in records that have only a PMID and, on request, those that lack an abstract."""

    def __init__(self, run: Run) -> None:
        self.run, self.collection = run, run.job.collection
        self.abstracts = run.job.params.get("fetch_abstracts", False)
        # Whether known articles are fetched too. A saved query's runs overlap, so it meets many.
        self.refreshes = run.job.params["source"] == "pubmed" and "saved" not in run.job.params
        self.trouble = ""  # After one failure, nothing more is asked.

    def complete(self, batch: list[Entry]) -> list[Entry]:
        lacking = [entry for entry in batch if isinstance(entry, Record) and self._lacks(entry)]
        if not lacking:
            return batch
        wanted = {record.pmid for record in lacking} - self._known(lacking)
        answers = self._fetch([record.pmid for record in lacking if record.pmid in wanted])
        return [
            self._completed(entry, answers.get(entry.pmid))
            if isinstance(entry, Record) and entry.pmid in wanted and self._lacks(entry)
            else entry
            for entry in batch
        ]

    def _lacks(self, record: Record) -> bool:
        if not record.pmid or record.deleted:
            return False
        return not record.has_text or (self.abstracts and not (record.abstract or record.text))

    def _known(self, records: list[Record]) -> set[Any]:
        if self.refreshes:
            return set()
        pmids = {record.pmid for record in records}
        articles = self.collection.articles.filter(pmid__in=pmids)
        articles = articles.exclude(abstract="") if self.abstracts else articles
        merged = self.collection.aliases.filter(pmid__in=pmids)
        return {*articles.values_list("pmid", flat=True), *merged.values_list("pmid", flat=True)}

    def _fetch(self, pmids: list[str]) -> dict[str, Entry]:
        answers: dict[str, Entry] = {}
        pmids = list(dict.fromkeys(pmids))
        if pmids and not self.trouble:
            try:
                with open_pubmed() as pubmed:
                    for pmid, entry in zip(pmids, pubmed.fetch(pmids), strict=True):
                        answers[pmid] = entry
            except PubMedError as error:
                self.trouble = str(error)
        return answers

    def _completed(self, record: Record, answer: Entry | None) -> Entry:
        """What the file says stands, so that importing it again changes nothing."""
        if isinstance(answer, Record):
            given: dict[str, Any] = {
                field.name: value for field in fields(Record) if (value := getattr(record, field.name))
            }
            given["labels"] = record.labels
            return replace(answer, **given)
        if record.has_text:
            return record
        position = record.position if self.refreshes else f"{record.position} (PMID {record.pmid})"
        return Rejection(position, answer.reason if answer else f"It was not fetched: {self.trouble}")
