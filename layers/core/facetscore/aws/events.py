"""Events on an EventBridge bus, and notices on an SNS topic."""

import json
from collections.abc import Mapping
from typing import Any

from facetscore.aws.leftovers import until_done


class BusEvents:
    def __init__(self, events: Any, bus: str, sns: Any, topic: str) -> None:
        self._events, self._bus = events, bus
        self._sns, self._topic = sns, topic

    def emit(self, kind: str, detail: Mapping[str, Any], *, notice: str | None = None) -> None:
        text = json.dumps(detail)
        entry = {"EventBusName": self._bus, "Source": "facetscore", "DetailType": kind, "Detail": text}
        until_done(self._put, [entry], "sending an event")
        if notice:
            # A subject is ASCII, and under 100 characters.
            subject = notice.encode("ascii", "replace").decode()[:99]
            self._sns.publish(TopicArn=self._topic, Subject=subject, Message=text)

    def _put(self, entries: list[dict[str, str]]) -> list[dict[str, str]]:
        return entries if self._events.put_events(Entries=entries)["FailedEntryCount"] else []
