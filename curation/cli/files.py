"""Reading record files on the command line."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from curation.exchange.formats.reading import read_file
from curation.exchange.formats.record import Record, Rejection, UnreadableFile

LISTED = ("title", "abstract", "text", "journal", "year", "authors", "keywords", "publication_types")


def records_in(path: Path, *, labels: bool = True) -> Iterator[Record]:
    """Says on standard error which records it leaves out, and exits if the file is of no use."""
    found = False
    rejected = False
    try:
        for entry in read_file(path, labels=labels):
            if isinstance(entry, Rejection):
                rejected = True
                print(f"{path}: left out {entry.position}: {entry.reason}", file=sys.stderr)
            else:
                found = True
                yield entry
    except UnreadableFile as error:
        sys.exit(f"{path}: {error}")
    except OSError as error:
        sys.exit(f"{path}: {error.strerror}")
    if rejected and not found:
        sys.exit(f"{path}: No record could be read.")


def read(arguments: Namespace) -> None:
    for record in records_in(arguments.file):
        fields = {"id": record.id, "pmid": record.pmid or None, "doi": record.doi or None}
        print(
            json.dumps(
                fields | {name: getattr(record, name) for name in LISTED} | {"labels": record.labels or []}
            )
        )
