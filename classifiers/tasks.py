"""The two tasks, told apart by their labels. Light enough for the web process."""

from collections.abc import Iterable, Sequence

import numpy as np

from classifiers.data import Floats, Label

TOPICS, COMPLIANCE = "topics", "compliance"
COMPLIANT, NON_COMPLIANT = "compliant", "non-compliant"


def is_compliance(labels: Iterable[str | Label]) -> bool:
    return sorted(map(_name, labels)) == [COMPLIANT, NON_COMPLIANT]


def task_of(labels: Iterable[str | Label]) -> str:
    return COMPLIANCE if is_compliance(labels) else TOPICS


def risk_column(labels: Sequence[str | Label]) -> int:
    """Where `non-compliant` is. A sentence's risk is its score for that label."""
    return [_name(label) for label in labels].index(NON_COMPLIANT)


def both_columns(risks: Floats, labels: Sequence[str | Label]) -> Floats:
    columns = [1 - risks, risks] if risk_column(labels) else [risks, 1 - risks]
    return np.column_stack(columns).astype(np.float32)


def _name(label: str | Label) -> str:
    return (label if isinstance(label, str) else label.name).strip().casefold()
