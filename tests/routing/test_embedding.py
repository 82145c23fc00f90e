import numpy as np
import pytest

from facetscore.embedding import Embedder
from facetscore.errors import SetupError


def test_a_vector_has_unit_length_and_does_not_depend_on_its_batch(services):
    texts = ["", "Hello", "A rather longer sentence, which pads the others.", "word " * 300]
    together = services.embedder.embed(texts)
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert np.allclose(together, [services.embedder.embed([text])[0] for text in texts], atol=1e-5)


def test_the_end_of_a_long_text_counts(services):
    start = "The committee met and read the minutes. " * 80
    plain, longer, topic = services.embedder.embed([start, start + "My dog is ill. " * 60, "A sick dog"])
    assert longer @ topic > plain @ topic + 0.1


def test_a_missing_or_damaged_model_names_the_fix(tmp_path):
    with pytest.raises(SetupError, match="FACETSCORE_EMBEDDER"):
        Embedder(str(tmp_path / "nowhere"))
    with pytest.raises(SetupError, match=r"has no tokenizer\.json"):
        Embedder(str(tmp_path))
    (tmp_path / "onnx").mkdir()
    for file in ("tokenizer.json", "onnx/model.onnx"):
        (tmp_path / file).write_text("junk")
    with pytest.raises(SetupError, match="cannot be loaded"):
        Embedder(str(tmp_path))
