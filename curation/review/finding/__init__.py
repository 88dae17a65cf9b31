"""Searching and filtering items, and labelling many at once."""
