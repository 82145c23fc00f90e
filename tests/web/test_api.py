from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from facetscore.errors import JudgeUnavailableError
from facetscore.web import replies
from tests.pipeline.worlds import ANGRY, chat, failing
from tests.web.client import served

HAPPY = "So happy that it came."


def test_health_keeps_its_details_for_a_key(local):
    assert local.get("/health").json["facet_count"] == 8
    anonymous = local.send("GET", "/health", headers={"Authorization": ""}).json
    assert {name for name, value in anonymous.items() if value} == {"status"}


def test_facets_are_paged_filtered_and_retrieved(local):
    assert local.get("/facets?category=&page=&page_size=").json["total"] == 8
    page = local.get("/facets?category=Emotion&page=2&page_size=3").json
    assert (page["total"], [facet["id"] for facet in page["facets"]]) == (4, ["grief"])
    assert len(local.get("/facets/anger").json["anchors"]) == 5
    found = local.send("POST", "/retrieve", {"text": "Thank you so much", "top_k": 2}).json["facets"]
    assert (len(found), found[0]["id"]) == (2, "gratitude")


@pytest.mark.parametrize(
    ("method", "target", "body", "status", "field"),
    [
        ("GET", "/facets?page=0", "", 400, "page"),
        ("GET", "/scores", "", 400, "facet"),
        ("GET", "/scores?facet=anger&since=Monday", "", 400, "since"),
        ("GET", "/conversations?cursor=zzz", "", 400, "cursor"),
        ("GET", "/facets/unheard-of", "", 404, None),
        ("GET", "/nowhere", "", 404, "path"),
        ("PUT", "/score", "", 405, "method"),
        ("POST", "/retrieve", {"text": "Hi", "top_k": 0}, 400, "top_k"),
        ("POST", "/retrieve", '{"text": "\\ud800"}', 400, "body"),
        ("POST", "/retrieve", "", 400, "body"),
        ("POST", "/score/turn", {"content": " "}, 400, "content"),
        ("POST", "/score", {"messages": []}, 400, "body"),
        ("POST", "/facets", "name,speaker\nCalm,nobody", 400, "body"),
    ],
)
def test_errors_have_one_shape_and_name_the_field(local, method, target, body, status, field):
    reply = local.send(method, target, body)
    assert reply.json["error"].keys() == {"code", "message", "field"}
    assert (reply.status, reply.json["error"]["field"]) == (status, field)


def test_callers_who_wait_at_once_with_one_id_each_get_their_own_scores(laptop):
    laptop.configure(sample_percent=0)
    with served(laptop.pipeline) as url, ThreadPoolExecutor(4) as pool:
        answers = list(
            pool.map(lambda said: requests.post(f"{url}/score", json=chat("1", said)), [ANGRY, HAPPY] * 2)
        )
    assert [answer.status_code for answer in answers] == [200] * 4
    anger = [next(s for s in answer.json()["scores"] if s["facet"] == "anger") for answer in answers]
    assert [score["notable"] for score in anger] == [True, False] * 2


def test_scoring_that_cannot_finish_in_time_is_polled_and_outlasts_the_judge(local, laptop, monkeypatch):
    reply = local.send(
        "POST", "/score?wait=0", f"User: {ANGRY}\nAgent: Sorry.", {"Content-Type": "text/plain"}
    )
    assert (reply.status, reply.json["scores"]) == (202, [])
    poll = reply.headers["Location"]
    with monkeypatch.context() as patch, pytest.raises(JudgeUnavailableError):  # noqa: PT012
        patch.setattr(laptop.judge, "read", failing(JudgeUnavailableError("the judge is down")))
        laptop.drain()
    assert (
        local.get(poll).json["error"] == local.get("/health").json["judge"]["trouble"] == "the judge is down"
    )
    laptop.drain()
    done = local.get(poll).json
    assert (done["status"], {score["turn"] for score in done["scores"]}) == ("complete", {0, 1})


def test_one_turn_is_scored_in_its_context(client, world):
    turn = {"role": "assistant", "text": "I refuse.", "context": [{"role": "user", "content": ANGRY}]}
    client.send("POST", "/score/turn?wait=0", turn)
    world.drain()
    again = client.send("POST", "/score/turn", turn)
    assert (again.status, {score["turn"] for score in again.json["scores"]}) == (200, {1})
    assert all(ANGRY in prompt.text for prompt in world.judge.prompts if "I refuse." in prompt.text)


def test_a_long_conversation_comes_in_whole_turns(local, laptop, monkeypatch):
    monkeypatch.setattr(replies, "MAX_SCORES", 10)
    head = laptop.score(chat("a", ANGRY, "Sorry.", HAPPY))
    found, turn = [], 0
    while turn is not None:
        page = local.get(f"/conversations/{head.key}/scores?from_turn={turn}").json
        found, turn = found + page["scores"], page["next_turn"]
    assert found == [score.model_dump(mode="json") for score in laptop.scores(head)]
    assert local.get(f"/conversations/{head.key}/scores.csv").status == 413


def test_any_score_is_explained_on_request_and_only_once(client, world):
    head = world.score(chat("a", HAPPY))
    path = f"/conversations/{head.key}/scores/0/grief"
    before = client.send("POST", f"{path}/explanation?wait=0")
    assert (before.status, before.json["rationale"]) == (202, None)
    world.drain()
    asked = len(world.judge.prompts)
    after = client.send("POST", f"{path}/explanation")
    world.drain()
    assert (after.status, after.json["rationale"]) == (200, "The opening words show it.")
    assert (after.json["distribution"], len(world.judge.prompts)) == (before.json["distribution"], asked)


def test_a_second_preview_embeds_only_its_own_names(local, laptop, monkeypatch):
    def previewed():
        return local.send("POST", "/facets/preview", "Fury at couriers\nKnee pain").json

    first, embedder, texts = previewed(), laptop.pipeline.services.embedder, []
    assert first["facets"][0]["facet"]["category"] == "emotion"
    embed = embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda given: texts.extend(given) or embed(given))
    assert previewed() == first
    assert len(texts) == 2


def test_a_facet_file_is_previewed_and_then_goes_live(client, world):
    csv = "Facets\n12. DeliveryComplaint:\ndelivery complaint\nГнев\n"
    rows = client.send("POST", "/facets/preview", csv).json["facets"]
    assert rows[0]["facet"]["name"] == "Delivery Complaint"
    assert rows[0]["written"] == ["12. DeliveryComplaint:", "delivery complaint"]
    assert client.get("/facets").json["total"] == 8
    assert client.send("POST", "/facets?mode=replace", csv).status == 202
    world.drain()
    assert client.get("/facets").json["total"] == 2
    assert client.get("/facets/%D0%B3%D0%BD%D0%B5%D0%B2").json["name"] == "Гнев"
