import sqlite3
from contextlib import closing

from kombu import Connection
from kombu.transport import TRANSPORT_ALIASES
from sqlalchemy import Engine, event


def test_a_worker_survives_losing_the_race_to_make_its_queue(tmp_path, monkeypatch):
    path, lost = tmp_path / "broker.sqlite3", []

    def let_a_rival_go_first(connection, cursor, statement, parameters, *_):
        if statement.startswith("INSERT INTO kombu_queue"):
            with closing(sqlite3.connect(path, autocommit=True)) as rival:
                rival.execute(statement, parameters)
            lost.append(statement)

    monkeypatch.setitem(TRANSPORT_ALIASES, "sqla", "curation.jobs.embedded_broker:Transport")
    monkeypatch.setattr("kombu.transport._transport_cache", {})
    event.listen(Engine, "before_cursor_execute", let_a_rival_go_first)
    try:
        with Connection(f"sqla+sqlite:///{path}") as broker, broker.SimpleQueue("default") as queue:
            queue.put("a job")
            assert queue.get_nowait().payload == "a job" and lost
    finally:
        event.remove(Engine, "before_cursor_execute", let_a_rival_go_first)
