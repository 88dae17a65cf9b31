"""The quick model's view of words: linear models of each label, weighed with its description and names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from classifiers.data import Document, Examples, Floats
from classifiers.evaluation.calibration import Prior, combine, fit_combination, logit, sigmoid
from classifiers.evidence import WordWeights
from classifiers.labels.scale import are_many
from classifiers.labels.sparse_weights import SparseWeights
from classifiers.model import Progress, are_real, fold_numbers, portion
from classifiers.quick.answers import Answers, Weighted
from classifiers.quick.marked_sentences import fit_rationales
from classifiers.quick.words.joint_ridge import View, fit_jointly, frequencies
from classifiers.quick.words.machines import fit_machines
from classifiers.quick.words.pruning import pruned
from classifiers.quick.words.ranker import Ranker
from classifiers.quick.words.relevance_feedback import feedback
from classifiers.text.features import features_of, featurise, reach_of

_ON_TOPIC = 0.04  # The mean cosine with the nearest description is lower for texts from another field.
_STEP = 2  # Moves an example's own logit about as far as a fit with it would.
_LEAST_ERROR = 0.02  # A smaller one takes no step, which keeps the weights few.
_FEW_LABELS = {
    "margin": Prior(2, 1, 0.3),
    "description": Prior(25, 8, 4),
    "feedback": Prior(18, 8, 3),
    "intercept": Prior(-2, 1, 0.5),
}
_MANY_LABELS = {
    "margin": Prior(1.4, 0.5, 0.1),
    "frequency": Prior(1, 0.1, 0.02),
    "description": Prior(26, 8, 2),
    "feedback": Prior(12, 6, 1.5),
    "intercept": Prior(-0.8, 0.5, 0.3),
}


@dataclass(frozen=True)
class BagOfWords:
    words: WordWeights
    intercepts: Floats
    ranker: Ranker | None = None

    @classmethod
    def fit(
        cls, examples: Examples, answers: Answers, seed: int, progress: Progress
    ) -> tuple[Self, Floats, bool]:
        """Fits the words' weights for each label.

        Also returns out-of-fold logits for the examples, and whether they seem to be on topic.
        """
        many = are_many(examples.labels)
        binary = examples.task.binary
        vocabulary, features, described = featurise(examples, portion(progress, 0, 0.2))
        learning = portion(progress, 0.2, 0.8)
        cues = None
        if many:
            margins, cues = fit_jointly(examples, answers, vocabulary, features, described, learning)
            offsets = {"frequency": logit(frequencies(answers))}
            constants = {"frequency": np.broadcast_to(offsets["frequency"], examples.targets.shape)}
        else:
            folds = fold_numbers(examples.documents)
            machines, left_out = fit_machines(features, described, answers.teaching, folds, seed, learning)
            margins = View(sparse.csr_matrix(machines[:-1]), left_out)
            offsets = {"margin": machines[-1]}
            constants = {}
        progress(0.8, "Calibrating")
        matches = (features @ described.T).toarray()
        views = {"margin": margins, "description": View(described.T.tocsr(), matches)}
        on_topic = not len(matches) or bool(
            (answers.teaching.targets == 1).any() or matches.max(axis=1).mean() > _ON_TOPIC
        )
        if on_topic and not binary:  # A verdict is not a subject, with words of its own.
            views["feedback"] = View(*feedback(features, matches, answers.weights.usual, many=many))

        signals = {name: view.signal for name, view in views.items()} | constants
        priors = _MANY_LABELS if many else _FEW_LABELS
        names = [*signals, "intercept"]
        sample = Weighted(
            answers.sample.targets, answers.sample.weights * are_real(examples.documents)[:, None]
        )
        coefficients = fit_combination([*signals.values()], *sample, [priors[name] for name in names])
        logits = combine([*signals.values()], coefficients)
        weight = dict(zip(names, coefficients.T, strict=True))
        merged = sum(view.weights @ sparse.diags(weight[name]) for name, view in views.items())
        intercepts = weight["intercept"] + sum(offset * weight[name] for name, offset in offsets.items())
        del views, signals, matches, margins  # Each may fill tens of megabytes.

        weights = SparseWeights.of(pruned(merged, reach_of(vocabulary)))
        words = WordWeights(examples.task, examples.names, vocabulary, weights)
        words = replace(words, rationales=fit_rationales(examples.documents, words))
        # The names of a few broad topics say nothing that their descriptions do not.
        if binary or not (many or any(label.synonyms for label in examples.labels)):
            return cls(words, intercepts), logits, on_topic
        ranker, logits = Ranker.fit(examples, logits, intercepts, cues, sample)
        return cls(words, intercepts, ranker), logits, on_topic

    def adjusted(self, examples: Examples, weights: Floats) -> Self:
        """Returns a copy after one step of logistic regression for each example in turn."""
        features = self.features(examples.documents)
        similarities = (features @ features.T).toarray()
        logits = self.logits(examples.documents)
        steps = np.zeros_like(logits)
        for row, truth in enumerate(np.nan_to_num(examples.targets)):
            errors = truth - sigmoid(logits[row] + similarities[row, :row] @ steps[:row])
            steps[row] = _STEP * weights[row] * errors * (np.abs(errors) > _LEAST_ERROR)
        learnt = pruned(
            self._weights + features.T @ sparse.csr_matrix(steps), reach_of(self.words.vocabulary)
        )
        words = replace(self.words, labels=examples.names, weights=SparseWeights.of(learnt))
        return replace(self, words=words)

    def features(self, documents: Sequence[Document]) -> sparse.csr_matrix:
        return features_of(self.words.vocabulary, documents)

    def logits(self, documents: Sequence[Document]) -> Floats:
        features = self.features(documents)
        logits = (features @ self._weights).toarray() + self.intercepts
        return self.ranker.logits(documents, features, logits, self.intercepts) if self.ranker else logits

    @cached_property
    def _weights(self) -> sparse.csr_matrix:
        return self.words.weights.matrix(len(self.intercepts))
