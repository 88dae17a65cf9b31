"""The quick model: words, frozen embeddings and the labels' descriptions, fitted in seconds."""

from classifiers.quick.model import QuickModel

__all__ = ["QuickModel"]
