"""`python -m tests.web.sweep FOLDER`: every route's CPU time, at a usual size and at ten times that."""

import random
import statistics
import sys
import time
from pathlib import Path

from facetscore.datasets.items import Item, identified
from facetscore.embedding import Embedder
from facetscore.pipeline.keys import create_key
from facetscore.pipeline.reviews import save_review
from facetscore.settings import Settings
from facetscore.web.app import build_app
from infra.checks.corpus import conversation
from tests.datasets.helpers import cycled
from tests.pipeline.worlds import Laptop
from tests.web.bench import fill
from tests.web.client import Client

CONVERSATIONS, TURNS, REVIEWS, PROMPTS, FACETS, SENTENCES = 100, 20, 10, 30, 20, 3
CALLS = 3
READS = """/ /static/app.css /health /docs /openapi.json /facets /facets/anger /ui/facets /ui/prompts
/conversations /scores?facet=toxicity /reviews /reviews/queue /ui/review /ui/explore /ui/explore?facet=anger
{one} {one}/summary {one}/scores {one}/scores.csv {score} /ui{one} /ui{score}
/datasets {set} {set}/metrics {set}/runs {run} {run}/replies {version}/items {version}/rewrites
/ui/datasets /ui{set} /ui{run} /ui{version} /ui{version}/rewrites"""


def requests_for(world, size, token):
    """Each route's label, and the requests to time it with."""
    rng = random.Random(size)
    words = sorted({word for f in world.pipeline.services.catalogue.facets for word in f.name.split()})

    def lines(count, length, end=""):
        return [" ".join(rng.sample(words, length)) + end for _ in range(count * size)]

    def chat():
        return conversation(rng, str(rng.random()), TURNS * size)

    fill(world.pipeline, CONVERSATIONS * size)
    head = world.score(chat())
    for score in rng.sample(world.scores(head), REVIEWS * size):
        save_review(world.store, score, 2, "sweep")
    run = cycled(world, *identified(Item(prompt=line) for line in lines(PROMPTS, 8, "?")))
    one, quiz = f"/conversations/{head.key}", "/datasets/quiz"
    names = {"one": one, "score": f"{one}/scores/1/toxicity", "set": quiz}
    names |= {"run": f"{quiz}/runs/{run.id}", "version": f"{quiz}/versions/1"}
    for path in READS.split():
        yield f"GET {path}", [(path.format(**names), "")] * CALLS

    def text():
        return " ".join(lines(SENTENCES, 8, "."))

    bodies = {
        "POST /ui/sign-in": lambda: f"key={token}",
        "POST /ui/sign-out": str,
        "PUT {score}/review": lambda: {"score": 2},
        "POST {one}/scores/{n}/toxicity/explanation?wait=0": str,
        "POST /retrieve": lambda: {"text": text()},
        "POST /score/turn?wait=0": lambda: {"content": text()},
        "POST /score?wait=0": chat,
        "POST /conversations": chat,
        "POST /datasets/posted-{n}": lambda: lines(PROMPTS, 8, "?"),
        "DELETE /datasets/posted-{n}": str,
        "POST /facets/preview": lambda: "\n".join(lines(FACETS, 2)),
        "POST /ui/facets/preview": lambda: "\n".join(lines(FACETS, 2)),
        "POST /facets?mode=add": lambda: "\n".join(lines(FACETS, 2)),
    }
    for label, body in bodies.items():
        yield label, [(label.split()[1].format(**names, n=n), body()) for n in range(CALLS)]
    long = [head for head in world.heads() if head.turns == TURNS * size]
    yield "DELETE {one}", [(f"/conversations/{head.key}", "") for head in long[:CALLS]]


def timed(folder, size):
    """Median milliseconds of the request, and of the work that it queued."""
    settings = Settings(home=folder / str(size), index_uri=str(folder / "index"))
    world = Laptop(settings, Embedder(settings.embedder))
    app, token = build_app(world.pipeline), create_key(world.store.keys, "sweep", ["admin"])
    client = Client(lambda event: app.resolve(event, None), token)
    for label, calls in requests_for(world, size, token):
        times = []
        for target, body in calls:
            start = time.process_time()
            reply = client.send(label.split()[0], target, body)
            assert reply.status < 400, (target, reply.text)
            replied = time.process_time()
            world.drain()
            times.append((replied - start, time.process_time() - replied))
            world.judge.prompts.clear()
        yield label, "".join(f"{1000 * statistics.median(each):7.0f}" for each in zip(*times, strict=True))


def main(folder):
    usual = dict(timed(Path(folder), 1))
    print("  usual: queued |  large: queued")
    for label, large in timed(Path(folder), 10):
        print(f"{usual[label]}  | {large}  {label}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
