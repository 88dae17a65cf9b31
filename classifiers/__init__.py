"""Models, metrics and selection strategies. Nothing here knows about Django."""
