"""Finding a deployed stack by its name."""

from pydantic.alias_generators import to_snake

from facetscore.aws.wiring import client
from facetscore.errors import SetupError


def stack_outputs(name: str) -> dict[str, str]:
    """The outputs, named in snake case."""
    (stack,) = client("cloudformation").describe_stacks(StackName=name)["Stacks"]
    outputs = {to_snake(output["OutputKey"]): output["OutputValue"] for output in stack.get("Outputs", ())}
    if "queue_prefix" not in outputs:
        raise SetupError(f"stack {name!r} is not a finished facetscore stack ({stack['StackStatus']})")
    return outputs
