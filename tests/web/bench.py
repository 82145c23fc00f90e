"""`python -m tests.web.bench FOLDER [CONVERSATIONS]`: times each page and list on a large local store.

The store is filled once, with 100 made-up scores a conversation. Each page is then fetched, with the
workers idle and with them scoring flat out on a judge that answers at once.
"""

import random
import statistics
import sys
import time
from pathlib import Path

import requests

from facetscore.bootstrap import Services
from facetscore.conversations.reader import parse_conversation
from facetscore.pipeline import layout
from facetscore.pipeline.clock import now
from facetscore.pipeline.head import Head
from facetscore.pipeline.local import LocalPipeline
from facetscore.pipeline.scores import StoredScore, score_records
from facetscore.pipeline.trends import Tally, roll_up
from facetscore.run import Run
from facetscore.settings import Settings
from infra.checks.corpus import conversation
from tests.pipeline.worlds import World
from tests.support.scripted import ScriptedJudge
from tests.web.client import served

TURNS, FACETS, DAYS, FETCHES = 4, 25, 100, 15


def fill(pipeline, count):
    store, rng = pipeline.store, random.Random(1)
    facets = ("anger", "self-harm", *list(pipeline.services.catalogue.by_id)[: FACETS - 2])
    run = Run(Services(pipeline.services.settings, ScriptedJudge()), only=facets)
    texts = [parse_conversation(conversation(rng, "model", TURNS), "model") for _ in range(20)]
    models = [(text, [score for turn in run.score([text]) for score in turn.scores]) for text in texts]
    for number in range(count):
        (text, scores), at = rng.choice(models), now(days=-DAYS * (1 - number / count))
        about = {"turns": TURNS, "scored": len(scores), "metadata": {"team": str(number % 50)}}
        key = f"{rng.getrandbits(128):032x}"
        head = Head(key=key, id=str(number), version=1, status="complete", settled=True, received=at, **about)
        store.blobs.put(layout.text(key, 1, ""), text.model_dump_json().encode())
        tally = Tally()
        for score in scores:
            tally.add(StoredScore.model_construct(**vars(score), key=key, version=1, at=at))
        store.records.put_all([head.record(), *score_records(head, scores, at), *tally.records(head)])
    list(roll_up(store))
    store.records.delete_all(note.address for note in store.records.query("changed-days"))


def timed(url):
    """Milliseconds: the median and the slowest, and the median CPU time of the whole process."""
    walls, cpus = [], []
    for _ in range(FETCHES):
        wall, cpu = time.perf_counter(), time.process_time()
        requests.get(url).raise_for_status()
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
    return f"{statistics.median(walls):5.0f} {max(walls):5.0f} {statistics.median(cpus):5.0f}"


def main(folder, count="10000"):
    pipeline = LocalPipeline(Settings(home=Path(folder)))
    world, rng = World([pipeline], pipeline.services.embedder), random.Random()
    if not any(pipeline.store.records.listed("conversations#complete")):
        fill(pipeline, int(count))
    key = next(pipeline.store.records.listed("conversations#complete")).data["key"]
    paths = [
        "/",
        "/health",
        "/docs",
        "/facets",
        "/conversations",
        "/scores?facet=anger&min=3",
        "/reviews/queue",
    ]
    paths += [
        f"/conversations/{key}/scores",
        f"/ui/conversations/{key}",
        f"/ui/conversations/{key}/scores/0/anger",
    ]
    paths += ["/ui/facets?q=anger", "/ui/review", "/ui/explore", "/ui/explore?metadata=no=match"]
    paths += ["/ui/explore?facet=anger&sort=highest", "/ui/explore?facet=anger&metadata=no=match"]
    pipeline.catalogues.router(None)
    with served(pipeline) as url:
        idle = [timed(url + path) for path in paths]
        print("   idle: median, slowest, CPU |  scoring: median, slowest, CPU")
        for path, figures in zip(paths, idle, strict=True):
            while sum(queue.depth() for queue in pipeline.store.queues.values()) < 400:
                world.post(conversation(rng, now(), 20))
            print(f"{figures:>30} | {timed(url + path):>30}  {path.replace(key, 'KEY')}", flush=True)
            world.judge.prompts.clear()


if __name__ == "__main__":
    main(*sys.argv[1:])
