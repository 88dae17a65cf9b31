"""Made-up promotional sentences, whose verdicts follow from their wording."""

from itertools import product

GOODS = ["tea", "balm", "tonic", "spray", "oil", "powder"]
CLAIMS = ["cures cancer", "reverses diabetes", "kills the flu virus", "heals arthritis", "prevents dementia"]
PLAIN = [
    "should be stored in a cool place",
    "comes in a glass jar",
    "is taken twice daily with food",
    "must be kept away from children",
    "contains no gluten",
    "is made with organic mint",
]
LEAFLET = """Meadow syrup

This syrup cures cancer. Take 2.5 mg b.i.d. with food. It comes in a glass jar.

- Reverses diabetes in a week
- Keep away from children
"""


def sentences():
    return [
        {"text": f"Our {good} {words}.", "label": label, "group": good + words}
        for label, phrases in (("non-compliant", CLAIMS), ("compliant", PLAIN))
        for good, words in product(GOODS, phrases)
    ]
