from facetscore.aws import dynamodb
from facetscore.pipeline import reviews, search, triage
from facetscore.pipeline.erasure import erase
from tests.pipeline.worlds import ANGRY, AT_RISK, chat
from tests.web.client import client_of


def dated(number, text):
    data = chat(str(number), text, metadata={"team": "Red, East" if number % 2 else "Blue"})
    data["messages"][0]["timestamp"] = f"2026-03-0{number}T00:00:00Z"
    return data


def test_filters_and_sorts_give_each_current_score_once_however_it_is_paged(client, world, monkeypatch):
    for number in range(1, 7):
        world.score(dated(number, ANGRY if number in (2, 3, 5) else "Hello"))
    world.score(dated(5, "Edited."))
    erase(world.store, world.heads()[-1].key)
    monkeypatch.setattr(search, "EXAMINED", 3)

    def ids(query):
        return "".join(
            s["conversation_id"] for s in client.all(f"/scores?facet=anger&limit=2&{query}", "scores")
        )

    assert ids("sort=newest") == "54321"
    assert ids("sort=oldest&max=2") == "145"
    assert ids("sort=highest") == "32541"
    assert ids("sort=lowest") == "54132"
    assert ids("since=2026-03-02&until=2026-03-04") == "432"
    assert ids("until=2026-03-03T01:00:00%2B02:00") == "21"
    assert ids("metadata=Team=red,+east&min=3") == "3"
    listed = client.all("/conversations?limit=1&metadata=team=blue&sort=oldest", "conversations")
    assert [head["id"] for head in listed] == ["2", "4"]


def test_on_dynamodb_a_pages_requests_do_not_grow_with_the_data(cloud, monkeypatch):
    """The budgets are scaled down, so that a few conversations exhaust them."""
    monkeypatch.setattr(search, "EXAMINED", 4)
    monkeypatch.setattr(dynamodb, "_LISTING_PAGE", 6)
    monkeypatch.setattr(reviews, "BATCH", 2)
    monkeypatch.setattr(triage, "RANDOM_SHARE", 0)
    client, requests = client_of(cloud), []
    cloud.store.records._db.meta.events.register(
        "before-call", lambda model, **_: requests.append(model.name)
    )
    key = cloud.score(chat("first", AT_RISK)).key
    pages = ["/ui/explore", "/ui/explore?metadata=no=match", "/ui/explore?facet=self-harm&metadata=no=match"]
    pages += ["/ui/review", "/ui/facets", f"/ui/conversations/{key}", f"/ui/conversations/{key}/scores/0/joy"]

    def counts(numbers):
        for number in numbers:
            cloud.post(chat(str(number), AT_RISK))
        cloud.drain()
        found = []
        for page in pages:
            requests.clear()
            assert client.get(page).status == 200
            assert "Scan" not in requests
            found.append(len(requests))
        return found

    few = counts(range(5))
    assert min(few) > 0
    assert counts(range(5, 40)) == few
