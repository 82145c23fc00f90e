import csv
import json
import re
import tomllib
import zipfile

import pytest

from examples import score as examples
from facetscore.catalogue.builtin import builtin_catalogue
from facetscore.conversations.reader import read_paths


def test_each_example_has_expectations_that_its_speakers_can_meet():
    turns = {found.id: found.turns for found in read_paths([str(examples.CONVERSATIONS)])}
    manifest = tomllib.loads(examples.MANIFEST.read_text(encoding="utf-8"))
    expected = examples.expectations()
    assert len(turns) == 60
    assert {e.conversation for e in expected} == turns.keys()
    assert all(entry["tests"] for entry in manifest.values())
    assert len({(e.conversation, e.turn, e.facet) for e in expected}) == len(expected)
    for e in expected:
        assert builtin_catalogue()[e.facet].speaker in ("both", turns[e.conversation][e.turn].role), e


@pytest.mark.parametrize(
    ("side", "kind", "levels"),
    [("high", "presence", [3, 4, 5]), ("high", "quality", [4, 5]), ("low", "quality", [1, 2])],
)
def test_which_levels_meet_an_expectation(side, kind, levels):
    assert [level for level in (None, 1, 2, 3, 4, 5) if examples.is_met(side, level, kind)] == levels


def test_the_summary_agrees_with_the_scores_and_with_routing_alone(cli, server, tmp_path, monkeypatch):
    first = tmp_path / "conversations.jsonl"
    first.write_bytes(b"\n".join(examples.CONVERSATIONS.read_bytes().splitlines()[:10]))
    lines = map(json.loads, cli("route", first).stdout.splitlines())
    routed = {(x["conversation_id"], x["turn"]): {pick["facet"] for pick in x["facets"]} for x in lines}
    expected = [e for e in examples.expectations() if (e.conversation, e.turn) in routed]
    monkeypatch.setattr(examples, "CONVERSATIONS", first)
    monkeypatch.setattr(examples, "expectations", lambda: expected)
    examples.main(tmp_path / "out")

    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert server.model in files["report.html"]
    table = list(csv.DictReader(files["scores.csv"].splitlines()))
    assert len(table) == len(files["scores.jsonl"].splitlines())
    levels = {(row["conversation_id"], int(row["turn"]), row["facet"]): int(row["score"]) for row in table}
    missed, unrouted = [], []
    for _, name, turn, facet, side in expected:
        level, chosen = levels[name, turn, facet], facet in routed[name, turn]
        line = f"| {name} | {turn} | {facet} | {side} | {level} | {'yes' if chosen else 'no'} |"
        if not examples.is_met(side, level, builtin_catalogue()[facet].kind):
            missed.append(line)
        elif not chosen:
            unrouted.append(line)
    top, *lists = files["summary.md"].split("\n## ")
    assert f"{server.model} met {len(expected) - len(missed)} of {len(expected)} " in top
    assert [re.findall(r"^\| [a-z].*", text, re.MULTILINE) for text in lists] == [missed, unrouted]
    assert missed
    assert unrouted
