"""Label Studio's review page, with the same articles and a ready-made prediction for each."""

import os
import random
import secrets
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from benchmarks.peers import browser
from benchmarks.support.articles import Article
from benchmarks.support.serving import free_port
from benchmarks.support.timing import wait_for
from curation.library.labels.schemes import SCHEMES

EMAIL = "admin@example.org"
OFFLINE = {
    **dict.fromkeys(("COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"), "false"),
    **dict.fromkeys(("SENTRY_DSN", "FRONTEND_SENTRY_DSN"), ""),
    "FEATURE_FLAGS_OFFLINE": "true",
}
TIPS = "*/heidi-tips*"  # The server would fetch these from the internet, and no setting stops it.
PER_REQUEST = 2000


def measure_page(venv: Path, folder: Path, articles: Sequence[Article], steps: int) -> browser.Figures:
    with _signed_in(venv, folder) as client:
        project = _create_project(client, articles)
        url = f"{client.base_url}/projects/{project}/data?labeling=1"
        desk = browser.Desk(url, ".article-title", "Control+Enter", (TIPS,))
        return browser.measure(desk, dict(client.cookies), steps)


@contextmanager
def _signed_in(venv: Path, folder: Path) -> Iterator[httpx.Client]:
    folder.mkdir(exist_ok=True)
    port = free_port()
    password = secrets.token_urlsafe()
    environment = OFFLINE | {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
    environment |= {"LABEL_STUDIO_USERNAME": EMAIL, "LABEL_STUDIO_PASSWORD": password}
    # Isolated, or this file's name would hide the package's.
    python = [str(venv.absolute() / "bin" / "python"), "-I", __file__.replace(".py", "_offline.py")]
    command = [*python, "start", "--no-browser", "--data-dir", str(folder), "--internal-host", "127.0.0.1"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen([*command, "--port", str(port)], env=environment, stdout=log, stderr=log) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600) as client,
    ):
        try:
            wait_for(lambda: server.poll() is not None or client.get("/user/login/").is_success, 600, 1)
            if server.poll() is not None:
                raise SystemExit(f"Label Studio did not start:\n{(folder / 'log').read_text()[-2000:]}")
            form = {"email": EMAIL, "password": password, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
            client.post("/user/login/", data=form)
            client.headers["X-CSRFToken"] = client.cookies["csrftoken"]
            yield client
        finally:
            server.terminate()


def _create_project(client: httpx.Client, articles: Sequence[Article]) -> int:
    choices = "".join(f'<Choice value="{name}"/>' for name in SCHEMES["litcovid"].labels)
    layout = (
        '<View><View className="article-title"><Header value="$title"/></View>'
        '<Text name="abstract" value="$abstract"/>'
        f'<Choices name="labels" toName="abstract" choice="multiple">{choices}</Choices></View>'
    )
    reply = client.post("/api/projects/", json={"title": "Articles", "label_config": layout})
    project = reply.raise_for_status().json()["id"]
    rng = random.Random(0)
    for start in range(0, len(articles), PER_REQUEST):
        tasks = [_task(article, rng.random()) for article in articles[start : start + PER_REQUEST]]
        client.post(f"/api/projects/{project}/import", json=tasks).raise_for_status()
    order = {"sampling": "Uncertainty sampling", "model_version": "given"}
    client.patch(f"/api/projects/{project}/", json=order).raise_for_status()
    return int(project)


def _task(article: Article, score: float) -> dict[str, Any]:
    ticks = {
        "from_name": "labels",
        "to_name": "abstract",
        "type": "choices",
        "value": {"choices": article.labels},
    }
    return {
        "data": {"pmid": article.pmid, "title": article.title, "abstract": article.abstract},
        "predictions": [{"model_version": "given", "score": score, "result": [ticks]}],
    }
