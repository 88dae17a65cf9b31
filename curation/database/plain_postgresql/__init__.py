"""A Django database backend: PostgreSQL without its compiler."""
