"""Streams rows as files. No Django."""
