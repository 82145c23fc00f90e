"""Text to unit vectors, with a sentence-transformers model in ONNX form."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from facetscore.errors import SetupError

Vectors = NDArray[np.float32]
# The position of a text, and a window of its tokens.
Piece = tuple[int, list[int]]

# The length that the MiniLM models were trained on, less the two marks around a text.
WINDOW = 126
BATCH_TOKENS = 512
BATCH_PADDING = 12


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
            whole_texts = json.loads(tokenizer.read_bytes()) | {"padding": None, "truncation": None}
            loaded: Any = Tokenizer.from_str(json.dumps(whole_texts))
            self._session = onnxruntime.InferenceSession(self._weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower base class
            raise SetupError(
                f"embedder {model!r} cannot be loaded; delete {tokenizer.parent} and download it again"
            ) from error
        # tokenizers 1.x encodes only once compiled; 0.x, which transformers needs, has no such step.
        self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded
        self.size: int = self._token_sums(self._pieces("")).shape[1]

    @cached_property
    def fingerprint(self) -> str:
        """Names the weights, wherever they were loaded from. Vectors compare only within one fingerprint."""
        with self._weights.open("rb") as weights:
            return hashlib.file_digest(weights, "sha256").hexdigest()[:8]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text: the mean over all of its tokens, read a window at a time."""
        pieces = [(row, piece) for row, text in enumerate(texts) for piece in self._pieces(text)]
        sums = np.zeros((len(texts), self.size), np.float32)
        for batch in _batches(pieces):
            np.add.at(sums, [row for row, _ in batch], self._token_sums([piece for _, piece in batch]))
        return unit(sums)

    def _pieces(self, text: str) -> list[list[int]]:
        first, *body, last = self._tokenizer.encode(text).ids
        return [[first, *body[at : at + WINDOW], last] for at in range(0, len(body) or 1, WINDOW)]

    def _token_sums(self, pieces: list[list[int]]) -> Vectors:
        lengths = np.array([[len(piece)] for piece in pieces])
        mask = np.arange(lengths.max()) < lengths
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(pieces)
        offered = {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": 0 * ids}
        feed = {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()}
        sums: Vectors = self._session.run(None, feed)[0].sum(axis=1, where=mask[..., None])
        return sums


def _batches(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Pieces of like length together: a batch ends where padding it would cost more than another run."""
    batch: list[Piece] = []
    tokens = 0
    for row, piece in sorted(pieces, key=lambda item: len(item[1])):
        if len(batch) * len(piece) > min(BATCH_TOKENS, tokens + BATCH_PADDING):
            yield batch
            batch, tokens = [], 0
        batch.append((row, piece))
        tokens += len(piece)
    if batch:
        yield batch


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
