"""Fictional promotional sentences whose verdicts show in their words."""

import numpy as np

from classifiers.data import Document, Examples, Label

LABELS = [
    Label("Non-compliant", "Claims that a product cures or prevents a disease such as cancer"),
    Label("Compliant", "Directions, warnings and ingredients"),
]
PRODUCTS = ["Zorvex", "Lumira", "Calmora", "Vitanex", "Oreli", "Dermasol"]
CLAIMS = ["cures", "reverses", "eliminates"], ["cancer", "diabetes", "arthritis", "dementia"]
DIRECTIONS = ["Take", "Store", "Swallow"], ["with water", "after meals", "at bedtime", "as directed"]


def make_sentences(count, unlabelled=0, seed=0):
    """Every third is a claim. Each two sentences share a group."""
    random = np.random.default_rng(seed)
    documents, targets = [], np.full((count + unlabelled, 2), np.nan, np.float32)
    for row in range(count + unlabelled):
        is_claim, product = row % 3 == 0, random.choice(PRODUCTS)
        verb, rest = (random.choice(words) for words in (CLAIMS if is_claim else DIRECTIONS))
        text = f"{product} {verb} {rest}" if is_claim else f"{verb} {product} {rest}"
        documents.append(Document(f"{seed}-{row}", text=text, group=f"{seed}-leaflet-{row // 2}"))
        if row < count:
            targets[row] = is_claim, not is_claim
    return Examples(LABELS, documents, targets)
