"""Importing a vocabulary as a collection's labels, and its newer releases."""
