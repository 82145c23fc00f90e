from facetscore.pipeline.upkeep import queue_file
from tests.pipeline.worlds import ANGRY, chat


def facets(world, head):
    return {score.facet for score in world.scores(head)}


def test_a_csv_goes_live_and_work_under_way_keeps_its_version(world):
    world.upload("facets/first.csv", "name\nanger\n")
    world.drain()
    under_way = world.post(chat("a", ANGRY))
    world.upload("facets/second.csv", "name\njoy\n")
    world.pipeline.catalogues.publish(
        world.store.blobs.open("facets/second.csv"), "", extend=False, order="9"
    )
    later = world.score(chat("b", ANGRY))
    assert (facets(world, under_way), facets(world, later)) == ({"anger"}, {"joy"})


def test_a_bad_csv_leaves_the_old_one_live_and_says_why(world):
    world.upload("facets/good.csv", "name\nanger\n")
    world.upload("facets/bad.csv", "name,speaker\njoy,the cat\n")
    world.drain()
    bad = world.status("facets/bad.csv")
    assert bad.status == "failed"
    assert "speaker" in bad.problems[0]
    assert world.pipeline.catalogues.live() == world.status("facets/good.csv").catalogue


def test_an_older_csv_that_arrives_late_does_not_go_live(laptop):
    older, newer = laptop.put("facets/a.csv", "name\nanger\n"), laptop.put("facets/b.csv", "name\njoy\n")
    for file in (newer, older):
        queue_file(laptop.store, file)
    laptop.drain()
    assert facets(laptop, laptop.score(chat("a", ANGRY))) == {"joy"}
