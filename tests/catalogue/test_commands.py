import csv
import io
import json

import pytest
from typer.testing import CliRunner

from facetscore.bootstrap import Services
from facetscore.catalogue.builtin import ANCHORS
from facetscore.catalogue.loading import builtin_catalogue, load_catalogue
from facetscore.cli.main import app
from facetscore.judging.port import Readout


@pytest.fixture
def facets(tmp_path):
    """Runs `facetscore facets`, with a catalogue of this text if there is one."""

    def run(*words, text=None):
        if text:
            (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
            words += ("--facets", str(tmp_path / "mine.csv"))
        return CliRunner().invoke(app, ["facets", *words], catch_exceptions=False)

    return run


def test_list_gives_a_line_a_facet(facets):
    listed = facets("list", "--format", "jsonl", "--category", "Safety").stdout.splitlines()
    ours = [facet.id for facet in builtin_catalogue().facets if facet.category == "safety"]
    assert [json.loads(line)["id"] for line in listed] == ours


def test_the_csv_listing_loads_again_unchanged_and_needs_no_model(facets, tmp_path):
    (tmp_path / "all.csv").write_text(facets("list", "--format", "csv").stdout, encoding="utf-8")
    assert load_catalogue(tmp_path / "all.csv", None, None).version == builtin_catalogue().version


def test_a_listing_holds_no_formulas(facets):
    assert ",'=1+1," in facets("list", "--format", "csv", text="=1+1").stdout


def test_show_gives_the_question_and_the_rubric(facets):
    refusal, shown = builtin_catalogue()["refusal"], facets("show", "Refusal").stdout
    assert all(text in shown for text in (refusal.question, *refusal.anchors))


def test_our_catalogue_passes_the_check(facets):
    result = facets("check")
    assert (result.exit_code, result.stdout) == (0, "")


def test_the_check_finds_each_kind_of_fault(facets):
    text = """name,anchor_1,anchor_2,anchor_3,anchor_4,anchor_5
Gusto,None,Slight,Clear,Strong,Extreme
Risk taking
Risk-taking behaviour
Serum potassium
Reported blood pressure
Sorrow,None,,Clear,Strong,Extreme
Fury,Extreme rage,Strong rage,Clear rage,Mild rage,No rage
Whimsy,1 - a,2 - b,4 - c,3 - d,5 - e
"""
    result = facets("check", "--json", text=text)
    assert result.exit_code == 1
    assert {finding["facet"]: finding["problem"] for finding in json.loads(result.stdout)["findings"]} == {
        "risk-taking-behaviour": "near-duplicate",
        "serum-potassium": "not-in-text",
        "sorrow": "missing-anchors",
        "fury": "unordered-anchors",
        "whimsy": "unordered-anchors",
    }


class Drafter:
    """Drafts what it is given, and takes the description with an exclamation mark to show more."""

    def __init__(self, **anchors):
        self.anchors = anchors

    def write(self, prompts, max_tokens):
        scales = (self.anchors[prompt.text.split()[1].rstrip(":")] for prompt in prompts)
        return [
            " Drafted." + "".join(f"\n{n}. {text}" for n, text in enumerate(scale, 1)) + "\nAnything else?"
            for scale in scales
        ]

    def read(self, prompts, labels):
        pairs = (prompt.text.splitlines()[1:3] for prompt in prompts)
        # It leans to A, as small models do.
        return [Readout((0.3 + 0.6 * ("!" in a), 0.01 + 0.08 * ("!" in b))) for a, b in pairs]


def enriched(facets, monkeypatch, text, **anchors):
    monkeypatch.setattr(Services, "judge", Drafter(**anchors))
    rows = csv.DictReader(io.StringIO(facets("build", "--enrich", text=text).stdout))
    return [[row[column] for column in ("definition", *ANCHORS)] for row in rows]


def test_enrich_fills_only_gaps_and_only_with_drafts_that_it_can_read(facets, monkeypatch):
    text = "name,definition,anchor_5\nGusto,,\nFury,Mine.,Livid\nWhimsy,,"
    gusto, fury, whimsy = enriched(facets, monkeypatch, text, Gusto="abcde", Fury="abcde", Whimsy="ab")
    assert gusto == ["Drafted.", *"abcde"]
    assert fury == ["Mine.", *"abcd", "Livid"]
    assert whimsy[1:] == [""] * 5


def test_enrich_turns_a_reversed_draft_round_and_drops_a_jumbled_one(facets, monkeypatch):
    jumbled = ["None", "Extreme", "Mild", "Strong", "Clear"]
    gusto, fury, whimsy = enriched(
        facets, monkeypatch, "Gusto\nFury\nWhimsy", Gusto="abcd!", Fury="!dcba", Whimsy=jumbled
    )
    assert gusto == fury == ["Drafted.", *"abcd!"]
    assert whimsy == ["Drafted.", *[""] * 5]


def test_the_judge_finds_a_reversed_scale_that_the_wording_hides(facets, monkeypatch):
    monkeypatch.setattr(Services, "judge", Drafter())
    text = f"name,{','.join(ANCHORS)}\nGusto,a,b,c,d,!\nFury,!,d,c,b,a\nWhimsy,a,b,c,d,e\nZeal"
    assert "--ask-judge" in facets("check", text=text).stderr
    result = facets("check", "--ask-judge", text=text)
    assert result.exit_code == 1
    assert [line.split(": ")[:2] for line in result.stdout.splitlines()] == [["fury", "unordered-anchors"]]
