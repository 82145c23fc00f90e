import os

import pytest

# Set before anything imports boto3 or onnxruntime: tests never reach AWS or send telemetry.
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    ORT_DISABLE_TELEMETRY="1",
    SAM_CLI_TELEMETRY="0",
    HF_HUB_DISABLE_TELEMETRY="1",
)
for name in [name for name in os.environ if name.startswith("FACETSCORE_")]:
    del os.environ[name]


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """One home for the run, so that the built-in catalogue is indexed once."""
    path = tmp_path_factory.mktemp("home")
    os.environ["FACETSCORE_HOME"] = str(path)
    return path


def pytest_sessionstart():
    """Download the models now: the tests themselves may reach loopback only."""
    from facetscore.embedding import Embedder
    from facetscore.evaluation.evidence.multilingual import MODEL
    from facetscore.judging.local.files import model_folder
    from facetscore.settings import Settings
    from tests.support.servers import SMALL_MODEL

    Embedder(Settings().embedder)
    model_folder(SMALL_MODEL)
    model_folder(MODEL)


def pytest_addoption(parser):
    parser.addoption("--server", help="Run the judge contract on this real server: llamacpp, ollama or vllm.")
    parser.addoption("--record", action="store_true", help="Keep that server's replies for the quick tests.")
