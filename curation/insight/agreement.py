"""How far curators agree, blind and assisted apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from classifiers.evaluation import agreement
from classifiers.model import Flags
from curation.accounts.models import User
from curation.insight.label_sets import LabelSets
from curation.insight.overlap import Answers, read_overlap
from curation.library.models import Collection
from curation.library.views.listed_labels import number_listed

MOST_ANSWERS = 10_000
MOST_VERDICTS = 10_000_000  # Answers times labels, which bounds the time and the memory.


@dataclass
class Coefficients:
    alpha: Annotated[float | None, "Krippendorff's. Null where it is undefined."]
    kappa: Annotated[float | None, "Cohen's. Null where it is undefined."]
    items: int


@dataclass
class LabelAgreement(Coefficients):
    """Agreement on one label."""

    label: str
    applied: Annotated[int, "Items that somebody gave the label."]


@dataclass
class PairAgreement(Coefficients):
    """Agreement between two curators."""

    curators: list[str]


@dataclass
class PooledAgreement(Coefficients):
    """Agreement over all labels and curators."""

    labels: list[LabelAgreement]
    pairs: list[PairAgreement]


@dataclass
class Agreement:
    """Agreement between curators, without suggestions and with them."""

    most_answers: Annotated[int, "The figures come from the items of the latest so many."]
    label_count: Annotated[int, "With any that are not listed. The pooled figures are over all."]
    blind: PooledAgreement
    assisted: PooledAgreement


def measure_agreement(
    collection: Collection, curators: Sequence[str] = (), most_labels: int | None = None
) -> Agreement:
    """Measure agreement among these curators, or among all. The labels that they gave most are listed."""
    sets = LabelSets(collection)
    most_answers = min(MOST_ANSWERS, MOST_VERDICTS // max(len(sets.ids), 1))
    answers = read_overlap(collection, sets, most_answers).answers
    names = dict(User.objects.filter(pk__in=set(answers.users.tolist())).values_list("pk", "username"))
    chosen = np.isin(answers.users, [pk for pk, name in names.items() if name in curators or not curators])
    given = (answers.targets == 1)[chosen].sum(axis=0)
    listed = np.sort(np.argsort(-given, kind="stable")[: number_listed(len(given), most_labels)]).tolist()
    return Agreement(
        most_answers,
        len(sets.ids),
        blind=_among(answers, chosen & answers.blind, sets.names, listed, names),
        assisted=_among(answers, chosen & ~answers.blind, sets.names, listed, names),
    )


def _among(
    answers: Answers, rows: Flags, labels: list[str], listed: list[int], names: dict[int, str]
) -> PooledAgreement:
    targets = answers.targets[rows]
    alpha = agreement.alpha(answers.items[rows], targets)
    pairs = agreement.by_pair(answers.items[rows], answers.users[rows], targets)
    kappa = agreement.kappa(list(pairs.values()), len(labels))
    by_label = list(
        zip(
            alpha.disagreement.by_label,
            kappa.by_label,
            alpha.judged.tolist(),
            labels,
            alpha.applied.tolist(),
            strict=True,
        )
    )
    return PooledAgreement(
        alpha.disagreement.pooled,
        kappa.pooled,
        alpha.units,
        labels=[LabelAgreement(*by_label[at]) for at in listed],
        pairs=[
            PairAgreement(pair.alpha.pooled, pair.kappa.pooled, pair.units, sorted(names[pk] for pk in users))
            for users, pair in sorted(pairs.items(), key=lambda entry: -entry[1].units)
        ],
    )
