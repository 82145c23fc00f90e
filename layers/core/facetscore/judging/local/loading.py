"""Loads a model onto the best device at hand, in a number type that is fast there."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from facetscore.errors import SetupError
from facetscore.judging.local import attention
from facetscore.judging.local.engine import Engine
from facetscore.judging.local.int8 import quantize
from facetscore.settings import Precision

# Tokens a forward pass. On a CPU, attention between unrelated prompts outweighs any gain from more.
_PASS_SIZE = {"cpu": 256, "mps": 1024, "cuda": 2048}


def choose(precision: Precision) -> tuple[str, torch.dtype, bool]:
    """The device, the float type, and whether linear layers run in 8 bits."""
    int8 = False
    if torch.cuda.is_available():
        device = "cuda"
        dtype = torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    elif torch.backends.mps.is_available():
        device, dtype = "mps", torch.float16
    else:
        has = torch.cpu.get_capabilities().get
        device = "cpu"
        dtype = torch.bfloat16 if has("avx512_bf16") or has("amx_bf16") or has("bf16") else torch.float32
        int8 = bool(has("avx512_vnni") or has("avx_vnni"))
    if precision == "int8" and not int8:
        raise SetupError("int8 needs an x86 CPU with VNNI and no GPU; unset FACETSCORE_JUDGE_PRECISION")
    if precision in ("auto", "int8"):
        return device, dtype, int8
    return device, getattr(torch, precision), False


def load(folder: Path, precision: Precision, context: int) -> tuple[Any, Engine]:
    """The tokenizer, and an engine with room for two prompts of the longest length."""
    logging.disable_progress_bar()
    device, dtype, int8 = choose(precision)
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder)
        model: Any = AutoModelForCausalLM.from_pretrained(
            folder,
            dtype="auto" if int8 else dtype,
            attn_implementation=attention.NAME if device == "cpu" else "sdpa",
        )
    except (OSError, ValueError) as error:
        raise SetupError(
            f"{folder} holds no language model that transformers can load; check FACETSCORE_JUDGE_MODEL"
        ) from error
    if tokenizer.chat_template is None:
        raise SetupError(f"{folder} has no chat template; set FACETSCORE_JUDGE_MODEL to an instruct model")
    # The packing mask replaces the model's own, so a sliding window or a recurrent layer would be misread.
    if set(getattr(model.config, "layer_types", None) or ()) - {"full_attention"}:
        raise SetupError(
            f"{folder} has layers without full attention; serve it with vLLM, llama.cpp or Ollama"
        )
    if int8:
        quantize(model, dtype)
    return tokenizer, Engine(model.to(device).eval(), 2 * context, _PASS_SIZE[device])
