"""Finding a deployed stack by its name."""

from botocore.exceptions import ClientError
from pydantic.alias_generators import to_snake

from facetscore.aws.wiring import Resources, client
from facetscore.errors import SetupError


def stack_outputs(name: str) -> dict[str, str]:
    """Empty for a stack that does not exist."""
    try:
        (stack,) = client("cloudformation").describe_stacks(StackName=name)["Stacks"]
    except ClientError as error:
        if "does not exist" in error.response["Error"]["Message"]:
            return {}
        raise
    return {output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", ())}


def stack_resources(name: str) -> Resources:
    outputs = stack_outputs(name)
    if "QueuePrefix" not in outputs:
        raise SetupError(f"no facetscore stack {name!r} in this region; check --stack, or use --local")
    return Resources.model_validate({to_snake(key): value for key, value in outputs.items()})
