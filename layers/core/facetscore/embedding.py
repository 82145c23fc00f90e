"""Text to unit vectors, with a sentence-transformers model in ONNX form."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from facetscore.errors import SetupError

Vectors = NDArray[np.float32]

# The length that the MiniLM models were trained on, less the two marks around a text.
WINDOW = 126
BATCH_TOKENS = 1024


class Embeds(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors: ...


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


class Embedder:
    """`model` is a hub name or a folder, holding `tokenizer.json` and `onnx/model.onnx`."""

    def __init__(self, model: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        self.model = model
        tokenizer = _fetch(model, "tokenizer.json")
        self._weights = _fetch(model, "onnx/model.onnx")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(os.cpu_count() or 1, 4)
        # An idle thread that spins takes a core from the judge.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._session = onnxruntime.InferenceSession(self._weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower base class
            raise SetupError(
                f"embedder {model!r} cannot be loaded; delete {tokenizer.parent} and download it again"
            ) from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    @cached_property
    def fingerprint(self) -> str:
        """Names the weights, wherever they were loaded from. Vectors compare only within one fingerprint."""
        with self._weights.open("rb") as weights:
            return hashlib.file_digest(weights, "sha256").hexdigest()[:8]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text: the mean over all of its tokens, read a window at a time."""
        # Pieces of one length need no padding, which saves work and keeps a batch from changing a result.
        by_length: defaultdict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        for row, text in enumerate(texts):
            first, *body, last = self._tokenizer.encode(text).ids
            for at in range(0, len(body) or 1, WINDOW):
                piece = [first, *body[at : at + WINDOW], last]
                by_length[len(piece)].append((row, piece))
        sums = np.zeros((len(texts), self._session.get_outputs()[0].shape[-1]), np.float32)
        for length, pieces in by_length.items():
            step = BATCH_TOKENS // length
            for at in range(0, len(pieces), step):
                rows, batch = zip(*pieces[at : at + step], strict=True)
                np.add.at(sums, list(rows), self._token_vectors(np.array(batch, np.int64)).sum(axis=1))
        return unit(sums)

    def _token_vectors(self, ids: NDArray[np.int64]) -> Vectors:
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        feed = {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()}
        vectors: Vectors = self._session.run(None, feed)[0]
        return vectors


def _fetch(model: str, file: str) -> Path:
    folder = Path(model).expanduser()
    if folder.is_dir():
        if not (folder / file).is_file():
            raise SetupError(f"embedder folder {model} has no {file}; add it, or unset FACETSCORE_EMBEDDER")
        return folder / file

    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    try:
        cached = try_to_load_from_cache(model, file)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, file))
    except (OSError, ValueError, EntryNotFoundError) as error:
        raise SetupError(
            f"embedder {model!r}: cannot download {file}; check the name and the connection, "
            "or set FACETSCORE_EMBEDDER to a folder that holds tokenizer.json and onnx/model.onnx"
        ) from error
