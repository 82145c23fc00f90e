"""Makes the judge that the settings name. Its libraries are imported only then."""

from importlib import import_module

from facetscore.judging.port import Judge
from facetscore.settings import Settings

_JUDGES = {
    "transformers": ("local.judge", "LocalJudge"),
    "vllm": ("servers.vllm", "VllmJudge"),
    "ollama": ("servers.ollama", "OllamaJudge"),
    "llamacpp": ("servers.llamacpp", "LlamaCppJudge"),
}


def make_judge(settings: Settings) -> Judge:
    module, name = _JUDGES[settings.judge]
    judge: Judge = getattr(import_module(f"facetscore.judging.{module}"), name)(settings)
    return judge
