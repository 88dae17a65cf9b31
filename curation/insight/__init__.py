"""What a collection's decisions add up to: the dashboard, and agreement between curators."""
