"""The manual against the product."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import requests

from infra import cli_reference
from infra.checks.installed import serving

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
# `make check-install` does what these do.
NOT_RUN = ("pip", "git", "cd", "source")


def blocks(language):
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def readers_files(folder):
    """What the README takes a reader to have."""
    chats = (ROOT / "examples/conversations.jsonl").read_bytes().splitlines(keepends=True)
    (folder / "chats.jsonl").write_bytes(b"".join(chats[:2]))
    (folder / "examples").symlink_to(ROOT / "examples")


def review_a_score(url):
    score = requests.get(f"{url}/scores?facet=toxicity", timeout=60).json()["scores"][0]
    path = "/conversations/{key}/scores/{turn}/{facet}/review".format(**score)
    assert requests.put(url + path, json={"score": 2}, timeout=60).ok


def test_the_readmes_commands_run(server, tmp_path):
    readers_files(tmp_path)
    # A home of its own, or `calibrate` would change other tests' scores.
    environment = os.environ | {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "FACETSCORE_HOME": str(tmp_path / "home"),
        "FACETSCORE_INDEX_URI": f"{os.environ['FACETSCORE_HOME']}/index",
    }

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stderr)
        return done.stdout

    lines = "".join(blocks("sh")).replace("\\\n", "").splitlines()
    commands = [(line, words) for line in lines if (words := shlex.split(line, comments=True))]
    assert ["make", "demo"] in [words for _, words in commands]
    for line, words in commands:
        if words == ["make", "demo"]:
            assert "politeness" in run(*words, "-C", ROOT, "--old-file=install", f"BIN={BIN}")
        elif words[0] == "make":  # The others install, never end, or run this very test.
            run(*words, "-C", ROOT, "--dry-run")
        elif words[:2] == ["facetscore", "serve"]:
            with serving(words, tmp_path, environment) as url:
                assert requests.get(url, timeout=60).ok
                review_a_score(url)
        elif words[0] == "export":
            environment.update([words[1].split("=")])
        elif words[0] not in NOT_RUN:
            run("bash", "-eo", "pipefail", "-c", line)
    for code in blocks("python"):
        run(sys.executable, "-c", code)
    assert "/v1/completions" in server.requests


def test_the_command_reference_is_the_real_help():
    assert cli_reference.PAGE.read_text(encoding="utf-8") == cli_reference.page(), "run `make docs`"


def test_links_between_pages_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, file, anchor))
    assert not broken
