from dataclasses import replace

import numpy as np
import pytest

from classifiers.model import ModelError
from classifiers.promotion.document.checklist import KINDS, checklist
from classifiers.promotion.findings import Checked, Finding, Sentence
from classifiers.promotion.reference.labelling import Labelling, Section

LABELLING = Labelling(
    "Zorvexa (zorvastat)",
    (
        Section("boxed-warning", "WARNING: HEPATOTOXICITY", "Zorvexa can cause fatal hepatic failure."),
        Section(
            "indication", "1 INDICATIONS", "Zorvexa is indicated for gout.\nIt is not indicated for lupus."
        ),
        Section("contraindications", "4 CONTRAINDICATIONS", "Hypersensitivity to zorvastat."),
        Section("warnings", "5.1 Hepatotoxicity", "Monitor for hepatic failure."),
        Section("warnings", "5.2 Hypotension", "Hypotension and renal impairment have occurred."),
        Section("warnings", "5.3 Ototoxicity", "Ototoxicity may occur."),
        Section("adverse-reactions", "6 ADVERSE REACTIONS", "The most common are somnolence and pruritus."),
    ),
)


def no_encoder(texts):
    raise ModelError("There is no encoder.")


def conveyed(*sentences, embed=no_encoder, checked=()):
    return [line.kind for line in checklist(sentences, LABELLING, embed, checked).lines if line.conveyed]


@pytest.mark.parametrize(
    ("text", "context", "kind"),
    [
        ("Zorvexa treats gout.", "", "indication"),
        ("It can seriously damage your liver.", "", "boxed-warning"),
        ("Don’t take it if you are allergic to it.", "", "contraindications"),
        ("are allergic to it", "Safety information | Do not take Zorvexa if you:", "contraindications"),
        ("Zorvexa may cause low blood pressure.", "", "warnings"),
        ("Serious side effects include kidney problems.", "", "warnings"),
        ("The most common side effects are sleepiness and itching.", "", "adverse-reactions"),
        ("Reduced kidney function", "It can cause serious side effects, including:", "warnings"),
        ("Stand up slowly to lower the risk of fainting.", "Safety information", "warnings"),
        ("Itching", "Common side effects", "adverse-reactions"),
    ],
)
def test_a_patients_words_convey_one_line(text, context, kind):
    assert conveyed(Sentence(text, context)) == [kind]


@pytest.mark.parametrize(
    "text",
    [
        "Zorvexa treats lupus.",
        "Zorvexa won’t harm your liver.",
        "The risk of liver damage is tiny.",
        "Side effects such as itching are nothing to worry about.",
        "It can ~~damage your liver~~ help.",
        "Gout can lead to kidney problems.",
        "See the full Prescribing Information, including the Boxed Warning.",
    ],
)
def test_denials_background_and_pointers_convey_nothing(text):
    assert conveyed(Sentence(text)) == []


def test_a_sentence_that_was_flagged_for_playing_down_conveys_nothing():
    sentence = Sentence("Liver trouble may be the least of your cares.")
    flagged = Checked(2.0, (Finding("no-fair-balance", "minimised-risk", None, "It plays down a risk."),))
    assert (conveyed(sentence), conveyed(sentence, checked=[flagged])) == (["boxed-warning"], [])


@pytest.mark.parametrize(
    ("rule", "kinds"), [("unapproved-use", []), ("altered-figure", []), ("reworded-claim", ["indication"])]
)
def test_a_misstated_use_does_not_convey_the_indication(rule, kinds):
    flagged = Checked(2.0, (Finding("misleading", rule, None, ""),))
    assert conveyed(Sentence("Zorvexa treats gout and acne."), checked=[flagged]) == kinds


def test_words_that_the_glossary_lacks_are_matched_by_meaning():
    def embed(texts):
        return np.array([[1, 0] if "Ototox" in text or "deafness" in text else [0, 1] for text in texts])

    sentence = Sentence("Zorvexa can cause deafness.")
    assert (conveyed(sentence), conveyed(sentence, embed=embed)) == ([], ["warnings"])


@pytest.mark.parametrize("none", ["None.", "None (4)", "None. (4)", "There are no known contraindications."])
def test_what_the_product_lacks_is_never_missing(none):
    sections = (LABELLING.sections[1], Section("contraindications", "4", none), *LABELLING.sections[3:])
    found = checklist([Sentence("Ask today.")], replace(LABELLING, sections=sections), no_encoder)
    assert tuple(line.kind for line in found.lines) == KINDS
    assert found.missing == ["indication", "warnings", "adverse-reactions"]


def test_risk_is_weighed_against_benefit_even_without_a_labelling():
    texts = ["Zorvexa reduces the risk of flares.", "It can cause seizures.", "No side effects!", "Call now."]
    found = checklist([Sentence(text) for text in texts], None, no_encoder)
    assert (found.lines, found.missing) == ((), [])
    assert (found.risk_sentences, found.benefit_sentences) == ((1,), (0, 2))
    assert (found.risk_share, found.words) == (4 / 13, 15)
