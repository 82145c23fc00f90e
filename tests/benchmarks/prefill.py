import timeit

import torch


@torch.inference_mode()
def prefill_rate(engine):
    """Tokens a second of the model's own causal forward pass, with nothing of ours around it."""
    tokens = torch.randint(1000, (1, engine.pass_size), device=engine.model.device)
    passes = timeit.repeat(
        lambda: engine.model.base_model(tokens, use_cache=False)[0][0, -1].cpu(), number=1, repeat=4
    )
    return engine.pass_size / sorted(passes)[1]
