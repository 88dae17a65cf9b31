"""The full-text index. SQLite drops triggers when a migration rebuilds library_article: make them again."""

from typing import Any

from django.db import migrations

ADD = "INSERT INTO library_search(rowid, title, abstract) VALUES (new.id, new.title, new.abstract);"
REMOVE = (
    "INSERT INTO library_search(library_search, rowid, title, abstract) "
    "VALUES ('delete', old.id, old.title, old.abstract);"
)
STATEMENTS = {
    "sqlite": [
        "CREATE VIRTUAL TABLE library_search USING fts5(title, abstract, content='library_article', content_rowid='id', tokenize='porter unicode61 remove_diacritics 0')",
        f"CREATE TRIGGER library_search_insert AFTER INSERT ON library_article BEGIN {ADD} END",
        f"CREATE TRIGGER library_search_delete AFTER DELETE ON library_article BEGIN {REMOVE} END",
        f"CREATE TRIGGER library_search_update AFTER UPDATE OF title, abstract ON library_article BEGIN {REMOVE} {ADD} END",
    ],
    # Porter stems, no stop words and words split at all punctuation, as in SQLite.
    "postgresql": [
        "CREATE TEXT SEARCH DICTIONARY litcurate (TEMPLATE = snowball, LANGUAGE = porter)",
        "CREATE TEXT SEARCH CONFIGURATION litcurate (COPY = english)",
        "ALTER TEXT SEARCH CONFIGURATION litcurate ALTER MAPPING REPLACE english_stem WITH litcurate",
        "ALTER TABLE library_article ADD search tsvector GENERATED ALWAYS AS (to_tsvector('litcurate', regexp_replace(title || ' ' || abstract, '[[:punct:]]', ' ', 'g'))) STORED",
        "CREATE INDEX library_search ON library_article USING gin (search)",
    ],
}


def create_index(apps: Any, schema_editor: Any) -> None:
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("library", "0001_initial")]
    operations = [migrations.RunPython(create_index)]
