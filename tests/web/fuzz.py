"""`python -m tests.web.fuzz [EXAMPLES]`: schemathesis against a local server of its own."""

import subprocess
import sys
import tempfile
from pathlib import Path

from facetscore.embedding import Embedder
from facetscore.pipeline.keys import create_key
from facetscore.settings import Settings
from infra.checks.corpus import FACETS
from tests.datasets.helpers import cycled, runner_on
from tests.pipeline.worlds import ANGRY, AT_RISK, Laptop, chat
from tests.web.client import served

# Not "valid data is accepted": no schema can say which JSON is a conversation, or which text a facet file.
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
CHECKS += ",response_headers_conformance,ignored_auth,unsupported_method"
# Most requests name a score that exists, so that they get past the 404.
CONFIG = """
[dictionaries]
keys = {{ values = ["{key}"] }}
turns = {{ values = [0] }}
facets = {{ values = ["anger", "joy"] }}
datasets = {{ values = ["quiz"] }}
versions = {{ values = [1, 2] }}
runs = {{ values = ["{run}"] }}

[parameters]
"path.key" = {{ dictionary = "keys", probability = 0.7 }}
"path.turn" = {{ dictionary = "turns", probability = 0.7 }}
facet = {{ dictionary = "facets", probability = 0.7 }}
"path.facet_id" = {{ dictionary = "facets", probability = 0.7 }}
"path.name" = {{ dictionary = "datasets", probability = 0.7 }}
"path.number" = {{ dictionary = "versions", probability = 0.7 }}
"path.run_id" = {{ dictionary = "runs", probability = 0.7 }}

[[operations]]
include-method = "DELETE"
parameters = {{ "path.key" = "{doomed}", "path.name" = "doomed" }}
"""


def main(examples="25"):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Path(folder)
        (home / "few.csv").write_text(FACETS)
        settings = Settings(home=home, facets=home / "few.csv")
        world = Laptop(settings, Embedder(settings.embedder))
        key, doomed = (world.score(chat(name, ANGRY, "Sorry.", AT_RISK)).key for name in "ab")
        runner_on(world, name="doomed")
        (home / "schemathesis.toml").write_text(CONFIG.format(key=key, doomed=doomed, run=cycled(world).id))
        header = f"Authorization: Bearer {create_key(world.store.keys, 'fuzz', ['admin'])}"
        with served(world.pipeline, keys=True) as url:
            command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"]
            command += ["--header", header, "--checks", CHECKS, "--max-examples", examples, "--seed", "1"]
            return subprocess.run([*command, "--phases", "examples,coverage,fuzzing"], cwd=home).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
