"""A model's labels: their groups, their names, and the limits that thousands of them need."""
