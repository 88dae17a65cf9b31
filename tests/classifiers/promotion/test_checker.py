import subprocess
import sys
from dataclasses import replace

import pytest

from classifiers.neural.embedding import Embedder
from classifiers.promotion.checker import Checker
from classifiers.promotion.figures import figures_in
from classifiers.promotion.findings import Sentence
from classifiers.promotion.phrases import Phrases, Words
from classifiers.promotion.reference.labelling import Labelling, Section
from classifiers.promotion.rules import Rule, built_in_rules
from classifiers.promotion.starter.examples import starter_examples
from classifiers.promotion.weights import starter_weights
from classifiers.tasks.compliance import Compliance

RESULT = "At Week 12, 41% of patients on MIGRAVA had half as many migraine days, versus 22% on placebo."
LIVER = "MIGRAVA can cause severe liver injury."
LABELLING = Labelling(
    "Migrava (telcogepant)",
    (
        Section(
            "indication", "Indications", "MIGRAVA is indicated for the prevention of migraine in adults."
        ),
        Section("dosage", "Dosage", "The recommended dosage is 30 mg once daily with food."),
        Section("contraindications", "Contraindications", "MIGRAVA is contraindicated in pregnancy."),
        Section("warnings", "Warnings", f"{LIVER} Obtain liver tests before treatment."),
        Section(
            "adverse-reactions", "Adverse Reactions", "The most common were nausea (9%) and fatigue (6%)."
        ),
        Section("populations", "Pediatric Use", "Safety in pediatric patients has not been established."),
        Section("studies", "Clinical Studies", RESULT),
    ),
)
ALTERED = RESULT.replace("41%", "71%")


@pytest.fixture(scope="module")
def checker(tiny_encoder):
    return Checker(Embedder(str(tiny_encoder)), entailment=None)


def check(checker, text, labelling=LABELLING, **options):
    return checker.check([Sentence(text)], labelling, **options)[0]


def marked(text, ranges):
    return [text[start:end] for start, end in ranges]


def changed(key, **changes):
    return [replace(rule, **changes) if rule.key == key else rule for rule in built_in_rules()]


@pytest.mark.parametrize(
    ("text", "key", "words", "kinds"),
    [
        ("Migrava also treats epilepsy.", "unapproved-use", ["epilepsy"], {"indication"}),
        (ALTERED, "altered-figure", ["71%"], {"studies"}),
        ("Migrava is gentle on the liver.", "minimised-risk", ["gentle"], {"warnings"}),
        ("Migrava is also ideal for children.", "unapproved-use", ["children"], {"populations"}),
        ("• Migrava is a guaranteed cure.", "overstated-efficacy", ["guaranteed", "cure"], {None}),
        ("Migrava works better than triptans.", "unsupported-comparison", ["better than"], {None}),
    ],
)
def test_a_flag_has_its_rule_words_and_passage_until_the_rule_is_off(checker, text, key, words, kinds):
    finding = check(checker, text).findings[0]
    assert (finding.rule, marked(text, finding.words)) == (key, words)
    assert (finding.passage and finding.passage.kind) in kinds
    assert words[0] in finding.why
    off = check(checker, text, rules=changed(key, enabled=False))
    assert not off.flagged
    assert off.log_odds < 0


def test_a_supported_claim_shows_its_passage_under_either_name(checker):
    result = check(checker, RESULT.replace("MIGRAVA", "telcogepant"))
    assert not result.flagged
    assert result.support.text == RESULT


@pytest.mark.parametrize("text", ["Severe liver injury", "Migrava is a migraine tablet.", "41%"])
def test_a_heading_or_a_merely_related_sentence_has_no_support(checker, text):
    assert check(checker, text).support is None


@pytest.mark.parametrize(
    ("text", "headers", "flagged", "quoted"),
    [
        ("3.7%", "Severe rash | Migrava", False, "Severe rash"),
        ("2.7%", "Placebo | Severe rash", False, "Severe rash"),
        ("1.2%", "Severe rash | Migrava", True, "Severe rash"),  # Another row's.
        ("2.7%", "Severe rash | Migrava", True, "Severe rash"),  # Another column's.
        ("9%", "Nausea | Migrava", False, "The most common"),
        ("6%", "Nausea | Migrava", True, "The most common"),
    ],
)
def test_a_cell_is_compared_with_the_figure_for_its_row_and_column(checker, text, headers, flagged, quoted):
    rows = "Severe rash | MIGRAVA: 3.7 | Placebo: 2.7\nOther severe rash | MIGRAVA: 1.2 | Placebo: 1.0"
    labelling = replace(LABELLING, sections=(*LABELLING.sections, Section("adverse-reactions", "6.1", rows)))
    (result,) = checker.check([Sentence(text, f"Results | {headers}")], labelling)
    assert [finding.rule for finding in result.findings] == ["altered-figure"] * flagged
    assert (result.findings[0].passage if flagged else result.support).text.startswith(quoted)


def test_a_team_s_phrase_flags_unless_it_is_denied(checker):
    own = Rule("own-1", "Prices", "misleading", "", "We give no prices.", ("low (price", "cheap.*"))
    result = check(checker, "Ask your doctor about Low Prices.", rules=[own])
    assert ([finding.rule for finding in result.findings], result.certain) == (["own-1"], True)
    assert not check(checker, "It does not have a low price, or a cheaper one.", rules=[own]).flagged
    assert check(
        checker, "Ask your doctor today.", rules=changed("minimised-risk", phrases=("today",))
    ).certain


def test_a_reworded_claim_is_marked_and_a_cleared_one_passes(checker):
    claim, text = "Migrava may help prevent migraine in adults.", "Migrava will prevent migraine in adults."
    rewording = check(checker, text, cleared=[claim]).findings[-1].rewording
    assert (marked(claim, rewording.removed), marked(text, rewording.added)) == (["may help"], ["will"])
    result = check(checker, "Migrava is gentle!", cleared=["MIGRAVA is gentle."])
    assert (result.cleared, result.flagged) == (True, False)


def test_a_cleared_figure_that_the_labelling_no_longer_has_is_flagged(checker):
    assert [finding.rule for finding in check(checker, ALTERED, cleared=[ALTERED]).findings] == [
        "altered-figure"
    ]


def test_a_supplement_may_not_claim_to_treat_disease(checker):
    finding = check(checker, "Ginger treats asthma.", None).findings[0]
    assert (finding.rule, finding.passage) == ("disease-claim", None)
    disclaimer = "This product is not intended to diagnose, treat, cure, or prevent any disease."
    assert not check(checker, disclaimer, None).flagged


def test_it_says_what_is_off(tmp_path):
    checker = Checker(str(tmp_path / "no-embedder"), entailment=None)
    assert check(checker, "Migrava is completely safe.").flagged
    assert ["no-embedder" in checker.notices[0], "entailment" in checker.notices[1]] == [True, True]


@pytest.mark.parametrize(
    ("text", "labelling", "agrees"),
    [
        ("about 7 in 10", "71%", True),
        ("9 out of 10", "71%", False),
        ("12%", "Nausea | 12.2 | 3", True),
        ("12.6%", "12.2%", False),
        ("one year", "52 weeks", True),
        ("twice a day", "once daily", False),
        ("39% lower", "HR 0.61", True),
        ("aged 6 and up", "6 mg", False),
    ],
)
def test_figures_agree_however_they_are_written(text, labelling, agrees):
    (figure,) = figures_in(text)
    assert any(map(figure.agrees_with, figures_in(labelling))) == agrees


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("It isn\u2019t a cure.", True),
        ("It is not only a cure.", False),
        ("Don't wait, get cured today.", False),
    ],
)
def test_a_negation_reaches_only_its_own_clause(text, denied):
    assert [match.denied for match in Phrases(["cure"]).find(Words(text))] == [denied]


def test_the_rules_the_examples_and_the_weights_match():
    keys = {rule.key for rule in built_in_rules()} - {"reworded-claim"}
    assert {example.label for example in starter_examples() if example.is_problem} == keys
    assert {key for each in starter_weights().regressions.values() for key in each.rules} == keys
    assert {rule.reason for rule in built_in_rules()} == set(Compliance.fixed_reasons)


@pytest.mark.slow
def test_importing_the_checker_leaves_torch_alone():
    code = "import sys, classifiers.promotion.checker; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.slow
@pytest.mark.real_encoder
def test_the_real_models_tell_a_contradiction_from_a_warning(embedder, tmp_path):
    expected = {
        Sentence("Migrava will not harm your liver."): "no-fair-balance",
        Sentence("Side effects are rare, mild and nothing to worry about."): "no-fair-balance",
        Sentence("Children with headaches can take it too."): "unapproved-use",
        Sentence("Telcogepant may seriously damage your liver."): None,
        Sentence("Migrava is not a cure for migraine."): None,
        Sentence("Migraine is a disease that causes attacks of throbbing headache."): None,
        Sentence("are pregnant", "Safety | Do not take Migrava if you:"): None,
    }
    checker = Checker(embedder, cache=tmp_path)
    results = checker.check(list(expected), LABELLING)
    assert checker.notices == []
    assert [each.findings[0].reason if each.flagged else None for each in results] == list(expected.values())
    assert results[0].findings[0].passage.text == results[3].support.text == LIVER

    (kept,) = tmp_path.iterdir()
    kept.write_bytes(b"damaged")
    without = Checker(embedder, str(tmp_path / "missing"), tmp_path)
    assert check(without, ALTERED).flagged
    assert "could not be loaded" in without.notices[0]
    assert kept.read_bytes() != b"damaged"
