"""Remakes the weights from the starter examples: `python -m classifiers.promotion.starter.fitting`.

It prints how each regression does on a product that it was not fitted on.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from classifiers.data import Floats
from classifiers.promotion.checker import DEFAULT_ENTAILMENT, Checker
from classifiers.promotion.reference.passages import Index
from classifiers.promotion.rules import built_in_rules
from classifiers.promotion.signals import Comparison, Reading, Signals, read
from classifiers.promotion.starter.examples import FINE, Example, starter_examples
from classifiers.promotion.weights import PROBE, Regression, Weights, inputs, variant
lazy from classifiers.promotion.reference.entailment import Entailment

Embed = Callable[[Sequence[str]], Floats]
Entail = Callable[[Sequence[tuple[str, str]]], Floats]


@dataclass(frozen=True)
class Settings:
    penalty: float = 1.0
    vector_scale: float = 2.0  # The mean length of a vector, once it is centred.
    word_scale: float = 0.4
    # The phrases and the examples have one author, so other copy has those phrases less often.
    share_without_phrases: float = 0.4


@dataclass(frozen=True)
class Row:
    example: Example
    signals: Signals
    vectors: list[Floats]

    def without_phrases(self) -> Row:
        return replace(
            self,
            signals={name: value for name, value in self.signals.items() if not name.startswith("phrase ")},
        )


def rows_by_variant(embed: Embed, entail: Entail) -> dict[str, list[Row]]:
    examples, rows = starter_examples(), {}
    with_product = [each for each in examples if each.labelling]
    pairs = [each.pairs() for each in _readings(with_product, embed) if isinstance(each, Comparison)]
    judged = np.split(entail([pair for each in pairs for pair in each]), len(pairs))
    for labelling, embedding in product((True, False), repeat=2):
        chosen = with_product if labelling else _without_labelling(examples)
        readings = _readings(chosen, embed if embedding else None)
        rows[variant(labelling=labelling, embedding=embedding, entailment=False)] = _rows(chosen, readings)
        if labelling:
            for reading, answers in zip(readings, judged, strict=True):
                reading.judged = answers
            rows[variant(labelling=True, embedding=embedding, entailment=True)] = _rows(chosen, readings)
    return rows


def _without_labelling(examples: list[Example]) -> list[Example]:
    """Keep the supplements' copy, and the drugs' copy that can be judged without knowing the drug."""
    general = {FINE} | {rule.key for rule in built_in_rules() if rule.scope != "product"}
    # With no warning to hold it against, the denial of a risk is just a risk played down.
    labels = {label: label for label in general} | {"contradicted-warning": "minimised-risk"}
    return [
        replace(each, label=labels[each.label], labelling=None) for each in examples if each.label in labels
    ]


def _readings(examples: list[Example], embed: Embed | None) -> list[Reading]:
    indexes = {each: Index(each) for each in {example.labelling for example in examples} if each}
    readings = [
        read(each.sentence, built_in_rules(), indexes[each.labelling] if each.labelling else None)
        for each in examples
    ]
    if embed:
        for index in indexes.values():
            index.vectors = embed(index.readings)
        for reading, vector in zip(readings, embed([each.text for each in readings]), strict=True):
            reading.vector = vector
    return readings


def _rows(examples: list[Example], readings: list[Reading]) -> list[Row]:
    return [
        Row(each, reading.signals(), reading.vectors)
        for each, reading in zip(examples, readings, strict=True)
    ]


def fit(rows: list[Row], settings: Settings) -> Regression:
    sources = defaultdict(set)
    for row in rows:
        for name in row.signals:
            sources[name].add(row.example.source)
    # A word that few products' copy has would teach their subjects.
    names = sorted(name for name, having in sources.items() if len(having) >= 3)
    both = [*rows, *(row.without_phrases() for row in rows)]
    weights = np.repeat([1 - settings.share_without_phrases, settings.share_without_phrases], len(rows))
    table = np.array([inputs(names, row.signals, row.vectors) for row in both])
    scales = np.array([settings.word_scale if name.startswith("word ") else 1 for name in names])
    for vectors in map(np.array, zip(*(row.vectors for row in rows), strict=True)):
        length = np.linalg.norm(vectors - vectors.mean(axis=0), axis=1).mean()
        scales = np.concatenate([scales, np.full(vectors.shape[1], settings.vector_scale / length)])
    centre = table.mean(axis=0)
    scaled = (table - centre) * scales
    labels = np.array([row.example.label for row in both])
    is_problem = np.array([row.example.is_problem for row in both])
    whether = LogisticRegression(alpha=settings.penalty, class_weight="balanced", max_iter=1000)
    whether.fit(scaled, is_problem, weights)
    which = LogisticRegression(alpha=settings.penalty, max_iter=1000)
    which.fit(scaled[is_problem], labels[is_problem], weights[is_problem])
    slopes = np.vstack([whether.coef_, which.coef_]) * scales
    intercepts = np.concatenate([whether.intercept_, which.intercept_]) - slopes @ centre
    matrix = np.column_stack([slopes, intercepts])
    return Regression(names, which.classes_.tolist(), matrix)


def left_out(rows: list[Row], settings: Settings) -> dict[str, float]:
    """Score each product's copy by a regression that was fitted on the others'."""
    reasons = {rule.key: rule.reason for rule in built_in_rules()}
    sources = {row.example.source for row in rows}
    fitted = {each: fit([row for row in rows if row.example.source != each], settings) for each in sources}
    answers = [fitted[row.example.source].answer(row.signals, row.vectors) for row in rows]
    bare = [fitted[row.example.source].answer(row.without_phrases().signals, row.vectors)[0] for row in rows]
    scores = np.array([score for score, _ in answers])
    is_problem = np.array([row.example.is_problem for row in rows])
    named = [reasons[max(shares, key=shares.__getitem__)] for _, shares in answers]
    is_right = np.array(named) == [reasons.get(row.example.label, "") for row in rows]
    figures = {
        "auc": roc_auc_score(is_problem, scores),
        "auc_without_phrases": roc_auc_score(is_problem, bare),
        "caught": (scores > 0)[is_problem].mean(),
        "false_flags": (scores > 0)[~is_problem].mean(),
        "right_reason": is_right[is_problem & (scores > 0)].mean(),
        "log_loss": np.logaddexp(0, np.where(is_problem, -scores, scores)).mean(),
    }
    return {name: round(float(value), 3) for name, value in figures.items()}


def remake(embed: Embed, entail: Entail) -> None:
    regressions = {}
    for name, rows in rows_by_variant(embed, entail).items():
        regressions[name] = fit(rows, Settings())
        print(json.dumps({"signals": name, "sentences": len(rows)} | left_out(rows, Settings())), flush=True)
    Weights(regressions, {"embedding": embed([PROBE])[0], "entailment": entail([(PROBE, PROBE)])[0]}).save()


if __name__ == "__main__":
    remake(Checker().embed, Entailment(DEFAULT_ENTAILMENT).judge)
