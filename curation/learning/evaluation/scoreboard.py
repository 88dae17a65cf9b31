"""What the pages say of the live models, worked out at each update."""

import math
from typing import Any

from classifiers.cuts import tradeoff
from classifiers.promotion.blend import FindingsMixer
from curation.learning.automation.outlook import outlook
from curation.learning.datasets import for_models, trainable_items
from curation.learning.evaluation.audits import Audits
from curation.learning.inference.findings import keys_of
from curation.learning.inference.suggester import Scored, Suggester
from curation.learning.models import Scoreboard, WithheldSuggestion
from curation.learning.outside.suggester import StackedSuggester
from curation.library.bulk import upsert
from curation.library.models import How
from curation.library.selectors import open_items

STEPS_PER_DOUBLING = 4
FEWEST_FOR_A_POINT = 10  # Audits.
AUDITS_AHEAD = 300


def update_scoreboard(suggester: StackedSuggester, audits: Audits, pool: Scored, notice: str) -> None:
    collection = suggester.collection
    version = suggester.version
    labels = suggester.quick.labels
    own = suggester.score(audits.items)
    suggester.note_standings(audits, own)
    scored = suggester.stacked(own)
    measured = audits.measure(version.label_ids, labels, scored.scores, scored.chosen)
    blended = suggester.mixer is not None and all(suggester.uses_deep(item) for item in audits.items)
    board = Scoreboard(collection=collection, blended=blended, notice=notice, **measured._asdict())
    board.outlook = outlook(suggester, pool.learnt or pool)  # Automation goes by the models alone.
    if collection.task.binary:
        held_out = suggester.cut.held_out
        board.tradeoff = tradeoff(held_out, labels, collection.task)
        board.tradeoff_sentences = len(held_out.keys)
        board.alpha = float(suggester.cut.thresholds[1 - suggester.quick.positive])
    if collection.by_sentence:
        _note_weighing(board, suggester)
    upsert([board])
    _withhold_suggestions(suggester)
    step = round(STEPS_PER_DOUBLING * math.log2(1 + version.examples))
    for source, figures in measured.metrics.items():
        if figures["count"] >= FEWEST_FOR_A_POINT:
            f1 = collection.task.headline(figures)["f1"]
            point = {"examples": version.examples, "audits": figures["count"], "f1": f1}
            collection.curve.update_or_create(source=source, step=step, defaults=point)


def _note_weighing(board: Scoreboard, suggester: Suggester) -> None:
    """Describe the cuts with the findings weighed in, and the sentences that each was chosen on."""
    collection = suggester.collection
    imported = keys_of(
        trainable_items(collection).filter(decided_by=How.IMPORTED).values_list("pk", flat=True)
    )

    def curve(mixer: FindingsMixer) -> dict[str, Any]:
        held_out = mixer.held_out
        return {
            "alpha": 1 - mixer.cut,
            "flagged_by": mixer.flagged_by,
            "sentences": len(held_out.keys) if held_out else 0,
            "imported": len(set(imported).intersection(held_out.keys.tolist())) if held_out else 0,
            "tradeoff": tradeoff(held_out, suggester.quick.labels, collection.task) if held_out else [],
        }

    mixers = suggester.findings_mixers
    board.weighing = curve(mixers[False])
    board.alpha = board.weighing.pop("alpha")
    board.tradeoff = board.weighing.pop("tradeoff")
    board.tradeoff_sentences = board.weighing.pop("sentences")
    board.weighing["with_product"] = curve(mixers[True]) if collection.products.exists() else None


def _withhold_suggestions(suggester: Suggester) -> None:
    """Store unseen suggestions for the next audit items, to compare blind and assisted answers with."""
    upcoming = for_models(suggester.collection, open_items(suggester.collection, audit=True))
    scored = suggester.score(list(upcoming.select_related("deep_score").order_by("draw")[:AUDITS_AHEAD]))
    suggestions = suggester.suggestions(scored, as_of=0)
    upsert([WithheldSuggestion(item_id=entry.item_id, labels=entry.labels) for entry in suggestions])
