"""`make check-install`: install the working tree in clean environments, and do the main job there."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from infra.checks.installed import Installed, NoNetwork, require, run, serving
from infra.local.template import ROOT
from tests.support.judge_server import JudgeServer
from tests.support.servers import SMALL_MODEL

EXAMPLE = ROOT / "examples/support-chat.json"
# Folders of the repository, and where the package keeps them.
SHIPPED = {"layers/core/facetscore": ".", "facets": "facets"}


def main(torch: Path) -> None:
    with TemporaryDirectory() as name, JudgeServer() as judge, NoNetwork() as offline:
        folder = Path(name)
        repository = _snapshot(folder / "repository")
        files = run("git", "-C", repository, "ls-files", "-z", *SHIPPED).strip("\0").split("\0")
        run(sys.executable, "-m", "uv", "build", "--out-dir", folder / "dist", repository)
        # It pins torch only if the extra asks for it, and to a build without gigabytes of CUDA.
        (overrides := folder / "overrides.txt").write_text(f"torch @ {torch.resolve().as_uri()}")
        (wheel,) = folder.glob("dist/*.whl")
        server = {"FACETSCORE_JUDGE": "vllm", "FACETSCORE_JUDGE_URL": judge.url}
        # On a busy runner, torch's threads spend most of their time waiting for each other.
        in_process = {"FACETSCORE_JUDGE_MODEL": SMALL_MODEL, "OMP_NUM_THREADS": "1"}
        for source, url in {"wheel": wheel.as_uri(), "git": f"git+{repository.as_uri()}"}.items():
            for extra, settings in {"": server, "[local]": in_process}.items():
                installed = Installed(folder / f"{source}{extra.strip('[]')}", folder / "models", settings)
                installed.install(f"facetscore{extra} @ {url}", overrides)
                _check_files(installed, files)
                options = ["--only", "toxicity,politeness", "--explain", "none"] if extra else []
                if source == "wheel":
                    _score(installed, options)  # the first download
                installed.environment |= offline.environment
                _score(installed, options)
                if not extra:
                    _check_without_torch(installed)
                require(not offline.attempts, "it reached for the network after the first download")
                print(f"ok: facetscore{extra} from the {source} source", flush=True)
        # Or else the check above could pass with a proxy that nothing uses.
        installed.environment["HF_HUB_CACHE"] = str(folder / "empty")
        refusal = installed.facetscore("score", EXAMPLE, *options, status=1)
        require(offline.attempts > 0 and "the connection" in refusal, f"offline, with no models: {refusal}")


def _snapshot(repository: Path) -> Path:
    """The working tree as a repository, less what git ignores: an old `build/` would hide a lost file."""
    run("git", "init", repository)
    git = ["git", "-C", repository, "-c", "user.name=check", "-c", "user.email=check@localhost"]
    run(*git, "--work-tree", ROOT, "add", "--all")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message", "Snapshot")
    run(*git, "checkout", ".")
    return repository


def _check_files(installed: Installed, files: list[str]) -> None:
    wanted = [
        Path(place, Path(file).relative_to(top))
        for top, place in SHIPPED.items()
        for file in files
        if Path(file).is_relative_to(top)
    ]
    lost = [str(path) for path in wanted if not (installed.packages / "facetscore" / path).is_file()]
    require(not lost, f"not in the package: {', '.join(lost)}")


def _score(installed: Installed, options: list[str]) -> None:
    lines = installed.facetscore("score", EXAMPLE, "--no-cache", "--format", "jsonl", *options)
    (installed.folder / "scores.jsonl").write_text(lines, encoding="utf-8")
    scored = [json.loads(line)["status"] == "scored" for line in lines.splitlines()]
    require(set(scored) == {True}, f"{sum(scored)} of {len(scored)} were scored")


def _check_without_torch(installed: Installed) -> None:
    require(not (installed.packages / "torch").exists(), "torch came without the local extra")
    refusal = installed.facetscore("score", EXAMPLE, "--judge", "transformers", status=1)
    require("`local` extra" in refusal, f"the error does not name the extra: {refusal}")
    installed.facetscore("report", "scores.jsonl", "--conversations", EXAMPLE)
    with serving([installed.program, "serve"], installed.folder, installed.environment) as url:
        for path in ("/ui/facets", "/static/app.css", "/static/app.js"):
            requests.get(url + path, timeout=60).raise_for_status()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
