"""Runs many prompts through a model so that each shared token is computed once.

Prompts go into one tree. Its new nodes are packed into forward passes under a 4D mask that lets a
token see only its own ancestors, and their keys and values stay for later questions and turns.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import DynamicCache

from facetscore.judging.local.tree import ROOT, TokenTree

Tokens = list[int]

# cuDNN's kernel is planned anew for every shape, and no two passes have the same.
_KERNELS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class _Store(DynamicCache):
    """Keys and values by tree node. A pass writes at `start` and reads the nodes in `columns`."""

    def __init__(self, capacity: int) -> None:
        super().__init__()
        self.capacity = capacity
        self.slots: dict[int, torch.Tensor] = {}
        self.start = 0
        self.columns = torch.empty(0)

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, layer_idx: int, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        new = torch.stack([key_states, value_states])
        if layer_idx not in self.slots:
            self.slots[layer_idx] = new.new_empty(*new.shape[:-2], self.capacity, new.shape[-1])
        self.slots[layer_idx][..., self.start : self.start + new.shape[-2], :] = new
        keys, values = self.slots[layer_idx].index_select(-2, self.columns)
        return keys, values


class Engine:
    def __init__(self, model: Any, capacity: int, pass_size: int) -> None:
        self.model = model
        self.capacity = capacity
        self.pass_size = pass_size
        self.tokens_computed = 0
        self._tree = TokenTree()
        self._store = _Store(capacity)
        self._states = torch.empty(capacity, model.config.hidden_size, dtype=model.dtype, device=model.device)
        self._done = 0

    @torch.inference_mode()
    def logprobs(self, prompts: Sequence[Tokens], wanted: list[int]) -> list[list[float]]:
        """The log-probability that each wanted token comes next, for each prompt."""
        head = self.model.get_output_embeddings()
        rows: list[torch.Tensor] = []
        labels = torch.tensor(wanted, dtype=torch.long, device=self._states.device)
        for ends in self._batches(prompts, spare=0):
            for at in range(0, len(ends), 64):
                states = self._states[ends[at : at + 64]]
                # The whole vocabulary is needed only to see how much the labels hold between them.
                logits = head(states).float()
                # 16-bit logits move in steps of 0.125, too coarse for the labels themselves.
                logits[:, labels] = states.float() @ head.weight[labels].float().T
                rows.append(logits[:, labels] - logits.logsumexp(-1, keepdim=True))
        return [row for part in rows for row in part.tolist()]

    @torch.inference_mode()
    def generate(
        self, prompts: Sequence[Tokens], limit: int, temperature: float, finished: Callable[[Tokens], bool]
    ) -> list[list[int]]:
        """Continue the prompts side by side, one pass a token."""
        replies: list[list[int]] = []
        for ends in self._batches(prompts, spare=limit):
            live = dict(enumerate(ends, start=len(replies)))
            replies += [[] for _ in ends]
            while live:
                self._compute()
                logits = self.model.get_output_embeddings()(self._states[list(live.values())]).float()
                if temperature:
                    chosen = torch.multinomial((logits / temperature).softmax(-1), 1)[:, 0]
                else:
                    chosen = logits.argmax(-1)
                for row, token in zip(list(live), chosen.tolist(), strict=True):
                    replies[row].append(token)
                    if len(replies[row]) == limit or finished(replies[row]):
                        del live[row]
                    else:
                        live[row] = self._tree.add([token], live[row])
        return replies

    def forget(self) -> None:
        self._tree, self._done = TokenTree(), 0

    def _batches(self, prompts: Sequence[Tokens], spare: int) -> Iterator[list[int]]:
        """Compute as many prompts as fit, with `spare` slots each, and yield their last nodes."""
        ends: list[int] = []
        for prompt in prompts:
            node, known = self._tree.find(prompt)
            if len(self._tree) + len(prompt) - known + spare * (len(ends) + 1) > self.capacity:
                if ends:
                    self._compute()
                    yield ends
                    ends = []
                node = self._free(node, len(prompt) - known + spare)
            ends.append(self._tree.add(prompt[known:], node))
        self._compute()
        yield ends

    def _free(self, node: int, needed: int) -> int:
        """Drop the oldest branches, or all but the path to `node` if need be. Returns its new number."""
        self._compute()
        size = len(self._tree)
        keep = self._tree.ancestry([node, *range(max(size - self.capacity // 3, 0), size)])
        if len(keep) + needed > self.capacity:
            keep = self._tree.ancestry([node])
        kept = torch.tensor(keep, dtype=torch.long, device=self._states.device)
        for slots in (self._states, *self._store.slots.values()):
            slots[..., : len(keep), :] = slots[..., kept, :]
        self._tree, self._done = self._tree.pruned(keep), len(keep)
        return node if node == ROOT else keep.index(node)

    @sdpa_kernel(_KERNELS)
    def _compute(self) -> None:
        device, dtype = self.model.device, self.model.dtype
        while pending := len(self._tree) - self._done:
            # Equal passes, since a short last one would read all the weights for a few tokens.
            passes = -(-pending // self.pass_size)
            start, stop = self._done, self._done + -(-pending // passes)
            columns, visible = self._tree.visibility(start, stop)
            mask = torch.full(visible.shape, torch.finfo(dtype).min, dtype=dtype, device=device)
            mask.masked_fill_(torch.from_numpy(visible).to(device), 0)
            self._store.start, self._store.columns = start, torch.tensor(columns, device=device)
            # By position: the fourth argument's name differs between releases of transformers.
            self._states[start:stop] = self.model.base_model(
                torch.tensor([self._tree.tokens[start:stop]], device=device),
                mask[None, None],
                torch.tensor([self._tree.positions[start:stop]], device=device),
                self._store,
            ).last_hidden_state[0]
            self.tokens_computed += stop - start
            self._done = stop
