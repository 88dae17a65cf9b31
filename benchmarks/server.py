"""Times `litcurate serve` over real HTTP, on a fresh data folder with the default set-up."""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import cycle
from typing import Any

import httpx
import numpy as np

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
        environment = clean | {"LITCURATE_HOME": home}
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
    p50, p95 = np.percentile([1000 * seconds(work) for _ in range(repeats)], [50, 95]).round(1).tolist()
    return {"p50_ms": p50, "p95_ms": p95}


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

    def review() -> None:
        item = api.post("next/").json()
        labels = item["suggestion"]["labels"] if item["suggestion"] else ["Treatment"]
        api.post("decisions/", json={"item": item["id"], "labels": labels}).raise_for_status()

    start = time.perf_counter()
    api.post("imports/", files={"file": ("articles.jsonl", upload)}).raise_for_status()
    wait_for(lambda: ended("import"))
    yield "import_per_second", round(count / (time.perf_counter() - start))
    wait_for(lambda: ended("refit"))
    yield "import_until_suggested_per_second", round(count / (time.perf_counter() - start))
    # The embedding and the refits go on meanwhile, as they would for a curator who starts at once.
    yield "decide_and_next", milliseconds(review, min(200, count // 2))
    terms = cycle(TERMS)
    yield "search", milliseconds(lambda: api.get("items/", params={"q": next(terms), "limit": 30}).json(), 20)
    for extension in ("jsonl", "csv"):
        yield f"export_{extension}_seconds", round(seconds(partial(api.get, f"export.{extension}")), 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=20_000, help="LitCovid's training file, cycled")
    count = parser.parse_args().articles
    with serving() as api:
        for name, figure in measure(api, count):
            print(json.dumps({name: figure}), flush=True)


if __name__ == "__main__":
    main()
