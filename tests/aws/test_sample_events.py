import json

from infra.local.template import ROOT

EVENTS = ROOT / "infra" / "events"


def test_each_sample_event_does_its_work_through_its_handler(cloud):
    def invoke(name):
        reply = cloud.stack.invoke(name, json.loads((EVENTS / f"{name}.json").read_text()))
        assert not reply.get("batchItemFailures")
        return reply

    assert {path.stem for path in EVENTS.glob("*.json")} == {*cloud.stack.functions, "env"}
    cloud.upload("uploads/conversations.jsonl", (EVENTS / "conversations.jsonl").read_text())
    invoke("ingest")
    first, _ = cloud.heads()
    invoke("route")
    assert cloud.store.queues["score"].depth() == first.turns
    invoke("score")
    assert [score.facet for score in cloud.scores(first)] == ["anger"]
    cloud.drain()
    assert invoke("upkeep") == {"DaysRolledUp": 1}
    assert invoke("api")["statusCode"] == 200
    cloud.upload("facets/facets.csv", (EVENTS / "facets.csv").read_text())
    invoke("index")
    assert cloud.pipeline.catalogues.live()


def test_the_variables_for_sam_local_name_the_emulated_resources(cloud):
    given = json.loads((EVENTS / "env.json").read_text())["Parameters"]
    del given["FACETSCORE_JUDGE_URL"]
    assert given.items() < cloud.stack.template.functions()["score"]["Environment"].items()
    assert {f"FACETSCORE_{name.upper()}" for name, value in cloud.stack.resources if value} < given.keys()
