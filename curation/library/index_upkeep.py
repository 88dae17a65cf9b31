"""When PostgreSQL merges new entries into the search index. They can be found before that, too.

Left to itself, it does so every thousand articles, within whichever insert comes last. That takes some tenths
of a second in a large index, for which curators would wait on the collection's lock.
"""

from django.db import connection

MERGE_EVERY = 5000  # Articles. Their entries take about 20 MB, which every search reads until then.


def put_off_merging() -> None:
    """For the rest of this transaction."""
    _on_postgresql("SET LOCAL gin_pending_list_limit = '64MB'")


def merge_new_entries() -> None:
    """Holds up no other writer. Only the index's owner may ask for it; otherwise it falls to autovacuum."""
    _on_postgresql(
        "SELECT gin_clean_pending_list(oid) FROM pg_class "
        "WHERE oid = 'library_search_words'::regclass AND pg_has_role(relowner, 'USAGE')"
    )


def _on_postgresql(statement: str) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(statement)
