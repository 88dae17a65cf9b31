"""A product's approved labelling, and finding what it says about a sentence."""
