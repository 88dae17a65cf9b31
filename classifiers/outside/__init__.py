"""Suggestions from models that are not ours: asking an LLM, checking quotes, and weighing any source."""

PATIENCE = 25  # In screening: the records excluded in a row, after which no source chooses any.
