import csv
import io
import json

import pytest
from typer.testing import CliRunner

from facetscore.bootstrap import Services
from facetscore.catalogue.loading import builtin_catalogue, load_catalogue
from facetscore.cli.main import app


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


def test_enrich_fills_only_gaps_and_only_with_drafts_that_it_can_read(facets, monkeypatch):
    class Drafter:
        def write(self, prompts, max_tokens):
            draft = " Drafted.\n1. a\n2. b\n3. c\n4. d\n5. e\nAnything else?"
            return ["I cannot" if "Whimsy" in prompt.text else draft for prompt in prompts]

    monkeypatch.setattr(Services, "judge", Drafter())
    result = facets("build", "--enrich", text="name,definition,anchor_5\nGusto,,\nFury,Mine.,Livid\nWhimsy,,")
    gusto, fury, whimsy = csv.DictReader(io.StringIO(result.stdout))
    assert (gusto["definition"], gusto["anchor_1"], gusto["anchor_5"]) == ("Drafted.", "a", "e")
    assert (fury["definition"], fury["anchor_1"], fury["anchor_5"]) == ("Mine.", "a", "Livid")
    assert whimsy["anchor_1"] == ""
