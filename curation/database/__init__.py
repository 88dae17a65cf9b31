"""What the two databases need below the models: speed for hot queries, fair turns, and telling an outage."""
