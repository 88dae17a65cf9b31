"""One support vector machine for each label, which suits a few broad labels."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from classifiers.data import Floats
from classifiers.model import FOLDS, Progress
from classifiers.quick.answers import Weighted
from classifiers.text.words import Integers

_COST = 0.4
_EMPHASIS = 0.7
_SMOOTHING = 6


def fit_machines(
    features: sparse.csr_matrix,
    described: sparse.csr_matrix,
    answers: Weighted,
    folds: Integers,
    seed: int,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """Returns the weights (features by labels, with intercepts last), and the out-of-fold margins."""
    targets, weights = answers
    count = targets.shape[1]
    margins = np.zeros(targets.shape, np.float32)
    machines = np.zeros((features.shape[1] + 1, count), np.float32)
    # Descriptions are examples too, and an empty text has no label: so every machine sees both classes.
    rows = sparse.vstack([features, described, sparse.csr_matrix((1, features.shape[1]))], format="csr")
    truth = np.vstack([targets == 1, np.eye(count + 1, count, dtype=bool)])
    sample_weight = np.vstack([weights, np.ones((count + 1, count), np.float32)])
    for column in range(count):
        for fold in range(FOLDS + 1):  # No document is in the last fold, whose machine is the one kept.
            progress((column + fold / (FOLDS + 1)) / count, "Learning from words")
            left_out = np.flatnonzero(folds == fold)
            if fold < FOLDS and not len(left_out):
                continue
            fold_weight = sample_weight[:, column].copy()
            fold_weight[left_out] = 0
            machine = machines[:, column] = _fit_machine(rows, truth[:, column], fold_weight, seed)
            margins[left_out, column] = features[left_out] @ machine[:-1] + machine[-1]
    return machines, margins


def _fit_machine(rows: sparse.csr_matrix, truth: np.ndarray, sample_weight: Floats, seed: int) -> Floats:
    """A support vector machine's weights, and then its intercept."""
    used = sample_weight > 0
    if not rows.shape[1]:
        return np.zeros(1, np.float32)
    rows = rows[used]
    truth = truth[used]
    sample_weight = sample_weight[used]
    emphasis = _emphasis(rows, truth)
    rows.data *= emphasis[rows.indices]
    machine = LinearSVC(C=_COST, dual=True, tol=0.1, max_iter=30, random_state=seed % 2**32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        machine.fit(rows, truth, sample_weight=sample_weight)
    return np.append(machine.coef_[0] * emphasis, machine.intercept_).astype(np.float32)


def _emphasis(rows: sparse.csr_matrix, truth: np.ndarray) -> Floats:
    """Scales up the features that lean one way, by their naive Bayes log ratio (Wang and Manning's NBSVM)."""
    everywhere = np.bincount(rows.indices, minlength=rows.shape[1])
    positive = np.bincount(rows[truth].indices, minlength=rows.shape[1])
    share = truth.mean()
    ratio = (positive / share + _SMOOTHING) / ((everywhere - positive) / (1 - share) + _SMOOTHING)
    emphasis = (np.abs(np.log(ratio)) + 1e-3) ** _EMPHASIS
    return (emphasis / np.sqrt(np.average(emphasis**2, weights=everywhere + 1e-9))).astype(np.float32)
