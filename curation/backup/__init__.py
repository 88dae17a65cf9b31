"""Backups, which restore on either database and in every later release."""
