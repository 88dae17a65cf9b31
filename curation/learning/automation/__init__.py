"""Automatic labels, under a promise that audits have certified."""
