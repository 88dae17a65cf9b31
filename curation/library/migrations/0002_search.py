"""The full-text index: for each item, an article's title and abstract or a sentence's text.

Both databases index the same words: split at all punctuation, in lower case, without accents, unstemmed and with
no stop words. Triggers keep it current. On SQLite, a migration that rebuilds library_article or library_item must
drop these triggers first and make them again.
"""

from typing import Any

from django.db import migrations

WHOLE = "item.field = ''"


def texts(article: str) -> tuple[str, str]:
    return (
        f"CASE WHEN {WHOLE} THEN {article}.title ELSE '' END",
        f"CASE WHEN {WHOLE} THEN {article}.abstract ELSE substr(item.text, 1, 100000) END",
    )


def sqlite_rows(article: str, source: str, *, remove: bool = False) -> str:
    """The rowid begins with the collection's id, so that a search reads one collection's stretch of the index."""
    column, command = ("library_search, ", "'delete', ") if remove else ("", "")
    return (
        f"INSERT INTO library_search({column}rowid, title, body) "
        f"SELECT {command}(item.collection_id << 40) + item.id, {', '.join(texts(article))} FROM {source};"
    )


def one_item(row: str) -> str:
    return (
        f"(SELECT {row}.id id, {row}.collection_id collection_id, {row}.field field, {row}.text text) item, "
        f"library_article article WHERE article.id = {row}.article_id"
    )


def postgresql_rows(article: str, source: str) -> str:
    # The lexeme between the two keeps a phrase from running over the end of the title.
    words = " || '#:1'::tsvector || ".join(f"litcurate_words({text})" for text in texts(article))
    return (
        f"INSERT INTO library_search SELECT item.id, item.collection_id, {words} FROM {source} "
        "ON CONFLICT (collection_id, item_id) DO UPDATE SET words = excluded.words;"
    )


def postgresql_trigger(name: str, when: str, statement: str) -> list[str]:
    return [
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {statement} RETURN NULL; END $$",
        f"CREATE TRIGGER {name} {when} EXECUTE FUNCTION {name}()",
    ]


ITS_ITEMS = "library_item item WHERE item.article_id = old.id"
ITS_WHOLE_ITEM = f"{ITS_ITEMS} AND {WHOLE}"
ON_REWRITE = "AFTER UPDATE OF title, abstract ON library_article FOR EACH ROW WHEN (old.title <> new.title OR old.abstract <> new.abstract)"
STATEMENTS = {
    "sqlite": [
        """CREATE VIRTUAL TABLE library_search USING fts5(title, body, content='', columnsize=0, tokenize="unicode61 remove_diacritics 2 categories 'L* Nd Nl'")""",
        # An import's batch makes one segment of the index, and segments are merged less often.
        "INSERT INTO library_search(library_search, rank) VALUES ('hashsize', 8000000), ('automerge', 12), ('crisismerge', 24)",
        f"CREATE TRIGGER library_search_insert AFTER INSERT ON library_item BEGIN {sqlite_rows('article', one_item('new'))} END",
        f"CREATE TRIGGER library_search_update {ON_REWRITE} BEGIN {sqlite_rows('old', ITS_WHOLE_ITEM, remove=True)} {sqlite_rows('new', ITS_WHOLE_ITEM)} END",
        # Removing an entry takes its text, so whichever of item and article goes first removes it.
        f"CREATE TRIGGER library_search_delete AFTER DELETE ON library_item BEGIN {sqlite_rows('article', one_item('old'), remove=True)} END",
        f"CREATE TRIGGER library_search_delete_article AFTER DELETE ON library_article BEGIN {sqlite_rows('old', ITS_ITEMS, remove=True)} END",
    ],
    "postgresql": [
        # Searches name it, so unless it is declared safe, none may use a second core.
        r"""CREATE FUNCTION litcurate_plain(words text) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$ BEGIN
            IF octet_length(words) = length(words) THEN RETURN words; END IF;
            RETURN replace(replace(regexp_replace(normalize(words, NFD), '[\u0300-\u036f]', '', 'g'), 'µ', 'μ'), 'ς', 'σ');
        END $$""",
        "CREATE FUNCTION litcurate_words(words text) RETURNS tsvector LANGUAGE sql IMMUTABLE RETURN to_tsvector('simple', litcurate_plain(regexp_replace(words, '[[:punct:]]', ' ', 'g')))",
        # Kept in the row and uncompressed, since matching a phrase reads every candidate's words.
        "CREATE TABLE library_search (item_id bigint, collection_id bigint, words tsvector NOT NULL, PRIMARY KEY (collection_id, item_id)) WITH (toast_tuple_target = 8160)",
        "CREATE INDEX library_search_words ON library_search USING gin (words)",
        *postgresql_trigger(
            "library_search_insert",
            "AFTER INSERT ON library_item REFERENCING NEW TABLE AS added FOR EACH STATEMENT",
            # OFFSET 0 keeps this a look-up by id, even if it was planned while the table was empty.
            postgresql_rows(
                "article",
                "added item, LATERAL (SELECT title, abstract FROM library_article WHERE id = item.article_id OFFSET 0) article",
            ),
        ),
        *postgresql_trigger("library_search_update", ON_REWRITE, postgresql_rows("new", ITS_WHOLE_ITEM)),
        *postgresql_trigger(
            "library_search_delete",
            "AFTER DELETE ON library_item FOR EACH ROW",
            "DELETE FROM library_search WHERE collection_id = old.collection_id AND item_id = old.id;",
        ),
    ],
}


def create_index(apps: Any, schema_editor: Any) -> None:
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement, None)


class Migration(migrations.Migration):
    dependencies = [("library", "0001_initial")]
    operations = [migrations.RunPython(create_index)]
