"""Labelling many items at once: all that a search finds, or a page of the grid."""
