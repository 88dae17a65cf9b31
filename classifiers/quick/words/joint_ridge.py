"""One ridge regression for all labels at once, which suits many narrow labels.

Its time grows with the cube of the examples, so they are taken in parts, whose models are averaged.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.linalg import blas, lapack

from classifiers.data import Examples, Flags, Floats
from classifiers.model import Progress, are_real, example_weights, side_hashes
from classifiers.quick.answers import Answers
from classifiers.quick.words.cue_words import CueWords
from classifiers.quick.words.pruning import pruned, weighted_sums
from classifiers.text.features import features_of, reach_of
from classifiers.text.words import Integers, Vocabulary

_PART = 6500
_RIDGE = 0.5
_CONSTANT = 0.07  # In the kernel, where it stands for an intercept.
_COMMON = 0.025  # Features in a greater share of the documents are quicker to multiply as a dense matrix.
_ROWS_AT_ONCE = 500
_NAMED = 1.5  # The emphasis on a word of some label's name or description,
_PAIRS = 0.8  # and that on pairs of words.
_FLOOR = 0.02


class View(NamedTuple):
    weights: sparse.csr_matrix  # Features by labels.
    signal: Floats  # The examples', each from a fit that left it out.


class _Part(NamedTuple):
    rows: Integers | None  # Among the examples, unless it is one of the further ones.
    features: sparse.csr_matrix
    targets: Floats
    weights: Floats
    sides: NDArray[np.uint64]
    real: Flags


def frequencies(answers: Answers) -> Floats:
    """How common each label is. Before any example, a document has the cube root of their number."""
    targets, weights = answers.sample
    imagined = 0.5 * targets.shape[1] ** (2 / 3)
    return (np.sum(targets * weights, axis=0, where=weights > 0) + 0.5) / (weights.sum(axis=0) + imagined)


def fit_jointly(
    examples: Examples,
    answers: Answers,
    vocabulary: Vocabulary,
    features: sparse.csr_matrix,
    described: sparse.csr_matrix,
    progress: Progress,
) -> tuple[View, View]:
    """Returns the regression's view, in units of each label's standard deviation, and the cue words'."""
    usual = frequencies(answers)
    emphasis = np.where(described.getnnz(axis=0), _NAMED, 1) * np.where(vocabulary.ids & 1, _PAIRS, 1)
    reach = reach_of(vocabulary)
    shape = features.shape[1], len(usual)
    sums = [sparse.csr_matrix(shape, dtype=np.float32)] * 2
    signals = np.zeros((2, features.shape[0], len(usual)), np.float32)
    total = 0
    for done, part in enumerate(_parts(examples, answers, vocabulary, features)):
        progress(done / (done + 3), "Learning from words")
        size = len(part.targets)
        total += size
        others = np.setdiff1d(np.arange(features.shape[0]), [] if part.rows is None else part.rows)
        for index, view in enumerate(_fit_part(part, usual, emphasis)):
            sums[index] = pruned(sums[index] + size * view.weights, reach)
            signals[index, others] += size * (features[others] @ view.weights).toarray()
            if part.rows is not None:
                signals[index, part.rows] += size * view.signal
    share = np.float32(1 / max(total, 1))
    signals *= share
    return View(sums[0] * share, signals[0]), View(sums[1] * share, signals[1])


def _parts(
    examples: Examples, answers: Answers, vocabulary: Vocabulary, features: sparse.csr_matrix
) -> Iterator[_Part]:
    targets, weights = answers.teaching
    sides = side_hashes(examples.documents)
    real = are_real(examples.documents)
    for rows in _divided(weights, sides):
        yield _Part(rows, features[rows], targets[rows], weights[rows], sides[rows], real[rows])
    for more in examples.further:
        weights = example_weights(more)
        sides = side_hashes(more.documents)
        for rows in _divided(weights, sides):
            documents = [more.documents[row] for row in rows]
            read = features_of(vocabulary, documents)
            yield _Part(None, read, more.targets[rows], weights[rows], sides[rows], are_real(documents))


def _divided(weights: Floats, sides: NDArray[np.uint64]) -> list[Integers]:
    """Divides the judged rows into parts of one size. Those of one side stay together."""
    rows = np.flatnonzero(weights.any(axis=1))
    rows = rows[np.argsort(sides[rows], kind="stable")]
    return np.array_split(rows, -(-len(rows) // _PART)) if len(rows) else []


def _fit_part(part: _Part, usual: Floats, emphasis: Floats) -> tuple[View, View]:
    positives = (part.targets == 1) & part.real[:, None]
    counts = CueWords.count(part.features[part.real], positives[part.real])
    cues = View(*counts.fit(part.features, positives))
    scaling = sparse.diags((emphasis * np.sqrt(counts.strongest() + _FLOOR)).astype(np.float32))
    features = part.features @ scaling
    norm = np.float32(np.sqrt(len(positives) / max(np.square(features.data).sum(), 1e-9)))
    features *= norm
    # All labels must share the rows' weights. An answer that counts for less is drawn to the usual instead.
    heaviest = part.weights.max(axis=1, keepdims=True)
    targets = np.nan_to_num(part.targets - usual) * (part.weights / heaviest) / np.sqrt(usual)
    duals, left_out = _solve(features, targets, _RIDGE / heaviest[:, 0], part.sides)
    left_out -= _CONSTANT * duals.sum(axis=0)
    return View(scaling * norm @ weighted_sums(features, duals), left_out), cues


def _solve(
    features: sparse.csr_matrix, targets: Floats, penalties: Floats, sides: NDArray[np.uint64]
) -> tuple[Floats, Floats]:
    """Returns the dual weights, and each row's fit with its side left out, which has a closed form."""
    kernel = _kernel(features)
    kernel[np.diag_indices(len(kernel))] += penalties
    factor = linalg.cholesky(kernel, lower=True, overwrite_a=True, check_finite=False)
    root, _ = lapack.strtri(factor, lower=True, overwrite_c=True)  # Of the kernel's inverse.
    duals = blas.strmm(1, root, blas.strmm(1, root, targets, lower=True), lower=True, trans_a=True)
    errors = duals / np.einsum("ij,ij->j", root, root)[:, None]
    _, starts, sizes = np.unique(sides, return_index=True, return_counts=True)
    for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
        rows = slice(start, start + size)
        errors[rows] = np.linalg.solve(root[:, rows].T @ root[:, rows], duals[rows])
    return duals, targets - errors


def _kernel(features: sparse.csr_matrix) -> Floats:
    """Returns the lower triangle of the rows' products, in the order that LAPACK takes without a copy."""
    count = features.shape[0]
    common = features.getnnz(axis=0) > _COMMON * count
    rare = features[:, ~common]
    upper = np.zeros((count, count), np.float32)
    for start in range(0, count, _ROWS_AT_ONCE):
        end = start + _ROWS_AT_ONCE
        upper[:end, start:end] = (rare[:end] @ rare[start:end].T).toarray()
    dense = np.column_stack([features[:, common].toarray(), np.full(count, _CONSTANT**0.5, np.float32)])
    return blas.ssyrk(1, dense.T, beta=1, c=upper.T, trans=True, lower=True, overwrite_c=True)
