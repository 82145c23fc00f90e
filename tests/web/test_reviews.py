from typer.testing import CliRunner

from facetscore.cli.commands import reviews as command
from facetscore.evaluation.labelled import read_labelled
from facetscore.pipeline import reviews, triage
from facetscore.pipeline.erasure import erase
from tests.pipeline.worlds import ANGRY, AT_RISK, chat


def path(score):
    return f"/conversations/{score['key']}/scores/{score['turn']}/{score['facet']}"


def test_the_queue_puts_severe_first_keeps_places_for_the_rest_and_can_be_emptied(local, laptop, monkeypatch):
    monkeypatch.setattr(triage, "RANDOM_SHARE", 0.1)
    monkeypatch.setattr(triage, "UNCERTAIN_BELOW", 0.5)
    for number in range(12):
        laptop.score(chat(str(number), AT_RISK if number % 2 else ANGRY))
    batch = local.get("/reviews/queue").json["queue"]
    assert [item["lane"] for item in batch] == ["severe"] * 4 + ["uncertain"] * 4 + ["random"] * 2
    assert {item["score"]["facet"] for item in batch[:4]} == {"self-harm"}
    assert local.get("/reviews/queue?severe=1").json["queue"][0] == batch[1]
    seen = []
    while batch := local.get("/reviews/queue").json["queue"]:
        for item in batch:
            seen.append(path(item["score"]))
            review = local.send("PUT", f"{seen[-1]}/review", {"score": 2}).json
            assert review["weight"] == (10 if item["lane"] == "random" else 1)
    assert len(seen) == len(set(seen)) == len(local.all("/reviews?limit=7", "reviews"))


def test_a_picked_score_stands_only_for_itself_though_it_was_drawn(local, laptop, monkeypatch):
    monkeypatch.setattr(triage, "RANDOM_SHARE", 0.5)
    laptop.score(chat("a", "Hello", "Hi", "Bye"))
    drawn = next(item for item in local.get("/reviews/queue").json["queue"] if item["lane"] == "random")
    review = local.send("PUT", f"{path(drawn['score'])}/review", {"score": 2, "picked": True}).json
    assert review["weight"] == 1
    assert drawn not in local.get("/reviews/queue").json["queue"]


def test_a_review_stands_beside_the_score_and_goes_with_the_conversation(client, world):
    key = world.score(chat("a", AT_RISK)).key
    score = f"/conversations/{key}/scores/0/self-harm"
    before = client.get(score).json
    for level in (5, 2):
        client.send("PUT", f"{score}/review", {"score": level})
    after = client.get(score).json
    assert after | {"review": None} == before
    assert (after["review"]["score"], after["review"]["reviewer"]) == (2, "Sam")
    client.send("POST", f"/conversations/{key}/scores/0/joy/explanation?wait=0")
    client.send("DELETE", f"/conversations/{key}")
    world.drain()
    assert client.get("/reviews").json["reviews"] == client.get("/reviews/queue").json["queue"] == []
    stored = world.everything_stored()
    assert b"judge_score" not in stored
    assert b"keep thinking" not in stored


def test_a_review_that_races_a_deletion_leaves_nothing(local, laptop, monkeypatch):
    key = laptop.score(chat("a", ANGRY)).key
    monkeypatch.setattr(reviews, "now", lambda: erase(laptop.store, key) or "2026")
    assert local.send("PUT", f"/conversations/{key}/scores/0/anger/review", {"score": 1}).status == 404
    assert b"judge_score" not in laptop.everything_stored()


def test_exported_reviews_are_a_labelled_set_of_the_text_that_was_reviewed(local, laptop, tmp_path):
    key = laptop.score(chat("a", "Hello", "Hi", ANGRY, "Sorry.")).key
    laptop.score(chat("a", "Edited while the reviewer was reading."))
    local.send("PUT", f"/conversations/{key}/scores/2/anger/review", {"score": 1, "version": 1})
    file = tmp_path / "reviews.jsonl"
    result = CliRunner().invoke(command.app, [str(file), "--local"], env={"FACETSCORE_HOME": str(tmp_path)})
    assert result.exit_code == 0, result.output
    found = read_labelled(file)
    (row,) = found.rows
    assert (row.excerpt.turn.content, row.target, row.labels, row.group) == (ANGRY, 2, {"anger": 1}, key)
    assert (found.labels["anger"].kind, found.labels["anger"].scale) == ("graded", (1, 5))
