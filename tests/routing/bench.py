"""Times indexing and lookup on our catalogue grown with look-alike facets.

python -m tests.routing.bench grow 5000 > more.csv
python -m tests.routing.bench index more.csv URI
python -m tests.routing.bench lookup VERSION URI CONVERSATIONS
"""

import csv
import itertools
import random
import resource
import sys
import time
from pathlib import Path
from statistics import fmean, median

from facetscore.catalogue.builtin import builtin_rows, known_names
from facetscore.catalogue.loading import load_catalogue
from facetscore.catalogue.names import in_sentence
from facetscore.conversations.options import ReadOptions
from facetscore.conversations.reader import read_paths
from facetscore.embedding import Embedder
from facetscore.routing.index import build_index, open_index
from facetscore.routing.router import Router
from facetscore.routing.vector_store import VectorStore
from facetscore.settings import Settings

MANNERS = ["", "Open", "Hidden", "Sudden", "Lasting", "Growing", "Mild"]
SETTINGS = (
    "at work, at school, at home, online, in public, with friends, with strangers, with a partner, "
    "with children, with customers, about money, about health, about politics, about food, "
    "about the future, about technology, under pressure, after a mistake, in an argument, while travelling"
)


def grow(total):
    """Each is a narrower case of a real facet, and so competes with it for the same turns."""
    traits = sorted({row["name"] for row in known_names() if row.get("in_text") != "no"})
    cases = list(itertools.product(MANNERS, traits, SETTINGS.split(", ")))
    writer = csv.writer(sys.stdout)
    writer.writerow(["name", "definition"])
    for manner, trait, setting in random.Random(0).sample(cases, int(total) - len(builtin_rows())):
        name = f"{manner} {in_sentence(trait)} {setting}".strip()
        writer.writerow([name[0].upper() + name[1:], f"The speaker shows or describes {name.lower()}."])


def index(path, uri):
    start = time.perf_counter()
    embedder = Embedder(Settings().embedder)
    catalogue = load_catalogue(None, Path(path), lambda: VectorStore(uri, embedder))
    built = build_index(uri, catalogue, embedder)
    print(f"version {built.version}: {len(built.ids)} facets in {time.perf_counter() - start:.1f} s", _peak())


def lookup(version, uri, path):
    embedder = Embedder(Settings().embedder)
    router = Router(open_index(uri, version, embedder), embedder)
    times = []
    for turn in (turn for read in read_paths([path], ReadOptions.parse(None, None)) for turn in read.turns):
        start = time.perf_counter()
        router.plan(turn)
        times.append(1000 * (time.perf_counter() - start))
    print(f"{len(times)} turns: mean {fmean(times):.1f} ms, median {median(times):.1f} ms", _peak())


def _peak():
    return f"(peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB)"


if __name__ == "__main__":
    {"grow": grow, "index": index, "lookup": lookup}[sys.argv[1]](*sys.argv[2:])
