"""Which column of a table, or key of a flat record, holds what."""

import re
from collections.abc import Sequence

from facetscore.conversations.options import ReadOptions
from facetscore.conversations.speakers import listing
from facetscore.errors import InputError

# Likeliest first.
_NAMES = {
    "conversation": "conversation_id conv_id chat_id dialogue_id dialog_id thread_id session_id ticket_id "
    "contact_id call_id case_id conversationid chatid sessionid "
    "conversation dialogue chat thread session ticket",
    "role": "role speaker_role sender_role author_role participant_role speaker_type sender_type author_type "
    "speaker sender author from participant actor who",
    "text": "content text message utterance message_text message_body body msg value",
    "prompt": "prompt question instruction query input user_message user_input user_prompt "
    "user human customer",
    "response": "response answer completion output reply assistant_message assistant_response bot_response "
    "model_response actual_output assistant bot ai agent",
    "timestamp": "timestamp created_at sent_at datetime date_time created date time",
    "order": "turn turn_index turn_number turn_id message_index sequence seq",
    "context": "context contexts retrieved_contexts retrieval_context passages system_prompt system",
}
_OTHER_IDS = re.compile("message|msg|turn|utterance|row|user|customer|agent|speaker|sender|author|model")


def find_columns(keys: Sequence[str], options: ReadOptions) -> dict[str, str] | None:
    """Each field's column, with `role` and `text` or else `prompt` and `response`. None if it has neither."""
    found = {field: name for field, name in options.columns.items() if name}
    if not set(found.values()) <= set(keys):
        return None
    free = set(keys) - set(found.values())
    for field, names in _NAMES.items():
        if field not in options.columns and (name := next((n for n in names.split() if n in free), None)):
            found[field] = name
    by_turn, by_pair = {"role", "text"}, {"prompt", "response"}
    if by_turn <= found.keys() and by_pair.isdisjoint(options.columns):
        unused = by_pair
        # Perhaps the conversation's id under another name; that shows if its values repeat.
        ids = (k for k in keys if k in free and k.rpartition("_")[2] == "id" and k != found.get("order"))
        guess = next((k for k in ids if not _OTHER_IDS.match(k)), None)
    elif by_pair <= found.keys():
        unused, guess = by_turn, "id" if "id" in free else None
    else:
        return None
    if guess and "conversation" not in found and "conversation" not in options.columns:
        found["id"] = guess
    return {field: name for field, name in found.items() if field not in unused}


def unknown_columns(found: Sequence[str], options: ReadOptions) -> InputError:
    named = [name for name in options.columns.values() if name]
    wanted = f" with {listing(named)}" if named else ""
    return InputError(
        f"no known layout{wanted} (found: {listing(found)}); name the columns with --columns "
        "role=NAME,text=NAME,conversation=NAME or prompt=NAME,response=NAME, "
        "or the setting FACETSCORE_COLUMNS"
    )
