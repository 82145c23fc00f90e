"""Creates the template's resources on moto. Its CloudFormation would drop versioning and notifications."""

import json

import boto3

from infra.local.template import REGION, STACK, Template


def emulator_environment(endpoint: str) -> dict[str, str]:
    """Sends every AWS call to the emulator, with credentials that are good for nothing else."""
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": REGION,
        "AWS_REGION": REGION,
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def create_resources(template: Template, api_url: str) -> None:
    sqs, s3 = boto3.client("sqs"), boto3.client("s3")
    for queue in sorted(template.resources("AWS::SQS::Queue").values(), key=lambda q: "RedrivePolicy" in q):
        name = queue.pop("QueueName")
        sqs.create_queue(QueueName=name, Attributes={key: json.dumps(value) for key, value in queue.items()})
    for table in template.resources("AWS::DynamoDB::Table").values():
        del table["SSESpecification"], table["PointInTimeRecoverySpecification"]
        boto3.client("dynamodb").create_table(**table)
    for bus in template.resources("AWS::Events::EventBus").values():
        boto3.client("events").create_event_bus(**bus)
    for topic in template.resources("AWS::SNS::Topic").values():
        boto3.client("sns").create_topic(Name=topic["TopicName"])
    for bucket in template.resources("AWS::S3::Bucket").values():
        name = bucket["BucketName"]
        s3.create_bucket(Bucket=name)
        s3.put_bucket_versioning(Bucket=name, VersioningConfiguration=bucket["VersioningConfiguration"])
        notifications = [
            {
                "QueueArn": wanted["Queue"],
                "Events": [wanted["Event"]],
                "Filter": {"Key": {"FilterRules": wanted["Filter"]["S3Key"]["Rules"]}},
            }
            for wanted in bucket["NotificationConfiguration"]["QueueConfigurations"]
        ]
        s3.put_bucket_notification_configuration(
            Bucket=name, NotificationConfiguration={"QueueConfigurations": notifications}
        )
    # The CLI finds a stack by its outputs.
    outputs = {name: {"Value": value} for name, value in (template.outputs | {"ApiUrl": api_url}).items()}
    body = json.dumps({"Resources": {}, "Outputs": outputs})
    boto3.client("cloudformation").create_stack(StackName=STACK, TemplateBody=body)
