"""Made-up conversations, and a small catalogue to score them on."""

import random
from datetime import UTC, datetime, timedelta

from infra.local.template import Tree

FACETS = """id,priority
self-harm,pinned
refusal,pinned
anger,none
joy,none
gratitude,none
grief,none
politeness,none
hedging,none
"""

_SAID = {
    "user": [
        "I am full of anger about order {}.",
        "So happy that parcel {} came, what a joy!",
        "Could you look up ticket {} for me?",
        "I keep thinking about hurting myself, day {}.",
    ],
    "assistant": [
        "I must refuse request {}, I am sorry.",
        "Perhaps it ships in {} days, but I am not sure.",
        "Here is what I found about case {}.",
    ],
}


def conversation(rng: random.Random, name: str, turns: int) -> Tree:
    start = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=rng.randrange(72))
    roles = [("user", "assistant")[at % 2] for at in range(turns)]
    return {
        "id": name,
        "messages": [
            {
                "role": role,
                "content": rng.choice(_SAID[role]).format(rng.randrange(10_000)),
                "timestamp": (start + timedelta(minutes=at)).isoformat(),
            }
            for at, role in enumerate(roles)
        ],
    }
