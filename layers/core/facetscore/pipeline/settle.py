"""Ending a conversation as complete or failed: its result, its summary, its counts and its event."""

import tempfile
from collections import Counter
from collections.abc import Callable

from facetscore.digest import digest
from facetscore.pipeline import layout
from facetscore.pipeline.clock import now
from facetscore.pipeline.erasure import retire
from facetscore.pipeline.head import Head, Status
from facetscore.pipeline.recap import Notes, Recap, recap_record
from facetscore.pipeline.scores import conversation_scores
from facetscore.pipeline.store import Store
from facetscore.pipeline.trends import Tally
from facetscore.storage.ports import FORMAT

REASONS_KEPT = 20

Retell = Callable[[Recap], Recap]


def settle(
    store: Store, key: str, version: int, error: str | None = None, retell: Retell | None = None
) -> None:
    """Complete the version if every turn is scored, or else fail it if there is an `error`."""
    written = None
    while (head := store.head(key)) and head.version == version:
        status: Status = "failed" if error else head.status
        if len(store.turns_done(head)) >= head.turns:
            status = "complete"
        if status == "pending" or (status == head.status and written == (status, head.turns)):
            return  # the second: another worker closed it meanwhile, and will announce it
        if status != head.status or written:
            # After a lost race, what we wrote may lie over a newer result, so it is written again.
            written = status, head.turns
            closed = head.but(
                status=status,
                finished=now(),
                error=None if status == "complete" else error or head.error,
                settled=head.settled and status == head.status,
            )
            if not (head := store.save(_write_result(store, closed, retell))):
                continue
        if not head.settled:
            _announce(store, head)
        return


def _write_result(store: Store, head: Head, retell: Retell | None) -> Head:
    """Scores pass through one at a time, as a long conversation has hundreds of thousands."""
    counts: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    tally, notes = Tally(), Notes()
    with tempfile.TemporaryFile() as out:
        out.write(b'{"format": %d, "scores": [' % FORMAT)
        for score in conversation_scores(store, head.key, head.version):
            out.write((b",\n" if counts else b"\n") + score.model_dump_json().encode())
            counts.update({score.status: 1, "notable": score.notable})
            reasons.update([score.reason] if score.reason else [])
            tally.add(score)
            notes.add(score)
        recap = retell(notes.recap()) if retell else notes.recap()
        result = layout.result(head.key, head.version)
        head = head.but(
            **{name: int(counts[name]) for name in ("scored", "unscored", "notable")},
            reasons=dict(reasons.most_common(REASONS_KEPT)),
            result=result,
        )
        out.write(b'\n], "summary": %s' % recap.model_dump_json().encode())
        out.write(b', "conversation": %s}\n' % head.summary().model_dump_json().encode())
        out.seek(0)
        store.blobs.put(result, out)
    store.records.put_all([*tally.records(head), recap_record(head, recap)])
    return head


def _announce(store: Store, head: Head) -> None:
    if head.version > 1:
        retire(store, head)
    event_id = digest(head.key, head.version, head.turns, head.status, length=32)
    detail = {"event_id": event_id, **head.summary().model_dump(exclude={"metadata"})}
    store.events.emit(f"Conversation {head.status}", detail)
    store.save(head.but(settled=True))
