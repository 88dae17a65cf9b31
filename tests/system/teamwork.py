from concurrent.futures import ThreadPoolExecutor

from tests.articles import true_label


def review_everything_at_once(site, admin, curators):
    """Each curator submits every decision twice, simultaneously. Returns the labels saved, by item."""
    clients = site.curators(curators)
    for name in clients:
        admin.call("members/", username=name, role="curator")

    def review(api):
        saved = []
        with ThreadPoolExecutor(2) as twins:
            while item := api.call("next/"):
                body = {"item": item["id"], "labels": [true_label(item)], "key": f"key-{item['id']}"}
                first, second = [twins.submit(api.call, "decisions/", **body) for _ in range(2)]
                assert first.result() == second.result()
                saved.append((item["id"], first.result()["labels"]))
        return saved

    with ThreadPoolExecutor(curators) as team:
        saved = [entry for entries in team.map(review, clients.values()) for entry in entries]
    assert len(dict(saved)) == len(saved), "An item was served to two curators."
    return dict(saved)
