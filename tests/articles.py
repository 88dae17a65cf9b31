"""Made-up articles whose topics a model can learn from a few dozen."""

import csv
import io
import random

WORDS = {
    "Treatment": "antiviral drug therapy dose placebo trial remdesivir efficacy",
    "Diagnosis": "assay sensitivity specificity imaging swab serology radiograph detection",
    "Prevention": "masks lockdown distancing hygiene quarantine policy guidelines telehealth",
}
FILLER = "patients study results hospital cohort analysis outcomes data week group"


def articles(count, first=1):
    records = []
    for number in range(first, first + count):
        dice = random.Random(number)
        label = list(WORDS)[number % len(WORDS)]
        first_sentence, second, title = (
            " ".join(dice.sample(WORDS[label].split(), 3) + dice.sample(FILLER.split(), 3)).capitalize()
            for _ in range(3)
        )
        abstract = f"{first_sentence}. {second}."
        records.append(
            {"pmid": str(number), "title": f"{title} {number}", "abstract": abstract, "label": label}
        )
    return records


def unlabelled(count, first=1):
    return [record | {"label": ""} for record in articles(count, first)]


def true_label(item):
    return articles(1, int(item["pmid"]))[0]["label"]


def as_csv(records):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode()


def as_pubmed_xml(records):
    entries = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{record['pmid']}</PMID><Article>"
        f"<ArticleTitle>{record['title']}</ArticleTitle>"
        f"<Abstract><AbstractText>{record['abstract']}</AbstractText></Abstract>"
        "</Article></MedlineCitation></PubmedArticle>"
        for record in records
    )
    return f"<PubmedArticleSet>{entries}</PubmedArticleSet>".encode()
