"""The Python client against `litcurate serve`."""

import re
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import numpy as np
import pandas as pd
import pytest

from litcurate_client import (
    ApiError,
    Client,
    JobFailed,
    LitcurateWarning,
    NoReply,
    collection,
    connection,
    types,
)
from tests.articles import articles, as_csv, as_pubmed_xml, unlabelled
from tests.eutils_server import eutils_server
from tests.system.harness import REPOSITORY

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error::litcurate_client.LitcurateWarning")]


@pytest.fixture(scope="module")
def server(copy_migrated, tmp_path_factory, tiny_encoder):
    with (
        eutils_server({"11": ("Masks work", "A trial."), "12": ("Gloves", "A review.")}) as pubmed,
        closing(copy_migrated(tmp_path_factory.mktemp("client"))) as site,
    ):
        site.token = site.run("token", "importer", "--admin").stdout.strip()
        site.environment |= {"LITCURATE_EUTILS_URL": pubmed.url, "LITCURATE_EMBEDDER": tiny_encoder}
        site.serve()
        yield site
        assert "Traceback" not in site.log.read_text()


@pytest.fixture
def api(server):
    with Client(server.url, server.token) as client:
        yield client


@contextmanager
def losing_replies(server):
    """Pass calls on, but break off the first reply to each, once the server has carried it out."""
    seen = set()

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            url = server.url + self.path
            reply = httpx.request(self.command, url, headers=dict(self.headers), content=body, timeout=60)
            self.send_response(reply.status_code)
            self.send_header("Content-Length", str(len(reply.content)))
            self.end_headers()
            is_repeat = (self.command, self.path) in seen
            seen.add((self.command, self.path))
            self.wfile.write(reply.content if is_repeat else reply.content[: len(reply.content) // 2])

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        with Client(f"http://127.0.0.1:{proxy.server_port}", server.token) as client:
            yield client
        proxy.shutdown()


def test_the_manuals_examples_work(server, api, tmp_path):
    (tmp_path / "articles.xml").write_bytes(as_pubmed_xml(articles(5)))
    (tmp_path / "trials.csv").write_text("Headline,PMID\nA trial of zinc,77\n")
    manual = (REPOSITORY / "docs/reference/client.md").read_text()
    examples = "".join(re.findall(r"(?s)```python\n(.*?)```", manual))
    environment = {
        "LITCURATE_URL": server.url,
        "LITCURATE_TOKEN": server.token,
        "PYTHONPATH": str(REPOSITORY / "client"),
    }
    ran = subprocess.run(
        [sys.executable, "-c", examples],
        cwd=tmp_path,
        env=server.environment | environment,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "5 new articles" in ran.stdout and "“ninety” is not a PMID" in ran.stdout
    assert ran.stderr.count("LitcurateWarning") == 1 and "Rejected records: 1." in ran.stderr
    assert (tmp_path / "prevention.ris").read_text().count("TY  - ") == 1
    assert api.call("GET", "collections/covid/sources/")["results"][0]["name"] == "Our BERT"


def test_a_lost_reply_does_nothing_twice(server, api, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "BACKOFF", lambda _: 0)
    monkeypatch.setattr(collection, "PAGE", 2)
    direct = api.create_collection("lossy", "Lossy", scheme="litcovid")
    (tmp_path / "articles.csv").write_bytes(as_csv(unlabelled(5)))
    with losing_replies(server) as client:
        lossy = client.collection("lossy")
        assert lossy.import_file(tmp_path / "articles.csv")["result"]["created"] == 5
        with pytest.raises(NoReply, match="may have been carried out"):  # It has no key.
            client.call("POST", "collections/lossy/labels/", {"name": "New"})
        decided = lossy.decide(lossy.next(), ["Treatment"])
        skipped = lossy.skip(lossy.next())
        assert sorted(item["pmid"] for item in lossy.items()) == list("12345")
        exported = lossy.export(tmp_path / "lossy.biocreative.csv")
    assert api.call("GET", "collections/lossy/imports/")["count"] == 1
    log = api.call("GET", "collections/lossy/decisions/")["results"]
    assert [entry["id"] for entry in log] == [decided["id"], skipped["id"]]
    assert exported.read_text().startswith("PMID,")
    assert exported.read_text() == direct.export(tmp_path / "again", format="biocreative.csv").read_text()


def test_a_dataframe_keeps_identifiers_as_text_and_not_judged_apart_from_no(api):
    topics = api.create_collection("frames", "Frames", labels=[{"name": name} for name in ("A", "B", "Old")])
    empty = topics.to_dataframe()
    rows = pd.DataFrame(unlabelled(5)).assign(id=["007", "1e3", None, None, None], year=[2020, *[None] * 4])
    topics.import_records(rows.assign(pmid=[1, 2, 3, 4, np.nan]))
    whole, partial, out_of_scope, none, _ = topics.items()
    topics.decide(whole, ["A", "Old"])
    topics.decide(partial, [], judged={"B"})
    topics.decide(out_of_scope, action="out-of-scope")
    topics.decide(np.int64(none["id"]), [])
    old = api.call("GET", "collections/frames/")["labels"][2]
    api.call("PATCH", f"collections/frames/labels/{old['id']}/", {"retired": True})
    api.call("POST", "collections/frames/labels/", {"name": "New"})

    frame = topics.to_dataframe()
    assert frame["pmid"].tolist() == [*"1234", pd.NA] and frame["local_id"].tolist()[:2] == ["007", "1e3"]
    assert frame["year"].dtype == "Int64"
    assert frame.filter(like="label:").to_dict("list") == {
        "label:A": [True, None, None, False, None],
        "label:B": [False, False, None, False, None],
        "label:New": [None] * 5,
    }
    assert topics.to_dataframe(labels=["Old"], state="decided")["label:Old"].tolist() == [True, pd.NA]
    shared = frame.drop(columns="label:New")
    assert empty.empty and empty[shared.columns].dtypes.equals(shared.dtypes)
    with pytest.raises(ValueError, match="no label named 'Z'"):
        topics.to_dataframe(labels=["Z"])

    again = api.create_collection("again", "Again", labels=[{"name": name} for name in ("A", "B", "New")])
    again.import_records(frame)
    assert again.to_dataframe().filter(like="label:").equals(frame.filter(like="label:"))


def test_what_fails_or_is_left_out_is_never_silent(server, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(collection, "RECORDS_PER_CALL", 2)
    with Client(server.url, server.token, progress=True) as api:
        review = api.create_collection("review", "Review", kind="screening")
        with pytest.warns(LitcurateWarning, match="Rejected records: 1.") as warned:
            job = review.import_records([*unlabelled(3), {"pmid": "x", "title": "Masks"}], key="first")
        assert warned.pop(LitcurateWarning).filename == __file__ and "100%" in capsys.readouterr().err
        assert api.rejected(job) == job["result"]["rejections"] != []
        with pytest.raises(ApiError, match="different import") as refused:
            review.import_records(unlabelled(1), key="first")
        assert (refused.value.status, list(refused.value.problems)) == (409, ["key"])
        (tmp_path / "broken.xml").write_bytes(as_pubmed_xml(articles(2))[:-30])
        with pytest.raises(JobFailed, match=r"broken\.xml\) failed: \w"):
            review.import_file(tmp_path / "broken.xml")

        review.decide(next(review.items()), ["include"])
        records = ({"pmid": pmid, "scores": {"include": np.float32(0.5)}} for pmid in np.arange(1, 6))
        with pytest.warns(LitcurateWarning) as warned:
            sent = review.send_suggestions("Ours", records)
        assert (sent["stored"], sent["late"], sent["unknown_pmids"]) == (2, 1, ["4", "5"])
        assert [each.category for each in warned].count(LitcurateWarning) == 2  # Others may come by chance.
        assert review.to_dataframe()["label:exclude"].tolist() == [False, pd.NA, pd.NA]


def test_sentences_can_be_reviewed_too(api):
    copy = api.create_collection("copy", "Copy", kind="compliance")
    copy.import_records([{"text": "It cures all."}, {"text": "Ask your doctor."}])
    copy.decide(next(copy.items()), ["non-compliant"])
    frame = copy.to_dataframe().set_index("text")
    assert frame["label:non-compliant"].to_dict() == {"It cures all.": True, "Ask your doctor.": None}


def test_the_types_name_only_what_the_schema_has(api):
    schema = api.call("GET", "schema/")
    shapes = {
        name: set(shape.get("properties", ())) for name, shape in schema["components"]["schemas"].items()
    }
    shapes["Filters"] = {
        each["name"] for each in schema["paths"]["/api/v1/collections/{slug}/items/"]["get"]["parameters"]
    }
    for ours in vars(types).values():
        if hasattr(ours, "__required_keys__"):
            keys = ours.__required_keys__ | ours.__optional_keys__
            assert any(keys <= theirs for theirs in shapes.values()), ours
