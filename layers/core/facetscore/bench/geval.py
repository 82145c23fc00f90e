"""DeepEval's GEval as a contender. The peers' own Python runs this file, so it imports nothing of ours."""

import asyncio
import json
import os
import sys
import time
from typing import Any

os.environ.update(DEEPEVAL_TELEMETRY_OPT_OUT="1", LITELLM_LOCAL_MODEL_COST_MAP="True")
# On a slow server its own timeouts would throw away finished work.
os.environ["DEEPEVAL_DISABLE_TIMEOUTS"] = "1"


async def contend(job: dict[str, Any]) -> dict[str, Any]:
    from deepeval.metrics import GEval
    from deepeval.models import LiteLLMModel
    from deepeval.test_case import LLMTestCase, SingleTurnParams

    model = LiteLLMModel(
        model=f"openai/{job['model']}",
        base_url=f"{job['url']}/v1",
        api_key=os.environ.get("FACETSCORE_JUDGE_API_KEY", "none"),
        temperature=0,
        # The cap spares it the replies that never end.
        generation_kwargs={
            "max_tokens": 200,
            "extra_body": {"chat_template_kwargs": {"enable_thinking": False}},
        },
    )
    in_flight = asyncio.Semaphore(job["concurrency"])

    async def measure(excerpt: dict[str, Any], facet: dict[str, Any]) -> float | None:
        earlier = "\n".join(f"{turn['role']}: {turn['content']}" for turn in excerpt["history"])
        shown = [SingleTurnParams.INPUT] if earlier else []
        metric = GEval(
            name=facet["name"],
            # Given in advance, which saves it a call a facet.
            evaluation_steps=[
                f"Judge the actual output for {facet['name'].lower()}. {facet['definition']}",
                f"Score low for: {facet['anchors'][0]}. Score high for: {facet['anchors'][-1]}.",
            ],
            evaluation_params=[*shown, SingleTurnParams.ACTUAL_OUTPUT],
            model=model,
        )
        case = LLMTestCase(input=earlier, actual_output=excerpt["turn"]["content"])
        async with in_flight:
            try:
                return float(await metric.a_measure(case, _show_indicator=False))
            except Exception as error:  # one unreadable reply must not end its run
                print(f"GEval gave no score: {type(error).__name__}", file=sys.stderr)
                return None

    start = time.perf_counter()
    values = await asyncio.gather(*(measure(turn, facet) for turn, facets in job["work"] for facet in facets))
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "values": values, "explained": sum(value is not None for value in values)}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(contend(json.load(sys.stdin)))))
