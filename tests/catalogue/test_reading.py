import io

import pytest

from facetscore.catalogue import reading
from facetscore.errors import InputError, LimitError


def read(text):
    return reading.read_rows(io.BytesIO(text.encode()), "mine.csv")


@pytest.mark.parametrize(
    "text",
    [
        'Zest\n"Firm, but fair"\nGrit',
        "Zest\nFirm, but fair\nGrit\n",
        '\ufeffFacets,,\r\nZest,,\r\n,,\r\n"Firm, but fair",,\r\nGrit,,\r\n',
        "FACETS;;\nZest;;\nFirm, but fair;;\nGrit;;\n",
        "sep=;\nZest;;\nFirm, but fair;;\nGrit;;\n",
        "Zest\t\rFirm, but fair\t\rGrit\t\r",
        "Our list\n\nFacet name\tOwner\nZest\tAna\nFirm, but fair\tBo\nGrit\t\n",
        ',Facets\n0,Zest\n1,"Firm, but fair"\n2,Grit\n',
        '1,Zest\n2,"Firm, but fair"\n3,Grit\n',
        "Facets\n1. Zest\nFirm, but fair:\nFacets\nZEST\nGrit\n4. grit\n",
        "```csv\n# draft\nZest\nFirm, but fair\nGrit\n```\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(text):
    assert read(text) == [{"name": "Zest"}, {"name": "Firm, but fair"}, {"name": "Grit"}]


@pytest.mark.parametrize("header", ["id", "Id", "Our list\n\nID;;", "Facet ID,"])
def test_a_column_of_ids_alone_is_no_list_of_names(header):
    assert read(f"{header}\nsarcasm\nSelf-Harm\n") == [{"id": "sarcasm"}, {"id": "self-harm"}]


def test_the_id_further_down_a_list_is_a_name():
    assert read("Ego\nId\nSuperego") == [{"name": "Ego"}, {"name": "Id"}, {"name": "Superego"}]


def test_columns_are_known_by_their_usual_spellings():
    assert read(
        "Facet;Description;Role;Direction;Category;Level 1\nZest;Gusto.;Agent;Neither;My Group;Flat"
    ) == [
        {
            "name": "Zest",
            "definition": "Gusto.",
            "speaker": "assistant",
            "direction": "neutral",
            "category": "my_group",
            "anchor_1": "Flat",
        }
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Facets\n\n", "no facets"),
        ("Zest,Gusto", "line 1: several columns need a header"),
        ("name,speaker\nZest,nobody", "line 2: the speaker must be one of user, assistant, both"),
        ("name,gate\nZest,happy", "line 2: the gate must be one of hostile"),
        ("name,speker\nZest,user", "rename it, to 'speaker'"),
        ("name,facet\nZest,Grit", "two columns give the name"),
        ("name,definition\n,Gusto", "line 2: the facet has no name"),
        ("id\n1\n2", "line 2: the facet has no name"),
        ("name,definition\nZest,Gusto, mostly", "line 2: more cells than the header"),
        ("id,name\na,Zest\nA,Grit", "line 3: its id is already used on line 2"),
        ("Z\0e\0st", "control characters"),
        ("Zest " * 50, "over the limit of 200"),
    ],
)
def test_a_bad_file_names_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=f"^mine.csv: .*{message}"):
        read(text)


def test_too_many_facets_are_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_FACETS", 2)
    with pytest.raises(LimitError):
        read("Zest\nGrit\nTact")
