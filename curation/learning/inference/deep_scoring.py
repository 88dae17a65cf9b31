"""The job that runs the live deep model over the items that await review, and over the audit items."""

from functools import cache

from django.db.models import Exists, OuterRef, Q

from classifiers.kinds import load_model
from classifiers.model import Progress
from curation.jobs.running import Run
from curation.learning.chunked_jobs import process_in_chunks
from curation.learning.datasets import documents_of, for_models, trainable_items
from curation.learning.inference.blending import MOST_COMPARED
from curation.learning.inference.loading import prepared
from curation.learning.job_state import Cursor
from curation.library.models import Item
from curation.review.likeliest import deep_scores_to_store, labels_to_explain
from curation.review.models import DeepScore
from curation.review.queue.head import head_of_queue

EVIDENCE_FROM_SCORE = 0.05  # Below this, attention points at nothing in particular.


def run_deep_scoring(run: Run) -> Cursor:
    collection = run.job.collection
    version = collection.versions.numbered(collection.deep_version)
    if version is None:  # It was rolled back meanwhile.
        return {}
    loaded = cache(lambda: load_model(version.folder))  # Often there turns out to be nothing to score.

    def score(items: list[Item], progress: Progress) -> list[DeepScore]:
        model = loaded()
        label_ids = dict(zip(model.labels, version.label_ids, strict=True))
        predictions = model.predict(prepared(model, documents_of(items), progress), progress)
        return [
            DeepScore(
                item=item,
                revision=item.revision,
                version=version.number,
                scores=deep_scores_to_store(
                    {label_ids[name]: score for name, score in prediction.scores.items()},
                    [label_ids[name] for name in prediction.labels],
                ),
                evidence={
                    label_ids[name]: prediction.evidence[name]
                    for name in labels_to_explain(prediction.scores, prediction.labels)
                    if name in prediction.evidence and prediction.scores[name] >= EVIDENCE_FROM_SCORE
                },
            )
            for item, prediction in zip(items, predictions, strict=True)
        ]

    current = DeepScore.objects.filter(
        item=OuterRef("pk"), revision=OuterRef("revision"), version=version.number
    )
    wanted = Q(state=Item.State.OPEN) | Q(audit=True)
    if version.adopted:  # Decided items show how far it can be trusted here.
        decided = trainable_items(collection).order_by("pk").values_list("pk", flat=True)
        wanted |= Q(pk__in=list(decided[:MOST_COMPARED]))
    pending = collection.items.filter(wanted).exclude(Exists(current))
    return process_in_chunks(run, for_models(collection, pending), score, urgent=head_of_queue)
