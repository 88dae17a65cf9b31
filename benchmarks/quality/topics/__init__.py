"""How right the topic models are."""
