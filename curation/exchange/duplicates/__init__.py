"""Articles that are likely to be one: found, offered, and merged on request."""
