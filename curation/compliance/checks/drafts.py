"""Checking a text that is not stored, for `check/` and `litcurate check-text`. It needs no Django."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from classifiers.blend import FEWEST_SHARED
from classifiers.data import Document, Passages, Prediction
from classifiers.kinds import prepare
from classifiers.model import Model, Progress, portion, silent
from classifiers.promotion.blend import FindingsMixer, details_of
from classifiers.promotion.checker import Checker
from classifiers.promotion.document.checklist import checklist
from classifiers.promotion.findings import Sentence
from classifiers.promotion.reference.labelling import Labelling
from classifiers.promotion.rules import Rule
from classifiers.tasks.compliance import COMPLIANT, NON_COMPLIANT
from curation.compliance.blocks import RangeReply, block_fields
from curation.compliance.checks.replies import (
    DISCLAIMER,
    CheckedSentenceReply,
    CheckReply,
    as_flagged,
    conveyance_fields,
    found_fields,
)
from curation.compliance.structure.outline import Outline
from curation.exchange.formats.documents.content import Content

_READ_UNDER = ("heading", "lead-in", "row", "column")


def check_draft(
    content: Content,
    checker: Checker,
    labelling: Labelling | None = None,
    *,
    rules: Sequence[Rule] | None = None,
    cleared: Sequence[str] = (),
    model: Model | None = None,
    mixer: FindingsMixer | None = None,
    prepared: Callable[[Model, Sequence[Document], Progress], list[Document]] = prepare,
    progress: Progress = silent,
) -> CheckReply:
    """Check a text. Without a `mixer`, the findings decide if there is a labelling, and else the model."""
    outline = _outline_of(content)
    sentences = sentences_of(outline)
    checked = checker.check(sentences, labelling, rules, cleared, portion(progress, 0, 0.9))
    conveyed = conveyance_fields(checklist(sentences, labelling, checker.embed, checked), checker.notices)
    mixer = mixer or FindingsMixer.without_verdicts(model, with_product=labelling is not None)
    learnt = np.full(len(sentences), 0.5, np.float32)
    evidence: list[list[RangeReply]] = [[] for _ in sentences]
    if model and mixer.flagged_by != "findings":
        documents = [Document(str(place), text=sentence.text) for place, sentence in enumerate(sentences)]
        predictions = model.predict(prepared(model, documents, portion(progress, 0.9, 0.95)))
        label = model.labels[model.positive]
        learnt[:] = [prediction.scores[label] for prediction in predictions]
        starts = (start for start, _ in content.sentences)
        evidence = [_phrases(each, label, start) for each, start in zip(predictions, starts, strict=True)]
    log_odds = np.array([each.log_odds for each in checked], np.float32)
    risks = mixer.mix(learnt, log_odds, np.array([each.certain for each in checked], bool))
    flags = mixer.flags(risks).tolist()
    rows: list[CheckedSentenceReply] = [
        {
            "start": start,
            "end": end,
            "text": content.text[start:end],
            "score": round(1 - risk, 4),
            "flagged": flagged,
            "labels": [NON_COMPLIANT if flagged else COMPLIANT],
            "scores": {COMPLIANT: round(1 - risk, 4), NON_COMPLIANT: round(risk, 4)},
            "evidence": phrases,
            **as_flagged(found_fields(found), flagged),
        }
        for (start, end), found, risk, flagged, phrases in zip(
            content.sentences, checked, risks.tolist(), flags, evidence, strict=True
        )
    ]
    return {
        "text": content.text,
        "blocks": block_fields(outline.blocks, content.text),
        "sentences": rows,
        "flagged": sum(flags),
        "flagged_by": mixer.flagged_by,
        "product": None,
        **conveyed,
        "calibrated": mixer.held_out is not None and len(mixer.held_out.keys) >= FEWEST_SHARED,
        "alpha": round(1 - mixer.cut, 4),
        "quick_version": 0,
        "deep_version": None,
        "trained_on": details_of(model)["examples"] if model else 0,
        "notice": DISCLAIMER,
    }


def draft_sentences(content: Content) -> list[Sentence]:
    return sentences_of(_outline_of(content))


def sentences_of(outline: Outline) -> list[Sentence]:
    """Return a document's sentences, each with what it stands under."""
    return [
        Sentence(
            each.text,
            " | ".join(part.text for part in outline.contexts[each.pk].parts if part.role in _READ_UNDER),
        )
        for each in outline.sentences
    ]


def _outline_of(content: Content) -> Outline:
    """Read a draft as a stored document would be read."""
    article: Any = SimpleNamespace(abstract=content.text, upload=content)
    sentences: list[Any] = [
        SimpleNamespace(pk=place, field="abstract", start=start, end=end, text=content.text[start:end])
        for place, (start, end) in enumerate(content.sentences)
    ]
    return Outline(article, sentences)


def _phrases(prediction: Prediction, label: str, offset: int) -> list[RangeReply]:
    """Return where a sentence's telling phrases stand in the whole text."""
    phrases = prediction.evidence.get(label, Passages()).phrases
    return [{"start": offset + span.start, "end": offset + span.end} for span in phrases]
