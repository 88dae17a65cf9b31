"""Changing labels that are in use, and everything that names them."""
