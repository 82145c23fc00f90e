"""`facetscore route`."""

import json

import typer

from facetscore.cli import options, reading

app = typer.Typer()


@app.command()
def route(
    files: reading.Files,
    turns: options.Turns = "all",
    top_k: options.TopK = None,
    no_pins: options.NoPins = False,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    no_cache: options.NoCache = False,
    judge: options.JudgeKind = None,
    judge_url: options.JudgeUrl = None,
    judge_model: options.JudgeModel = None,
    speakers: reading.Speakers = None,
    columns: reading.Columns = None,
) -> None:
    """Print the facets that each turn would be scored on, a line a turn. The judge answers the gates."""
    from facetscore.evaluation.routing_turns import route_turns
    from facetscore.scoring.excerpt import excerpts

    services = options.services(
        top_k=top_k,
        facets=facets,
        add_facets=add_facets,
        no_cache=no_cache,
        judge=judge,
        judge_url=judge_url,
        judge_model=judge_model,
        speakers=speakers,
        columns=columns,
    )
    inputs = reading.Inputs(files, services.settings)
    every = (excerpt for conversation in inputs for excerpt in excerpts(conversation, turns))
    for routed in route_turns(services, every, pins=not no_pins):
        line = {
            "conversation_id": routed.excerpt.conversation_id,
            "turn": routed.excerpt.index,
            "facets": [pick.model_dump() for pick in routed.picks],
            "questions": routed.questions,
            "gates": routed.gates,
        }
        print(json.dumps(line), flush=True)
    inputs.finish()
