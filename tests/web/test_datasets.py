import pytest

from tests.datasets.helpers import FACTS, cycled, runner_on


def test_a_cycle_is_served_whole_a_page_at_a_time(world, client):
    run = cycled(world)
    assert [(v["dataset"], v["number"]) for v in client.get("/datasets").json["datasets"]] == [("quiz", 2)]
    assert [version["parent"] for version in client.get("/datasets/quiz").json["versions"]] == [None, 1]
    assert [
        row["item"]["prompt"] for row in client.all("/datasets/quiz/versions/1/items?limit=3", "items")
    ] == list(FACTS)
    assert len(client.all("/datasets/quiz/versions/1/rewrites?limit=4", "rewrites")) == 6
    assert len(client.get("/datasets/quiz/runs").json["runs"]) == 4
    assert client.get(f"/datasets/quiz/runs/{run.id}").json["summary"]["pairs"][0]["better"] == "strong"
    assert len(client.all(f"/datasets/quiz/runs/{run.id}/replies?limit=5", "replies")) == 16
    assert client.get("/datasets/quiz/metrics").json["snapshots"][1]["gain"]["after"]["mean"] == 1
    assert "separates the assistants better" in client.get("/ui/datasets/quiz").text


def test_uploaded_prompts_are_cleaned_into_a_version(client):
    body = "Question;Answer\nWho wrote Dracula?;Stoker\nwho wrote  Dracula?;Stoker\n"
    reply = client.send("POST", "/datasets/mine", body, {"Content-Type": "text/csv"})
    assert (reply.status, reply.json["version"]["count"]) == (201, 1)
    assert [drop["reason"] for drop in reply.json["dropped"]] == ["exact duplicate"]
    assert client.send("DELETE", "/datasets/mine").status == 200
    assert client.get("/datasets").json == {"datasets": []}


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/datasets/none/metrics", "", 404),
        ("GET", "/datasets/quiz/versions/0/items", "", 404),
        ("GET", "/datasets/quiz/runs/none", "", 404),
        ("GET", "/datasets/quiz/versions/1/items?cursor=xyz", "", 400),
        ("POST", "/datasets/No%20Good", "Why?", 400),
        ("POST", "/datasets/quiz", '[{"title": "x"}]', 400),
        ("POST", "/datasets/quiz", "Why?\n" * 1001, 413),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_requests_change_nothing(laptop, local, method, path, body, status):
    runner, version = runner_on(laptop)
    assert local.send(method, path, body).status == status
    assert runner.dataset.versions() == [version]
