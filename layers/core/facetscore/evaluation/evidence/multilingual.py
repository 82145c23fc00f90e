"""The fixed embedder of the evidence metric, from its published weights, so that figures stay comparable."""

from collections.abc import Sequence

from facetscore.embedding import Vectors, unit
from facetscore.errors import SetupError
from facetscore.judging.local.files import model_folder

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class MultilingualEmbedder:
    def __init__(self) -> None:
        try:
            import torch
            from transformers import AutoModel, AutoTokenizer, logging
        except ImportError:
            raise SetupError("`eval evidence` needs facetscore's `local` extra (`make install`)") from None
        logging.disable_progress_bar()
        folder = model_folder(MODEL)
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModel.from_pretrained(folder, dtype=torch.float32).requires_grad_(False)

    def embed(self, texts: Sequence[str]) -> Vectors:
        import torch

        sums = []
        for at in range(0, len(texts), 256):
            batch = self._tokenizer(
                list(texts[at : at + 256]), padding=True, truncation=True, return_tensors="pt"
            )
            sums.append((self._model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1))
        return unit(torch.cat(sums).numpy())
