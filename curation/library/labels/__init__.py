"""A collection's labels: adding them, their tree, and looking them up."""
