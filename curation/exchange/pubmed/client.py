"""Searches PubMed and fetches its records through NCBI's E-utilities."""

import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Self

import httpx
from lxml.etree import XMLSyntaxError
from lxml.etree import _Element as Element

from curation.exchange.formats.fields import BadValue, clean_pmid, record_from_fields
from curation.exchange.formats.markup import flatten
from curation.exchange.formats.pubmed_xml import article_fields, parse_document
from curation.exchange.formats.record import Record, Rejection
from curation.exchange.pubmed.pace import wait_for_turn

MAX_HITS = 200_000
SEARCH_CAP = 9_999  # The most PMIDs that PubMed lists for one search, whatever the paging.
FETCH_BATCH = 200
# Seconds. NCBI allows 3 requests a second, or 10 with a key, and counts them as they arrive.
INTERVAL = 0.37
INTERVAL_WITH_KEY = 0.11
RETRY_DELAYS: tuple[float, ...] = (1, 2, 4, 8, 16)
LONGEST_RETRY_AFTER = 60
TIMEOUT = httpx.Timeout(60, connect=10)
_BEFORE_PUBMED = date(1700, 1, 1)


class PubMedError(Exception):
    """The message is for the person who asked. It never holds the API key."""


class _PassingTrouble(Exception):
    """A failure that another attempt may not meet."""

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class PubMed:
    def __init__(self, base_url: str, api_key: str = "", *, email: str = "", pace_file: Path) -> None:
        self._base_url = base_url.rstrip("/")
        self._api_key = api_key.strip()
        self._pace_file = pace_file
        common = {
            "db": "pubmed",
            "retmode": "xml",
            "tool": "litcurate",
            "email": email,
            "api_key": self._api_key,
        }
        self._common = {name: value for name, value in common.items() if value}
        self._http = httpx.Client(timeout=TIMEOUT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.close()

    def search(self, query: str) -> list[str]:
        """Every PMID that matches. An incomplete list is never returned."""
        if not query.strip():
            raise PubMedError("The PubMed query is empty.")
        hits, pmids = self._search(query, {})
        if hits > MAX_HITS:
            raise PubMedError(
                f"The query has {hits:,} hits; the limit is {MAX_HITS:,}. Narrow it, for example by date."
            )
        if hits > SEARCH_CAP:
            # PubMed's today can be our tomorrow.
            pmids = self._search_between(query, _BEFORE_PUBMED, date.today() + timedelta(days=2))
        pmids = list(dict.fromkeys(pmids))
        if len(pmids) < hits:
            raise PubMedError(
                f"PubMed counted {hits:,} hits, but listed only {len(pmids):,}. Try again later."
            )
        return pmids

    def fetch(self, pmids: list[str]) -> Iterator[Record | Rejection]:
        """A record or a rejection for each distinct PMID."""
        wanted = []
        for given in dict.fromkeys(pmids):
            try:
                if not (pmid := clean_pmid(given)):
                    raise BadValue("It is not a PMID.")
                wanted.append(pmid)
            except BadValue as error:
                yield Rejection(f"PMID {given!a:.40}", str(error))
        wanted = list(dict.fromkeys(wanted))
        for start in range(0, len(wanted), FETCH_BATCH):
            yield from self._fetch_batch(wanted[start : start + FETCH_BATCH])

    def _fetch_batch(self, pmids: list[str]) -> Iterator[Record | Rejection]:
        reply = self._request("efetch", {"id": ",".join(pmids)}, root="PubmedArticleSet")
        articles = map(article_fields, reply.iterchildren("PubmedArticle", "PubmedBookArticle"))
        received = {fields["pmid"]: fields for fields in articles}
        for pmid in pmids:
            position = f"PMID {pmid}"
            if pmid in received:
                yield record_from_fields(received[pmid], position)
            else:
                yield Rejection(position, "PubMed sent no record for it. It may be mistyped or deleted.")

    def _search_between(self, query: str, first: date, last: date) -> list[str]:
        """Halves the range until each part fits. Entry dates spread more evenly than publication dates."""
        dates = {"datetype": "edat", "mindate": f"{first:%Y/%m/%d}", "maxdate": f"{last:%Y/%m/%d}"}
        hits, pmids = self._search(query, dates)
        if hits <= SEARCH_CAP:
            return pmids
        if first == last:
            raise PubMedError(
                f"{hits:,} of the hits entered PubMed on {first}, and PubMed lists at most {SEARCH_CAP:,} "
                "for one day. Split the query into narrower ones."
            )
        middle = first + (last - first) // 2
        newer = self._search_between(query, middle + timedelta(days=1), last)
        return newer + self._search_between(query, first, middle)

    def _search(self, query: str, dates: dict[str, str]) -> tuple[int, list[str]]:
        reply = self._request(
            "esearch", {"term": query, "retmax": str(SEARCH_CAP), **dates}, root="eSearchResult"
        )
        count = flatten(reply.find("Count"))
        if not count.isdecimal():
            raise PubMedError("PubMed's reply did not say how many hits there are. Try again later.")
        return int(count), [flatten(pmid) for pmid in reply.iterfind("IdList/Id")]

    def _request(self, utility: str, parameters: dict[str, str], *, root: str) -> Element:
        delays = iter(RETRY_DELAYS)
        while True:
            wait_for_turn(self._pace_file, INTERVAL_WITH_KEY if self._api_key else INTERVAL)
            try:
                return self._parse(self._post(utility, parameters), root)
            except _PassingTrouble as trouble:
                if (delay := next(delays, None)) is None:
                    attempts = len(RETRY_DELAYS) + 1
                    raise PubMedError(f"{trouble} That was the last of {attempts} attempts.") from None
                time.sleep(max(delay, min(trouble.retry_after, LONGEST_RETRY_AFTER)))

    def _post(self, utility: str, parameters: dict[str, str]) -> httpx.Response:
        # Always POST: httpx and proxies log addresses, so the key must stay out of them.
        try:
            response = self._http.post(f"{self._base_url}/{utility}.fcgi", data=self._common | parameters)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise PubMedError("The address set for PubMed is not a web address.") from None
        except httpx.ConnectError:
            raise _PassingTrouble("PubMed could not be reached. Check the network connection.") from None
        except httpx.TimeoutException:
            raise _PassingTrouble("PubMed did not answer in time.") from None
        except httpx.RequestError:
            raise _PassingTrouble("The connection to PubMed broke.") from None
        # These replies can echo the key, so their bodies are never shown.
        status = response.status_code
        if status == 429 or response.is_server_error:
            cause = "is getting too many requests from here" if status == 429 else "is having trouble"
            wait = response.headers.get("Retry-After", "")
            raise _PassingTrouble(f"PubMed {cause} (HTTP {status}).", float(wait) if wait.isdecimal() else 0)
        if status != 200:
            refused = "the API key" if self._api_key and "API key" in response.text else "the request"
            raise PubMedError(f"PubMed refused {refused} (HTTP {status}).")
        return response

    def _parse(self, response: httpx.Response, root: str) -> Element:
        try:
            reply = parse_document(response.content)
        except XMLSyntaxError:
            raise _PassingTrouble("PubMed's reply was cut off or garbled.") from None
        if error := flatten(reply.find("ERROR")):
            if self._api_key:
                error = error.replace(self._api_key, "(API key)")
            message = f"PubMed reported an error: “{error[:300]}”."
            raise PubMedError(message) if "invalid" in error.lower() else _PassingTrouble(message)
        if reply.tag != root:
            raise _PassingTrouble("PubMed's reply was not of the kind asked for.")
        return reply
