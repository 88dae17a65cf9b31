"""Times `litcurate serve` over real HTTP, on a fresh data folder with the default set-up."""

import argparse
import gzip
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil

from benchmarks import corpora

LITCURATE = [sys.executable, "-m", "curation.cli"]
TERMS = ("patients", "myocardial", "vaccine", "zzzznohit")


def wait_for(condition: Callable[[], Any], seconds: float = 3600) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if condition():
                return
        time.sleep(0.1)
    raise TimeoutError


@contextmanager
def serving() -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        clean = {name: value for name, value in os.environ.items() if not name.startswith("LITCURATE_")}
        environment = clean | {"LITCURATE_HOME": home, "LITCURATE_EUTILS_URL": "http://127.0.0.1:1/"}
        token = subprocess.check_output([*LITCURATE, "token", "admin", "--admin"], env=environment, text=True)
        command = [*LITCURATE, "serve", "--port", str(port)]
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
            headers = {"Authorization": f"Token {token.strip()}"}
            try:
                with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=600) as api:
                    wait_for(lambda: all(api.get("/healthz").json()["workers"].values()), 60)
                    api.post("/api/v1/collections/", json={"slug": "c", "name": "C", "scheme": "litcovid"})
                    api.base_url = api.base_url.join("/api/v1/collections/c/")
                    yield api
            finally:
                server.terminate()


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def milliseconds(work: Callable[[], Any], repeats: int) -> dict[str, float]:
    return percentiles([seconds(work) for _ in range(repeats)])


def percentiles(times: list[float]) -> dict[str, float]:
    p50, p95, most = (1000 * np.percentile(times, [50, 95, 100])).round(1).tolist()
    return {"p50_ms": p50, "p95_ms": p95, "max_ms": most}


def review(api: httpx.Client) -> None:
    item = api.post("next/").json()
    labels = item["suggestion"]["labels"] if item["suggestion"] else ["Treatment"]
    api.post("decisions/", json={"item": item["id"], "labels": labels}).raise_for_status()


def measure(api: httpx.Client, count: int) -> Iterator[tuple[str, Any]]:
    documents = cycle(item for item in corpora.read("litcovid", "train").documents if item.abstract)
    lines = (
        json.dumps({"pmid": number, "title": document.title, "abstract": document.abstract})
        for number, document in zip(range(1, count + 1), documents, strict=False)
    )
    upload = "\n".join(lines).encode()

    def ended(*kinds: str) -> bool:
        jobs = [job for job in api.get("jobs/").json()["results"] if job["kind"] in kinds]
        return len(jobs) == len(kinds) and all(
            job["state"] == "done" and not job["result"].get("more") for job in jobs
        )

    start = time.perf_counter()
    api.post("imports/", files={"file": ("articles.jsonl", upload)}).raise_for_status()
    wait_for(lambda: ended("import"))
    yield "import_per_second", round(count / (time.perf_counter() - start))
    wait_for(lambda: ended("refit"))
    yield "import_until_suggested_per_second", round(count / (time.perf_counter() - start))
    # The embedding and the refits go on meanwhile, as they would for a curator who starts at once.
    yield "decide_and_next", milliseconds(partial(review, api), min(200, count // 2))
    terms = cycle(TERMS)
    yield "search", milliseconds(lambda: api.get("items/", params={"q": next(terms), "limit": 30}).json(), 20)
    for extension in ("jsonl", "csv"):
        yield f"export_{extension}_seconds", round(seconds(partial(api.get, f"export.{extension}")), 2)


def write_baseline(path: Path, count: int) -> int:
    """Repeats NLM's sample records, each under a new PMID, DOI and title. Returns the unpacked size."""
    sample = Path(os.environ["LITCURATE_TEST_DATA"], "formats", "pubmed_gz", "pubmedsample18n0001.xml.gz")
    records = re.findall(
        r"(?s)<PubmedArticle>.*?</PubmedArticle>", gzip.decompress(sample.read_bytes()).decode()
    )
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.write(b"<PubmedArticleSet>")
        for number, record in zip(range(1, count + 1), cycle(records)):
            record = re.sub(r"(<PMID[^>]*>)\d+", rf"\g<1>{number}", record, count=1)
            record = record.replace(">10.", f">10.1000/{number}.").replace(
                "<ArticleTitle>", f"<ArticleTitle>{number} "
            )
            file.write(record.encode())
        file.write(b"</PubmedArticleSet>")
        return file.tell()


def measure_baseline(api: httpx.Client, count: int) -> Iterator[tuple[str, Any]]:
    """The import worker's memory and CPU time, while a curator decides four articles a second."""
    worker = next(
        child for child in psutil.Process().children(recursive=True) if "default" in child.cmdline()
    )

    def follow(job: dict[str, Any], meanwhile: Callable[[], Any]) -> Any:
        spent, memory = sum(worker.cpu_times()[:2]), 0
        while job["state"] in ("queued", "running"):
            meanwhile()
            time.sleep(0.25)
            memory = max(memory, worker.memory_info().rss)
            job = api.get(api.base_url.join(f"/api/v1/jobs/{job['id']}/")).json()
        assert job["state"] == "done", job
        spent = sum(worker.cpu_times()[:2]) - spent
        return {"peak_mb": memory // 10**6, "cpu_ms_per_record": round(1000 * spent / count, 2)} | job[
            "result"
        ]

    waiting = [{"title": f"Article {number}"} for number in range(3000)]
    follow(api.post("imports/", json={"records": waiting}).json(), list)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "baseline.xml.gz")
        yield "unpacked_mb", write_baseline(path, count) // 10**6
        with path.open("rb") as file:
            job = api.post("imports/", files={"file": file}).json()
    turns: list[float] = []
    yield "import", follow(job, lambda: turns.append(seconds(partial(review, api))))
    yield "decide_and_next_meanwhile", percentiles(turns)
    yield "duplicates", follow(api.post("duplicates/").json(), list)
    turns.clear()
    undoing = api.post(api.base_url.join(f"/api/v1/jobs/{job['id']}/undo/")).json()
    yield "undo", follow(undoing, lambda: turns.append(seconds(lambda: api.post("next/"))))
    yield "next_meanwhile", percentiles(turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=20_000, help="LitCovid's training file, cycled")
    parser.add_argument("--baseline", action="store_true", help="import a PubMed baseline file instead")
    arguments = parser.parse_args()
    with serving() as api:
        for name, figure in (measure_baseline if arguments.baseline else measure)(api, arguments.articles):
            print(json.dumps({name: figure}), flush=True)


if __name__ == "__main__":
    main()
