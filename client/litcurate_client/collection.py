"""The calls on one collection."""

import json
import os
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import batched
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Unpack
from urllib.parse import quote

import httpx

from litcurate_client.connection import Connection
from litcurate_client.errors import LitcurateError, warn
from litcurate_client.types import (
    Decision,
    DecisionOptions,
    FileOptions,
    Filters,
    ImportOptions,
    Item,
    Job,
    ScoredRecord,
    SentScores,
    ServedItem,
)

if TYPE_CHECKING:
    from pandas import DataFrame

PAGE = 500
RECORDS_PER_CALL = 2000
SCORES_PER_CALL = 200_000
SCORES_PER_QUOTED_LABEL = 25  # By weight, which keeps a call's quotes within the server's limit too.
TWO_PART_FORMATS = ("bioc.xml", "bioc.json", "biocreative.csv")


class Collection:
    """One collection. Get it from `Client.collection`.

    Imports, decisions and skips each carry a key, so a retry never does one twice. Give a `key` of your own
    to make it safe to run the whole script again.
    """

    def __init__(self, connection: Connection, slug: str, wait: Callable[[Job], Job]) -> None:
        self.slug = slug
        self._connection = connection
        self._path = f"collections/{quote(slug, safe='')}/"
        self._wait = wait

    def __repr__(self) -> str:
        return f"<Collection {self.slug} at {self._connection.url}>"

    def labels(self) -> list[str]:
        """List the names of the labels, but for retired ones."""
        return [name for name, retired in self._retired_by_name().items() if not retired]

    def import_file(
        self,
        path: str | os.PathLike[str],
        *,
        key: str | None = None,
        wait: bool = True,
        **options: Unpack[FileOptions],
    ) -> Job:
        """Import a file of records. Unless `wait` is off, wait as `Client.wait` does."""
        fields: dict[str, Any] = {**options}
        if "mapping" in options:
            fields["mapping"] = json.dumps(dict(options["mapping"]))
        with Path(path).open("rb") as file:
            job = self._post_once("imports/", fields, key, file)
        return self._wait(job) if wait else job

    def import_records(
        self,
        records: Iterable[Mapping[str, Any]] | DataFrame,
        *,
        key: str | None = None,
        wait: bool = True,
        **options: Unpack[ImportOptions],
    ) -> Job:
        """Import dicts, or a DataFrame's rows, with keys such as `title`, `abstract`, `pmid` and `labels`."""
        rows = _rows_of(records) if hasattr(records, "to_json") else list(records)
        job = self._post_once("imports/", {"records": rows, **options}, key)
        return self._wait(job) if wait else job

    def import_pmids(
        self,
        pmids: Iterable[str | int],
        *,
        key: str | None = None,
        wait: bool = True,
        **options: Unpack[ImportOptions],
    ) -> Job:
        """Have the server fetch these articles from PubMed."""
        listed = [pmids] if isinstance(pmids, str) else list(map(str, pmids))
        job = self._post_once("imports/", {"pmids": listed, **options}, key)
        return self._wait(job) if wait else job

    def items(self, **filters: Unpack[Filters]) -> Iterator[Item]:
        """Yield every item that the filters keep, fetching a page at a time."""
        query = {"limit": PAGE, **filters}
        while True:
            page = self._connection.call("GET", f"{self._path}items/", query=query)
            yield from page["results"]
            if not page["next"]:
                return
            # Only the cursor, since the server's public address need not be the one that we were given.
            query["cursor"] = httpx.URL(page["next"]).params["cursor"]

    def next(self, item: Item | int | None = None) -> ServedItem | None:
        """Take the next item, or this one. It stays the next until you decide or skip it."""
        body = {} if item is None else {"item": _id(item)}
        return self._connection.call("POST", f"{self._path}next/", body, repeatable=True)

    def decide(
        self,
        item: Item | int,
        labels: Sequence[str] | None = None,
        *,
        key: str | None = None,
        **options: Unpack[DecisionOptions],
    ) -> Decision:
        """Record, as a person's decision, that these labels apply and the others do not."""
        answer = {} if labels is None else {"labels": labels}
        decision = self._post_once("decisions/", {"item": _id(item), **answer, **options}, key)
        if decision["outdated"]:
            warn(f"The decision on item {decision['item']} does not count: an import has replaced its text.")
        return decision

    def skip(self, item: Item | int, *, note: str = "", key: str | None = None) -> Decision:
        """Leave an item that you have taken to others."""
        return self._post_once("skips/", {"item": _id(item), "note": note}, key)

    def send_suggestions(
        self, source: str, records: Iterable[ScoredRecord], *, held_out: bool = False
    ) -> SentScores:
        """Send another model's scores, in as many calls as it takes. Each record has an `item` or a `pmid`.

        `held_out` is your word that the model was neither trained nor tuned on these items' answers.
        """
        records = list(records)
        heaviest = max(map(_weight, records), default=1)
        size = max(1, min(RECORDS_PER_CALL, SCORES_PER_CALL // heaviest))
        sent = SentScores(source=source, stored=0, late=0, dropped_quotes=0, unknown_pmids=[])
        for batch in batched(records, size, strict=False):
            body = {"source": source, "records": batch, "held_out": held_out}
            reply = self._connection.call("POST", f"{self._path}suggestions/", body, repeatable=True)
            for count in ("stored", "late", "dropped_quotes"):
                sent[count] += reply[count]
            sent["unknown_pmids"] += reply.get("unknown_pmids", [])
        if unknown := sent["unknown_pmids"]:
            warn(f"PMIDs left out, since {self.slug} lacks them: {len(unknown):,}, such as {unknown[0]}.")
        if sent["late"]:
            warn(f"Records left out, since their items have had an answer: {sent['late']:,}. See `held_out`.")
        if sent["dropped_quotes"]:
            warn(f"Quotes left out, since they are not in their item's text: {sent['dropped_quotes']:,}.")
        return sent

    def export(
        self, path: str | os.PathLike[str], *, format: str | None = None, **filters: Unpack[Filters]
    ) -> Path:
        """Export to a file, in the format that its name ends with. The file appears whole or not at all."""
        path = Path(path)
        ending = path.name.lower()
        format = format or next(filter(ending.endswith, TWO_PART_FORMATS), ending.rpartition(".")[2])
        partial = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.part")
        try:
            with partial.open("wb") as file:
                self._connection.download(f"{self._path}export.{quote(format, safe='')}", file, filters)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        return path

    def to_dataframe(self, *, labels: Sequence[str] | None = None, **filters: Unpack[Filters]) -> DataFrame:
        """Export to a DataFrame, with a column `label:NAME` for each of `labels`, or else for each label.

        Such a column holds True, False, or NA where the label has not been judged.
        """
        from litcurate_client.frames import as_frame  # pandas is optional.

        retired = self._retired_by_name()
        if unknown := [name for name in labels or () if name not in retired]:
            raise ValueError(f"{self.slug} has no label named {unknown[0]!r}.")
        with tempfile.TemporaryFile() as file:
            self._connection.download(f"{self._path}export.jsonl", file, filters)
            # A label that the rows know by another name would pass for one that does not apply.
            if not retired.items() <= self._retired_by_name().items():
                raise LitcurateError("A label was changed during the export. Export again.")
            if labels is None:
                labels = [name for name in retired if not retired[name]]
            return as_frame(map(json.loads, file), {name: retired[name] for name in labels})

    def _retired_by_name(self) -> dict[str, bool]:
        labels = self._connection.call("GET", self._path)["labels"]
        return {label["name"]: label["retired"] for label in labels}

    def _post_once(
        self, path: str, body: dict[str, Any], key: str | None, file: IO[bytes] | None = None
    ) -> Any:
        body["key"] = key or uuid.uuid4().hex
        return self._connection.call("POST", self._path + path, body, file=file, repeatable=True)


def _id(item: Item | int) -> int:
    return item["id"] if isinstance(item, dict) else item


def _rows_of(frame: Any) -> list[dict[str, Any]]:
    """Return a DataFrame's rows, with a named index as a field, and each kind of missing value as None."""
    if named := [name for name in frame.index.names if name is not None and name not in frame]:
        frame = frame.reset_index(named)
    return json.loads(frame.to_json(orient="records", date_format="iso"))


def _weight(record: ScoredRecord) -> int:
    evidence = record.get("evidence")
    quoted_labels = len(evidence) if isinstance(evidence, Mapping) else 1
    return 1 + len(record.get("scores", ())) + SCORES_PER_QUOTED_LABEL * quoted_labels
