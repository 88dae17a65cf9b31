"""What the quick model learns from words."""
