import pytest
from pydantic import SecretStr

from facetscore.errors import InputError, JudgeError
from facetscore.judging.chat import Chat
from facetscore.judging.port import Message
from facetscore.judging.servers.client import TimedOutError
from tests.datasets.chat_server import ChatServer

HELLO = [Message("user", "Hello")]


def ask(reply, path="", **options):
    with ChatServer(m=lambda messages: reply) as server:
        return Chat(server.url + path, "m", **options).reply(HELLO, 20), server.requests


@pytest.mark.parametrize(
    ("given", "base"),
    [("", "/v1"), ("/v1/", "/v1"), ("/v1/chat/completions", "/v1"), ("/beta/openai", "/beta/openai")],
)
def test_the_url_is_taken_as_people_copy_it(given, base):
    text, (request,) = ask(" Hi ", given, key=SecretStr("k"))
    assert (text, request["path"], request["key"]) == ("Hi", f"{base}/chat/completions", "Bearer k")
    assert request["messages"] == [{"role": "user", "content": "Hello"}]


def test_the_judges_key_is_not_sent(monkeypatch):
    monkeypatch.setenv("FACETSCORE_JUDGE_API_KEY", "secret")
    assert ask("Hi")[1][0]["key"] is None


@pytest.mark.parametrize(("reply", "text"), [("<think>Hm.</think>\nHi", "Hi"), ("<think>Hm, so", "")])
def test_a_thought_is_no_part_of_the_reply(reply, text):
    assert ask(reply)[0] == text


@pytest.mark.parametrize("reply", ["hang", "drip"])
def test_a_reply_that_never_ends_times_out(reply):
    with pytest.raises(TimedOutError):
        ask(reply, timeout=0.2)


@pytest.mark.parametrize("reply", [401, 404, 500, b"<html>", b"{}", b'{"choices": [{"message": 1}]}'])
def test_a_bad_reply_is_an_error_that_names_the_model(reply):
    with pytest.raises(JudgeError, match=r"^m at http://127"):
        ask(reply, retries=0)


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://127.0.0.1", "http://[", ""])
def test_a_bad_url_is_refused(url):
    with pytest.raises(InputError, match="must look like"):
        Chat(url, "m")
