"""One installation of each set-up serves all of these tests. Each test has a collection of its own."""

import pytest

from tests.faults.cluster import SETUPS
from tests.faults.ledger import Ledger


@pytest.fixture(scope="module", params=SETUPS)
def cluster(request, tmp_path_factory, tiny_encoder):
    cluster = SETUPS[request.param](tmp_path_factory.mktemp(request.param), LITCURATE_EMBEDDER=tiny_encoder)
    try:
        cluster.up()
        cluster.admin, cluster.team = cluster.api("admin", "--admin"), cluster.curators(16)
        yield cluster
    finally:
        cluster.close()


@pytest.fixture
def ledger(cluster, tiny_encoder):
    logged_before = len(cluster.log.read_text())
    ledger = Ledger(cluster, cluster.admin, cluster.team, tiny_encoder)
    ledger.logged = lambda: cluster.log.read_text()[logged_before:]
    ledger.add(60)
    ledger.review_one()  # Imports then go in small batches, which gives a test time to catch them.
    yield ledger
    print(ledger.logged())
    assert "database is locked" not in ledger.logged()
    assert "Traceback" not in ledger.logged()
