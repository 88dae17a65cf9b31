"""A product's approved labelling (its prescribing information), by section."""

from dataclasses import dataclass

SECTION_KINDS = {
    "boxed-warning": "Boxed Warning",
    "indication": "Indications and Usage",
    "dosage": "Dosage and Administration",
    "dosage-forms": "Dosage Forms and Strengths",
    "contraindications": "Contraindications",
    "warnings": "Warnings and Precautions",
    "adverse-reactions": "Adverse Reactions",
    "interactions": "Drug Interactions",
    "populations": "Use in Specific Populations",
    "abuse": "Drug Abuse and Dependence",
    "overdosage": "Overdosage",
    "description": "Description",
    "pharmacology": "Clinical Pharmacology",
    "studies": "Clinical Studies",
    "patient-information": "Patient Information",
    "other": "Other",
}


@dataclass(frozen=True, slots=True)
class Section:
    kind: str  # One of SECTION_KINDS. Several sections may share one.
    title: str
    text: str  # A line for each paragraph, bullet or row of a table.


@dataclass(frozen=True, slots=True)
class Labelling:
    name: str  # The product's names, as in "Brand (generic)".
    sections: tuple[Section, ...]


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence or so of the labelling, with the kind and title of its section."""

    kind: str
    title: str
    text: str
