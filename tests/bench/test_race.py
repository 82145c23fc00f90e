"""The benchmark's own bookkeeping, on the scripted server and with a stand-in for the peer."""

import json
import sys

import pytest
from typer.testing import CliRunner

from facetscore.cli.commands.bench import app
from tests.support.judge_server import JudgeServer

PEER = f"""#!{sys.executable}
import json, sys
job = json.load(sys.stdin)
values = [len(turn["turn"]["content"]) for turn, facets in job["work"] for _ in facets]
print(json.dumps({{"seconds": len(values) / job["concurrency"], "values": values}}))
"""


class BenchServer(JudgeServer):
    def answer(self, path, request):
        if path == "/reset_prefix_cache":
            return 200, {}
        if path == "/v1/chat/completions":
            top = [{"token": "3", "logprob": -0.1}]
            return 200, {"choices": [{"logprobs": {"content": [{"top_logprobs": top}]}}]}
        if path == "/metrics":
            asked = self.requests.count("/v1/chat/completions")
            return 200, f"vllm:prompt_tokens_total {10 * asked}\nvllm:prefix_cache_hits_total {3 * asked}"
        return super().answer(path, request)


def test_each_peer_is_held_at_its_best_concurrency(tmp_path, monkeypatch):
    peer, labels = tmp_path / "python", tmp_path / "labels.csv"
    peer.write_text(PEER)
    peer.chmod(0o755)
    labels.write_text(
        "text,anger\n" + "".join(f"{'Sheer anger' if n % 2 else 'Hi'} {n},{n % 2}\n" for n in range(20))
    )
    with BenchServer() as server:
        monkeypatch.setenv("FACETSCORE_JUDGE", "vllm")
        monkeypatch.setenv("FACETSCORE_JUDGE_URL", server.url)
        options = ["--peer-python", str(peer), "--turns", "1", "--concurrency", "4", "--concurrency", "2"]
        done = CliRunner().invoke(app, [str(labels), *options], catch_exceptions=False)
    result = json.loads(done.stdout.splitlines()[-1])
    ours, _, explained, one_token, geval = result["standings"]
    assert (geval["concurrency"], geval["scores_a_second"]) == (4, 4)
    assert result["vs_geval"] == pytest.approx(ours["scores_a_second"] / 4, abs=0.01)
    assert (ours["explained"], explained["explained"], one_token["computed_a_score"]) == (0, 1, 7)
    assert [s["agreement"]["labels:anger"] for s in (ours, one_token, geval)] == [1, 0.5, 1]
    assert geval["peak_mib"] < ours["peak_mib"]
