"""An export's rows as a DataFrame."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

try:
    import numpy as np
    import pandas as pd
except ModuleNotFoundError as error:
    error.add_note("A DataFrame needs pandas: pip install pandas")
    raise

YES, NO, UNJUDGED = 1, 0, -1
# Stated, since pandas would make a year with gaps a float, and would not know an empty column for text.
# They are also the columns of a frame with no rows.
TYPES = {
    "id": "int64",
    **dict.fromkeys(("local_id", "pmid", "doi", "title", "abstract", "journal", "text"), "string"),
    "year": "Int64",
    **dict.fromkeys(("state", "decided_by", "reason", "note"), "string"),
    **dict.fromkeys(("retracted", "deleted", "audit", "text_changed", "checked_by_person"), "boolean"),
    **dict.fromkeys(("authors", "keywords", "publication_types", "suggestion", "evidence"), "object"),
    **dict.fromkeys(("labels", "ruled_out", "unjudged_labels", "retired_labels"), "object"),
    "label_identifiers": "object",
}


def as_frame(rows: Iterable[dict[str, Any]], labels: Mapping[str, bool]) -> pd.DataFrame:
    """Return the rows, with a column for each of the `labels`, which says by name whether it is retired."""
    columns = {name: column for column, name in enumerate(labels)}
    # An export does not say whether a retired label was judged.
    once_judged = np.array([UNJUDGED if retired else NO for retired in labels.values()], np.int8)
    never_judged = np.full(len(labels), UNJUDGED, np.int8)
    kept = []
    answers = []
    for row in rows:
        cells = (once_judged if row["decided_by"] else never_judged).copy()
        for key, answer in (("unjudged_labels", UNJUDGED), ("labels", YES)):
            row[key] = list(map(sys.intern, row[key]))  # Each row may name thousands.
            cells[[columns[name] for name in row[key] if name in columns]] = answer
        kept.append(row)
        answers.append(cells)
    frame = pd.DataFrame(kept, columns=None if kept else list(TYPES))
    frame = frame.astype({name: kind for name, kind in TYPES.items() if name in frame})
    by_label = np.array(answers, np.int8).reshape(len(kept), len(labels)).T
    judgements = {
        f"label:{name}": pd.arrays.BooleanArray(cells == YES, cells == UNJUDGED)
        for name, cells in zip(labels, by_label, strict=True)
    }
    return pd.concat([frame, pd.DataFrame(judgements, index=frame.index)], axis="columns")
