"""What a machine can train with, and how long that takes it."""
