"""Searching and filtering items."""
