"""Blobs in a versioned S3 bucket."""

import io
from typing import IO, Any, BinaryIO

from botocore.exceptions import ClientError

from facetscore.aws.leftovers import until_done
from facetscore.errors import NotFoundError


class S3Blobs:
    def __init__(self, client: Any, bucket: str) -> None:
        self._s3 = client
        self._bucket = bucket

    def put(self, key: str, data: bytes | IO[bytes], *, if_absent: bool = False) -> str | None:
        condition = {"IfNoneMatch": "*"} if if_absent else {}
        try:
            return str(self._s3.put_object(Bucket=self._bucket, Key=key, Body=data, **condition)["VersionId"])
        except ClientError as error:
            if error.response["Error"]["Code"] == "PreconditionFailed":
                return None
            raise

    def open(self, key: str, version: str | None = None) -> BinaryIO:
        try:
            reply = self._s3.get_object(
                Bucket=self._bucket, Key=key, **({"VersionId": version} if version else {})
            )
        except ClientError as error:
            if error.response["Error"]["Code"] in ("NoSuchKey", "NoSuchVersion"):
                raise NotFoundError(f"{key} is not stored") from None
            raise
        # Bare, the body turns into urllib3's stream in a `with`, and that closes itself at its end.
        return io.BufferedReader(reply["Body"])

    def keys(self, prefix: str) -> list[str]:
        pages = self._s3.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=prefix)
        return [found["Key"] for page in pages for found in page.get("Contents", ())]

    def delete(self, key: str, version: str) -> None:
        self._s3.delete_object(Bucket=self._bucket, Key=key, VersionId=version)

    def clear(self, prefix: str) -> None:
        truncated = True
        while truncated:
            page = self._s3.list_object_versions(Bucket=self._bucket, Prefix=prefix)
            truncated = page["IsTruncated"]
            if versions := [*page.get("Versions", ()), *page.get("DeleteMarkers", ())]:
                until_done(self._delete_versions, versions, "deleting objects")

    def _delete_versions(self, versions: list[dict[str, Any]]) -> list[dict[str, Any]]:
        objects = [{"Key": version["Key"], "VersionId": version["VersionId"]} for version in versions]
        reply = self._s3.delete_objects(Bucket=self._bucket, Delete={"Objects": objects, "Quiet": True})
        return list(reply.get("Errors", ()))
