"""Finds a model's files, downloading them the first time only."""

from pathlib import Path

from facetscore.errors import SetupError

_PATTERNS = ["*.json", "*.safetensors", "*.jinja", "*.txt", "tokenizer.model"]


def model_folder(model: str) -> Path:
    if (folder := Path(model).expanduser()).is_dir():
        return folder

    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(model, "config.json")
        if isinstance(config, str) and _complete(Path(config).parent):
            return Path(config).parent
        return Path(snapshot_download(model, allow_patterns=_PATTERNS, ignore_patterns=["*/*"]))
    except Exception as error:  # the hub's errors share no narrower base class
        raise SetupError(
            f"model {model!r} cannot be downloaded ({type(error).__name__}); check the name and the "
            "connection, or set FACETSCORE_JUDGE_MODEL to a folder that holds the model"
        ) from error


def _complete(folder: Path) -> bool:
    """Whether an earlier download finished. A shard's name ends in how many there are."""
    shards = [path.stem.partition("-of-")[2] or "1" for path in folder.glob("model*.safetensors")]
    return bool(shards) and len(shards) == int(shards[0]) and (folder / "tokenizer_config.json").exists()
