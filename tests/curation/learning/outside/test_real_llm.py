"""A collection's LLM, against a real server. The model is too small for its scores to be any good."""

import pytest

from classifiers.outside import chat
from curation.learning.models import OutsideScore
from tests.curation.labelling import change
from tests.curation.outside_sources import ask_all
from tests.real_llm import MODEL, real_llm

KEY = "sk-0123456789abcdef"
TRIAL = {
    "title": "Remdesivir shortens recovery",
    "abstract": "In a randomised trial, remdesivir shortened recovery by five days.",
}


@pytest.mark.slow
@pytest.mark.own_database
def test_a_real_server_takes_the_request_and_its_answer_is_stored(review, admin, tmp_path, monkeypatch):
    monkeypatch.setattr(chat, "MOST_SECONDS", 600)  # The machine may be busy with other tests.
    admin.on(review).imports([TRIAL])
    change(admin, "include", description="Drug trials")
    change(admin, "exclude", description="Anything else")
    with real_llm(tmp_path, KEY) as url:
        admin.post("llm/", url=url, model=MODEL, key="wrong", enabled=True)
        ask_all()
        assert "Check the key" in admin.get("llm/").json()["problem"]
        admin.post("llm/", key=KEY)
        ask_all()
    state = admin.get("llm/").json()
    assert (state["problem"], state["requests_today"]) == ("", 2)
    assert sum(OutsideScore.objects.get().scores.values()) == pytest.approx(1)
