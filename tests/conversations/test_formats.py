import json

import pytest

from tests.conversations.helpers import bedrock, brief, chat, lines, read

HI, HELLO = chat("u:Hi|a:Hello")
ASK = {"messages": [HI]}


def attributes(**values):
    return [
        {"key": "gen_ai." + name.replace("_", "."), "value": v if isinstance(v, dict) else {"stringValue": v}}
        for name, v in values.items()
    ]


def structured(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [structured(item) for item in value]}}
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": k, "value": structured(v)} for k, v in value.items()]}}
    return {"stringValue": value}


def spans(*items):
    return {"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "t", **item} for item in items]}]}]}


def parts(role, text):
    return [{"role": role, "parts": [{"type": "text", "content": text}]}]


def node(parent, role, text, **more):
    return {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text]}, **more}}


def claude(uuid, parent, sender, text):
    return {"uuid": uuid, "parent_message_uuid": parent, "sender": sender, "text": text}


def trace(**more):
    return {"id": "t", "sessionId": None, "input": None, "output": None, **more}


def generation(sent, reply, name="g"):
    return {"id": name, "type": "GENERATION", "input": chat(sent), "output": reply}


LLAMA = "<|start_header_id|>user<|end_header_id|>Hi<|eot_id|><|start_header_id|>assistant<|end_header_id|>"
HI_HELLO = {
    "ours": {"id": 1, "turns": [HI, HELLO]},
    "a bare list": [HI, HELLO],
    "a list a line": lines([HI, HELLO]),
    "a message a line": lines(HI, HELLO),
    "a wrapped list": {"conversations": [{"messages": [HI, HELLO]}]},
    "a refusal": [HI, {"role": "assistant", "content": None, "refusal": "Hello"}],
    "responses api": {
        "input": [
            HI,
            {"type": "reasoning"},
            {"role": "assistant", "content": [{"type": "output_text", "text": "Hello"}]},
        ]
    },
    "preferences": {"input": ASK, "preferred_output": [HELLO], "non_preferred_output": chat("a:No")},
    "request log": {"request": ASK, "response": {"choices": [{"message": HELLO}]}},
    "sharegpt": [{"conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]}],
    "test set": {"id": 1, **ASK, "response": "Hello"},
    "langfuse session": {"id": "s", "traces": [{"id": "a", "input": "Hi"}, {"id": "b", "output": "Hello"}]},
    "alpaca": [{"instruction": "Hi", "input": "", "output": "Hello"}],
    "chatgpt": {
        "current_node": "d",
        "mapping": {
            "a": node(None, "user", "Hi"),
            "b": node("a", "assistant", "Regenerated away"),
            "c": node("a", "assistant", "search(x)", recipient="web"),
            "d": node("c", "assistant", "Hello\ue200cite\ue202turn0search1\ue201"),
        },
    },
    "claude": {
        "chat_messages": [
            claude("a", "0", "human", "Hi"),
            claude("b", "a", "assistant", "Retried"),
            claude("c", "a", "assistant", "Hello"),
        ]
    },
    "converse": bedrock(
        ASK,
        {
            "output": {
                "message": {"role": "assistant", "content": [{"reasoningContent": {}}, {"text": "Hello"}]}
            }
        },
    ),
    "nova stream": bedrock(ASK, [{"contentBlockDelta": {"delta": {"text": t}}} for t in ("Hel", "lo")]),
    "openai stream": bedrock(ASK, [{"choices": [{"delta": {"content": t}}]} for t in ("Hel", "lo")]),
    "titan": bedrock({"inputText": "Hi"}, {"inputTextTokenCount": 1, "results": [{"outputText": "Hello"}]}),
    "llama": bedrock({"prompt": LLAMA}, {"generation": "Hello"}),
    "mistral": bedrock({"prompt": "<s>[INST] Hi [/INST]"}, {"outputs": [{"text": "Hello"}]}),
    "text completion": bedrock({"prompt": "\n\nHuman: Hi\n\nAssistant:"}, {"completion": " Hello"}),
    "cohere": bedrock({"message": "Hi"}, {"text": "Hello"}),
    "connect": {
        "Transcript": [
            {
                "Type": "MESSAGE",
                "ParticipantRole": "SYSTEM",
                "Content": "Hello",
                "AbsoluteTime": "2026-01-05T09:00:09Z",
            },
            {"Type": "EVENT"},
            {
                "Type": "MESSAGE",
                "ParticipantRole": "CUSTOMER",
                "Content": "Hi",
                "AbsoluteTime": "2026-01-05T09:00:01Z",
            },
        ]
    },
    "contact lens": {
        "Participants": [{"ParticipantId": "p", "ParticipantRole": "CUSTOMER"}],
        "Transcript": [
            {"ParticipantId": "p", "Content": "Hi"},
            {"ParticipantId": "AGENT", "Content": "Hello"},
        ],
    },
    "otel": spans(
        {
            "attributes": attributes(
                input_messages=json.dumps(parts("user", "Hi")),
                output_messages=structured(parts("assistant", "Hello")),
            )
        }
    ),
    "otel numbered": spans(
        {"attributes": attributes(prompt_0_role="user", prompt_0_content="Hi", completion_0_content="Hello")}
    ),
    "otel events": spans(
        {
            "events": [
                {"name": "gen_ai.user.message", "body": structured({"content": "Hi"})},
                {"name": "gen_ai.choice", "body": structured({"message": {"content": "Hello"}})},
            ]
        }
    ),
    "langfuse": [trace(input=json.dumps(json.dumps(ASK)), output="Hello")],
    "langfuse decorator": {
        "data": [trace(input={"args": [], "kwargs": {"user_query": "Hi"}}, output={"answer": "Hello"})]
    },
    "langfuse graph": [
        trace(
            input=ASK,
            output={"messages": [{"type": "human", "content": "Hi"}, {"type": "ai", "content": "Hello"}]},
        )
    ],
    "langfuse side calls": {
        "trace": trace(input="Hi", output="Hello"),
        "observations": [generation("s:Is it safe?|u:Hi", "safe"), generation("u:Hi", "Hello", "h")],
    },
    "langfuse csv": "id,sessionId,environment,input,output\n"
    't,s,live,"""Hi""","{""role"":""assistant"",""content"":""Hello""}"\n',
    "transcript": "Call 12\r\n\r\n[10:00] **Customer:** Hi\r\n\r\n[10:01] AGENT (Ana): Hello\r\n",
    "csv": "\ufeffExport;;\r\n\r\nChat ID; Speaker ;MESSAGE\r\n7;Customer;Hi\r\n;;\r\n7;Bot;Hello\r\n",
    "csv newest first": "role,text,time\nbot,Hello,13/01/2026 10:05\nuser,Hi,13/01/2026 10:04\n",
    "csv with message ids": "id,role,text\n1,user,Hi\n2,bot,Hello\n",
    "tsv of pairs": "Question\tAnswer\nHi\tHello\n",
}


@pytest.mark.parametrize("name", HI_HELLO)
def test_each_format_gives_its_turns(name):
    assert brief(read(HI_HELLO[name])) == ["u:Hi|a:Hello"]


def test_prompts_and_tools_are_context():
    use = {"type": "tool_use", "name": "stock", "input": {"sku": 4}}
    result = {"type": "tool_result", "content": [{"type": "text", "text": "3 left"}]}
    blocks = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "Three."}]
    messages = [HI, {"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    record = {"system": "Be brief.", "model": "m", "metadata": {"tags": ["a", "b"]}}
    (found,) = read(record | {"messages": [*messages, {"role": "assistant", "content": blocks}]})
    assert brief([found]) == ["u:Hi|a:Three."]
    assert (found.context, found.turns[1].context) == ("Be brief.", 'stock({"sku": 4})\n3 left')
    assert found.metadata == {"model": "m", "tags": "a,b"}


def test_a_retrieval_prompt_grounds_the_answer():
    observations = [generation("u:Passage: we open at 9. Question: Hi", "Hello")]
    (found,) = read({"trace": trace(input="Hi", output="Hello"), "observations": observations})
    assert brief([found]) == ["u:Hi|a:Hello"]
    assert "we open at 9" in found.turns[1].context


def test_each_exchange_of_an_agent_in_one_trace_is_kept():
    def exchange(asked, answered):
        sides = {"input_messages": parts("user", asked), "output_messages": parts("assistant", answered)}
        values = attributes(**{name: structured(side) for name, side in sides.items()})
        return {"attributes": [*values, *attributes(operation_name="invoke_agent")]}

    assert brief(read(spans(exchange("1", "2"), exchange("3", "4")))) == ["u:1|a:2|u:3|a:4"]


def test_interleaved_rows_are_gathered_and_ordered():
    found = read(
        "interaction_id,turn,role,text,arm\nb,10,bot,B2,x\na,1,user,A1,y\nb,9,user,B1,\na,2,bot,None,y\n"
    )
    assert brief(found) == ["u:B1|a:B2", "u:A1|a:None"]
    assert [(c.id, c.metadata) for c in found] == [("b", {"arm": "x"}), ("a", {"arm": "y"})]


def test_an_ambiguous_date_is_never_guessed():
    (found,) = read("role,text,date\nuser,Hi,03/09/2026\nbot,Hello,03/09/2026\n")
    assert (found.turns[0].timestamp, found.metadata) == (None, {"started": "03/09/2026"})
    crossed = "role,text,date\nuser,Hi,01/02/2026\nbot,Hello,02/01/2026\n"
    assert "day or month first" in str(read(crossed)[0])
    assert brief(read(crossed, columns="timestamp=")) == ["u:Hi|a:Hello"]


@pytest.mark.parametrize(
    "data", ["Therapist: Hi\nClient: Hello\n", "role,text\nTherapist,Hi\nClient,Hello\n"]
)
def test_unknown_speakers_are_listed_and_can_be_mapped(data):
    (problem,) = brief(read(data))
    assert "'Client', 'Therapist'" in problem
    assert "--speakers" in problem
    assert brief(read(data, speakers="therapist=assistant, client=user")) == ["a:Hi|u:Hello"]


def test_unknown_columns_are_listed_and_can_be_mapped():
    data = "Party,Words said\nuser,Hi\n"
    assert "(found: 'Party', 'Words said'); name the columns with --columns" in str(read(data)[0])
    assert brief(read(data, columns="role=party,text=Words said")) == ["u:Hi"]


def test_labels_inside_a_turn_are_text_unless_they_take_turns():
    reply = "See:\n```\nUser: root\n```\nNote: careful\nModel: XPS"
    assert brief(read(f"User: Hi\nAssistant: {reply}")) == [f"u:Hi|a:{reply}"]
    assert "'Ana'" in str(read("Bot: Hi\nUser: Help\nAna: Yes?\nUser: Late\nAna: Sorry\n")[0])


def test_a_column_is_metadata_if_it_differs_only_in_how_it_was_typed():
    (found,) = read("chat_id,role,text,channel,lang\n1,user,Hi,web,C#\n1,bot,Hello,Web. ,C++\n")
    assert found.metadata == {"channel": "web"}
