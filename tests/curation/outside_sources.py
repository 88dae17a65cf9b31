"""Articles with a label that their words do not show, so that only an outside source can know it."""

import random

from curation.jobs.models import Job
from curation.jobs.running import run_job
from curation.learning.outside.pending import ask_where_due
from tests.articles import articles

HIDDEN = "Mechanism"


def has_hidden(number):
    return random.Random(f"hidden {number}").random() < 0.4


def labelled(count, first=1):
    return [
        record | {"label": f"{record['label']};{HIDDEN}" if has_hidden(record["pmid"]) else record["label"]}
        for record in articles(count, first)
    ]


def send(person, source, items, score, **body):
    """`score` gives an item's record without its id."""
    reply = person.post(
        "suggestions/", source=source, records=[{"item": i["id"], **score(i)} for i in items], **body
    )
    assert reply.status_code == 200, reply.content
    return reply.json()


def knowing(item):
    return {"scores": {HIDDEN: 0.9 if has_hidden(item["pmid"]) else 0.1}}


def standings(person):
    return {source["name"]: source for source in person.get("sources/").json()["results"]}


def ask_all():
    """Plays the scheduler and a worker until the LLM has nothing more to be asked."""
    while True:
        ask_where_due()
        if not (job := Job.objects.filter(kind="ask-llm", state="queued").first()):
            return
        run_job(job.pk)
        job.refresh_from_db()
        assert (job.state, job.queue) == ("done", "outside"), job.error
