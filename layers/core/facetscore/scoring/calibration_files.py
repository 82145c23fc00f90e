"""Where calibrations are kept: the named file, else the user's latest for the model, else ours."""

import re
from pathlib import Path

from pydantic import ValidationError

from facetscore.errors import SetupError
from facetscore.scoring.calibration import Calibration
from facetscore.scoring.prompts import STANDARD, Wording
from facetscore.settings import Settings

SHIPPED = Path(__file__).parent / "calibrations"


def load_calibration(settings: Settings, model: str, wording: Wording = STANDARD) -> Calibration:
    if settings.calibration:
        named = _read(settings.calibration)
        if (named.model, named.prompt) != (model, wording.version):
            raise SetupError(
                f"{settings.calibration} is for {named.model} with prompt {named.prompt}, not {model} "
                f"with {wording.version}; run `facetscore calibrate` again, or unset FACETSCORE_CALIBRATION"
            )
        return named
    for folder in (settings.home / "calibrations", SHIPPED):
        if (path := folder / _name(model, wording.version)).exists() and (
            found := _read(path)
        ).prompt == wording.version:
            return found
    return Calibration(model=model, prompt=wording.version)


def save_calibration(settings: Settings, calibration: Calibration) -> Path:
    """Make it the model's latest. Every version stays, since stored scores name theirs."""
    latest = settings.home / "calibrations" / _name(calibration.model, calibration.prompt)
    kept, draft = latest.with_suffix(f".{calibration.version}.json"), latest.with_suffix(".draft")
    latest.parent.mkdir(parents=True, exist_ok=True)
    for path in (kept, draft):
        path.write_text(calibration.model_dump_json(indent=1, exclude_none=True) + "\n", encoding="utf-8")
    draft.replace(latest)
    return kept


def _name(model: str, prompt: str) -> str:
    """Another prompt's has a file of its own, as a rollback needs the standard one's."""
    return re.sub(r"[^\w.-]+", "--", model) + ("" if prompt == STANDARD.version else f"--{prompt}") + ".json"


def _read(path: Path) -> Calibration:
    try:
        return Calibration.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.errors()[0]["msg"]
        raise SetupError(f"calibration {path}: {cause}; `facetscore calibrate` writes a new one") from None
