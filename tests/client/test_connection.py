"""Retries and errors, against a server that gives scripted replies."""

import json
import pickle
import threading
import time
import traceback
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from litcurate_client import ApiError, Client, NoReply

TOKEN = "0123456789abcdef" * 2


@pytest.fixture
def pauses(monkeypatch):
    """The pauses that this thread would have made. A thread that another test has left may sleep too."""
    pauses, sleep, ours = [], time.sleep, threading.get_ident()
    monkeypatch.setattr(
        time, "sleep", lambda seconds: (pauses.append if threading.get_ident() == ours else sleep)(seconds)
    )
    return pauses


@pytest.fixture
def received():
    """The address and the body of each request."""
    return []


@pytest.fixture
def script():
    """The replies to come, each as its status, headers and body."""
    return []


@pytest.fixture
def api(script, pauses, received):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append((self.path, self.rfile.read(int(self.headers.get("Content-Length", 0)))))
            status, headers, body = script.pop(0)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with Client(f"http://127.0.0.1:{server.server_port}", f"{TOKEN}\n", retries=3) as client:
            yield client
        server.shutdown()


def test_it_waits_as_long_as_it_is_told_to(api, script, pauses):
    in_an_hour = formatdate(time.time() + 3600, usegmt=True)
    script += [(429, {"Retry-After": wait}, b"") for wait in ("42", in_an_hour, "soon")] + [(204, {}, b"")]
    assert api.collection("covid").next() is None
    assert pauses[0] == 42 and 3000 < pauses[1] <= 3600 and 4 <= pauses[2] <= 5


def test_an_outage_repeats_only_reads_and_writes_with_a_key(api, script):
    outage = (502, {}, b"<h1>Bad Gateway</h1>")
    script += [outage, (201, {}, b'{"id": 1}'), *[outage] * 6]
    assert api.collection("covid").skip(7) == {"id": 1}
    with pytest.raises(ApiError, match="Bad Gateway"):
        api.create_collection("covid", "COVID")
    assert len(script) == 5
    with pytest.raises(ApiError):
        api.call("GET", "collections/")
    assert len(script) == 1


def test_taking_an_item_and_sending_scores_are_repeated_without_a_key(api, script):
    lost = (200, {"Content-Length": 100}, b"half of it")
    stored = b'{"stored": 1, "late": 0, "dropped_quotes": 0}'
    script += [lost, (200, {}, b'{"id": 7}'), lost, (503, {}, b""), (200, {}, stored)]
    assert api.collection("covid").next() == {"id": 7}
    assert api.collection("covid").send_suggestions("Ours", [{"item": 7, "scores": {"A": 1}}])["stored"] == 1


def test_no_filter_is_dropped_in_silence(api, script, received):
    script.append((200, {}, b"{}"))
    api.call("GET", "collections/covid/items/?state=open", limit=5)
    assert received[0][0].endswith("/items/?state=open&limit=5")
    with pytest.raises(TypeError, match="label"):  # The server would read only the last.
        next(api.collection("covid").items(label=["Treatment", "Diagnosis"]))


def test_a_dataframes_named_index_is_imported_too(api, script, received):
    frame = pd.DataFrame({"pmid": ["7"], "title": ["Masks"]})
    for each in (frame, frame.set_index("pmid"), frame.set_index("pmid", drop=False)):
        script.append((202, {}, b"{}"))
        api.collection("covid").import_records(each, wait=False)
        assert json.loads(received[-1][1])["records"] == [{"pmid": "7", "title": "Masks"}]


def test_an_export_that_breaks_off_leaves_the_earlier_file(api, script, tmp_path):
    (path := tmp_path / "covid.csv").write_text("earlier")
    script += [(200, {"Content-Length": 100}, b"half of it")] * 4
    with pytest.raises(NoReply):
        api.collection("covid").export(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_the_token_shows_nowhere(api, script, pauses, caplog):
    script += [
        (401, {}, b'{"detail": "This token is unknown.", "problems": {}}'),
        (301, {"Location": "https://127.0.0.1:1/"}, b""),
        (200, {}, b"<h1>Sign in to the network</h1>"),
    ]
    nowhere = "http://127.0.0.1:1"
    failures = [
        ("token is unknown", lambda: api.call("GET", "collections/")),
        ("redirects to https", lambda: api.call("GET", "collections/")),
        ("not answer in JSON", lambda: api.call("GET", "collections/")),
        ("not a whole address", lambda: api.call("GET", nowhere)),
        ("could not be reached", lambda: Client(nowhere, TOKEN).collection("covid").next()),
        ("Give a token", lambda: Client(nowhere, f"{TOKEN}\n{TOKEN}")),
        ("server's address", lambda: Client(TOKEN, nowhere)),
    ]
    shown = [repr(api), repr(api.collection("covid"))]
    for words, fail in failures:
        with pytest.raises(Exception, match=words) as raised:
            fail()
        shown += [*traceback.format_exception(raised.value), repr(pickle.loads(pickle.dumps(raised.value)))]
    assert len(pauses) == 5
    assert TOKEN not in "".join(shown) + caplog.text
