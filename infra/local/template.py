"""`template.yaml` with its references worked out, as CloudFormation would for a local account."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[2]
STACK, REGION, ACCOUNT = "facetscore", "us-east-1", "123456789012"

Tree = dict[str, Any]

_NO_VALUE = object()
_ARN = f"arn:aws:{{}}:{REGION}:{ACCOUNT}:"
# For each type: the property that names it, and its ARN up to that name.
_NAMED = {
    "AWS::S3::Bucket": ("BucketName", "arn:aws:s3:::"),
    "AWS::SQS::Queue": ("QueueName", _ARN.format("sqs")),
    "AWS::DynamoDB::Table": ("TableName", _ARN.format("dynamodb") + "table/"),
    "AWS::Events::EventBus": ("Name", _ARN.format("events") + "event-bus/"),
    "AWS::SNS::Topic": ("TopicName", _ARN.format("sns")),
}


class _Loader(yaml.SafeLoader):
    pass


def _short_form(loader: yaml.SafeLoader, name: str, node: Any) -> Tree:
    return {f"Fn::{name}": loader.construct_sequence(node, True) if node.id == "sequence" else node.value}


_Loader.add_multi_constructor("!", _short_form)  # type: ignore[no-untyped-call]


def load(path: str) -> Tree:
    tree: Tree = yaml.load((ROOT / path).read_text(), _Loader)
    return tree


def parse_parameters(pairs: list[str]) -> dict[str, str]:
    return {name: value for name, _, value in (pair.partition("=") for pair in pairs)}


class Template:
    def __init__(self, parameters: Mapping[str, str]) -> None:
        self._tree = load("template.yaml")
        declared = self._tree["Parameters"]
        if unknown := parameters.keys() - declared.keys():
            raise SystemExit(f"error: no parameter {min(unknown)}; template.yaml has {', '.join(declared)}")
        self._values = {
            "AWS::StackName": STACK,
            "AWS::Region": REGION,
            "AWS::AccountId": ACCOUNT,
            "AWS::Partition": "aws",
            "AWS::URLSuffix": "amazonaws.com",
            "AWS::NoValue": _NO_VALUE,
            **{name: str(parameters.get(name, spec.get("Default", ""))) for name, spec in declared.items()},
        }
        self.outputs = {
            name: self._resolve(output["Value"]) for name, output in self._tree["Outputs"].items()
        }

    def resources(self, kind: str) -> dict[str, Tree]:
        """The properties of each resource of a type, by logical id."""
        resources = self._tree["Resources"].items()
        return {name: self._resolve(spec["Properties"]) for name, spec in resources if spec["Type"] == kind}

    def functions(self) -> dict[str, Tree]:
        """By folder name, each with its whole environment and its role's statements."""
        shared = self._resolve(self._tree["Globals"]["Function"]["Environment"]["Variables"])
        roles = self.resources("AWS::IAM::Role")
        functions = {}
        for logical_id, spec in self.resources("AWS::Serverless::Function").items():
            build = self._tree["Resources"][logical_id].get("Metadata", {}).get("DockerBuildArgs")
            name = build["FUNCTION"] if build else Path(spec["CodeUri"]).name
            functions[name] = spec | {
                "LogicalId": logical_id,
                "Environment": shared | spec.get("Environment", {}).get("Variables", {}),
                "Statements": roles[spec["Role"]]["Policies"][0]["PolicyDocument"]["Statement"],
            }
        return functions

    def _resolve(self, node: Any) -> Any:
        match node:
            case {"Fn::Ref": name} | {"Fn::GetAtt": name}:
                return self._value(name)
            case {"Fn::Sub": text}:
                return re.sub(r"\$\{(.+?)\}", lambda found: self._value(found[1]), text)
            case {"Fn::If": [condition, yes, no]}:
                return self._resolve(yes if self._resolve(self._tree["Conditions"][condition]) else no)
            case {"Fn::Not": [inner]}:
                return not self._resolve(inner)
            case {"Fn::And": inner}:
                return all(map(self._resolve, inner))
            case {"Fn::Equals": [left, right]}:
                return self._resolve(left) == self._resolve(right)
            case dict():
                return {k: v for k, inner in node.items() if (v := self._resolve(inner)) is not _NO_VALUE}
            case list():
                return [value for value in map(self._resolve, node) if value is not _NO_VALUE]
        return node

    def _value(self, reference: str) -> Any:
        if reference in self._values:
            return self._values[reference]
        logical_id, _, attribute = reference.partition(".")
        resource = self._tree["Resources"][logical_id]
        if resource["Type"] not in _NAMED:
            return logical_id  # not emulated
        naming_property, arn = _NAMED[resource["Type"]]
        name = self._resolve(resource["Properties"][naming_property])
        return arn + name if attribute == "Arn" or resource["Type"] == "AWS::SNS::Topic" else name
