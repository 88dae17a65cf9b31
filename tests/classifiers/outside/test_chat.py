"""Asking an LLM: the request, faulty replies, and quotes."""

import itertools
import time

import pytest

from classifiers.data import Document, Label, Span
from classifiers.outside import chat
from classifiers.outside.opinions import Quotes
from classifiers.outside.prompt import UNLISTED, Question
from classifiers.tasks.registry import TASKS
from tests.llm_server import completion, llm_server

KEY = "sk-0123456789"
DOCUMENT = Document("1", "Masks work", "We tried it. The patient\u2019s  Fever\nfell at once.")
QUESTION = Question(TASKS["topics"], [Label("Treatment", "Drugs"), Label('The "rest"')], DOCUMENT)


@pytest.fixture
def server():
    with llm_server() as server:
        server.chat = chat.Chat(server.url, "small", KEY)
        yield server


def trickle():
    while True:
        time.sleep(0.02)
        yield b" "


def test_the_request_has_the_shape_that_openai_documents(server):
    server.chat.ask(QUESTION)
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert request.body.keys() == {
        "model",
        "messages",
        "response_format",
        "temperature",
        "max_completion_tokens",
    }
    assert request.body["response_format"]["json_schema"].keys() == {"name", "strict", "schema"}
    assert "- Treatment: Drugs" in request.body["messages"][0]["content"]
    assert KEY not in repr(server.chat)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {}, [f"Incorrect key: {KEY}".encode()]), "status 401. Check the key"),
        ((500, {}, []), "status 500"),
        ((307, {"Location": "/elsewhere"}, []), "redirect"),
        ((200, {}, [b"<html>"]), "not a chat completion"),
        ((200, {}, [b'{"choices": []}']), "not a chat completion"),
        ((200, {}, itertools.repeat(b" " * 65_536)), "longer than"),
        ((200, {"Content-Length": "99"}, [b"{"]), "connection broke"),
    ],
)
def test_a_fault_is_one_request_and_a_plain_error(server, reply, message):
    server.answer = lambda request: reply
    with pytest.raises(chat.ChatError, match=message) as raised:
        server.chat.ask(QUESTION)
    assert KEY not in str(raised.value) and len(server.requests) == 1


def test_a_reply_that_trickles_in_is_given_up(server, monkeypatch):
    monkeypatch.setattr(chat, "MOST_SECONDS", 0.2)
    server.answer = lambda request: (200, {}, trickle())
    with pytest.raises(chat.ChatError, match="did not answer"):
        server.chat.ask(QUESTION)


@pytest.mark.parametrize(
    "content",
    [
        None,
        "Yes.",
        '{"labels": "all"}',
        [("Treatment", 7, "")],
        [("Other", 1, "")],
        [("Treatment", "NaN", "")],
    ],
)
def test_nonsense_is_no_opinion(server, content):
    server.answer = lambda request: completion(content)
    assert QUESTION.read(server.chat.ask(QUESTION)) is None


def test_an_answer_is_read_out_of_thoughts_and_fences():
    reply = '<think>{Hm}</think>```json\n{"labels": [{"label": "the \'rest\'", "probability": "0.8"}]}\n```'
    assert QUESTION.read(reply).scores == {"Treatment": UNLISTED, 'The "rest"': 0.8}
    verdict = Question(TASKS["screening"], [Label("include"), Label("exclude")], DOCUMENT)
    reply = '{"labels": [{"label": "exclude", "probability": 0.75}]}'
    assert verdict.read(reply).scores == {"include": 0.25, "exclude": 0.75}


def test_only_quotes_that_are_in_the_text_are_kept():
    quotes = Quotes(DOCUMENT)
    found = quotes.passages(["fever rose", '"the patient\'s fever fell."', ".*", ""])
    assert found == [Span("abstract", 13, 38), Span("abstract", 13, 47)] and quotes.dropped == 3
