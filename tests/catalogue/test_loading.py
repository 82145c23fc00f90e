import subprocess
import sys

import pytest

from facetscore.catalogue.builtin import gate_ids
from facetscore.catalogue.loading import builtin_catalogue, load_catalogue
from facetscore.errors import InputError

OURS = builtin_catalogue()


def test_our_catalogue_is_whole():
    assert len(OURS.facets) >= 400
    assert len({facet.category for facet in OURS.facets}) == 11
    assert {facet.gate for facet in OURS.facets} == {None, *gate_ids()}
    assert all(facet.definition and facet.question.endswith("?") and facet.examples for facet in OURS.facets)
    for role in ("user", "assistant"):
        assert sum(f.priority == "pinned" and f.speaker in (role, "both") for f in OURS.facets) <= 12


def test_our_catalogue_loads_without_the_libraries_that_zip_functions_lack():
    code = (
        "import sys, facetscore.routing.plan; from facetscore.catalogue.loading import load_catalogue;"
        "load_catalogue(None, None, None); print(sys.modules.keys() & {'numpy', 'onnxruntime', 'lancedb'})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_name_is_enough(parse):
    sorrow, language, declining = parse("Sorrow\nFoulLanguage\nTurning down requests").facets
    assert (sorrow.category, sorrow.direction, sorrow.gate) == ("emotion", "bad", "negative")
    assert sorrow.question == "Does the message express sorrow?"
    assert sorrow.anchors[0] == "Not expressed"
    assert (language.id, language.category, language.gate) == ("foul-language", "safety", "hostile")
    assert (declining.speaker, declining.gate) == ("assistant", "declining")


def test_columns_override_what_would_be_inferred(parse):
    [facet] = parse("name,category,gate,question,anchor_5\nSorrow,mine,none,Any woe?,Bereft").facets
    assert (facet.category, facet.gate, facet.question, facet.direction) == ("mine", None, "Any woe?", "bad")
    assert facet.anchors[3:] == ("Strong", "Bereft")


def test_one_of_our_names_brings_our_rubric_unless_it_is_redefined(parse):
    refusal, pride = parse("name,definition\nRefusal,\nPride,Celebrating being gay.").facets
    assert refusal == OURS["refusal"]
    assert pride.examples == ()


def test_rows_on_top_of_ours_change_or_add(parse):
    catalogue = parse("id,name,priority\nsarcasm,,none\n,Sorrow,", extend=True)
    assert catalogue["sarcasm"] == OURS["sarcasm"].model_copy(update={"priority": None})
    assert catalogue.by_id.keys() - OURS.by_id.keys() == {"sorrow"}
    assert catalogue["sorrow"].priority == "core"
    assert catalogue.version != OURS.version
    assert builtin_catalogue()["sarcasm"].priority == "pinned"


def test_a_long_list_is_not_all_core(parse):
    assert {facet.priority for facet in parse("\n".join(f"Habit {n}" for n in range(51))).facets} == {None}


def test_names_with_one_slug_stay_two_facets(parse):
    assert list(parse("C++\nC#").by_id) == ["c", "c-2"]


def test_a_missing_file_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        load_catalogue(tmp_path / "gone.csv", None, None)
