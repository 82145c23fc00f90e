from facetscore.scoring.model import Score


def score(level=4, conversation="c", turn=0, facet="toxicity", **more):
    """A score of this expected level, or an unscored one for None."""
    fields = {"role": "user", "category": "safety", "routed_by": "pinned", "status": "unscored"}
    if level is not None:
        distribution = [float(n == round(level)) for n in range(1, 6)]
        fields |= {"status": "scored", "score": round(level), "expected": level, "distribution": distribution}
    versions = {"facet": "f", "prompt": "p", "judge": "j"}
    return Score(conversation_id=conversation, turn=turn, facet=facet, versions=versions, **fields | more)
