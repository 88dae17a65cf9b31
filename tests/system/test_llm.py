"""A collection's LLM that never answers, in real processes."""

import socket

from tests.articles import unlabelled

ON_A_WORKER = "SELECT COUNT(*) FROM jobs_job JOIN jobs_worker ON name = worker WHERE kind = 'ask-llm'"


def test_a_silent_server_occupies_no_worker_that_review_needs(site):
    site.serve()
    admin = site.api("admin", "--admin")
    admin.post("collections/", json={"slug": "covid", "name": "Trials", "scheme": "screening"})
    admin.finish(admin.call("imports/", records=unlabelled(2)))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(180)
        admin.call("llm/", url=f"http://127.0.0.1:{server.getsockname()[1]}/v1", model="any", enabled=True)
        with server.accept()[0]:
            assert site.sql(ON_A_WORKER) == [(0,)]
            assert admin.finish(admin.call("imports/", records=unlabelled(3, 3)))["created"] == 3
            admin.call("decisions/", item=admin.call("next/")["id"], labels=["include"])
