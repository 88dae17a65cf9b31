"""Suggestions from models that are not ours: asking an LLM, checking quotes, and weighing any source."""
