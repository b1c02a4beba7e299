"""What is particular to Chat Completions servers. The rest is in test_protocols.py."""

import json

import pytest

from pensieve import InputError, WorkError
from pensieve.bank.config import ENGINES
from pensieve.engines import registry
from tests.loopback import Failure, Raw, claim, data_of, quoting, says, tool_results, uses

QUESTION = "What colour is the widget?"
GOOD = claim("It is blue.", "widget", "The widget is blue")


@pytest.fixture
def bank(project, chat):
    project.note("widget", "# Widget colour\n\nThe widget is blue.")
    return project


def refusal(message, status=400):
    return Failure(status, message=message)


def test_the_config_and_the_registry_name_the_same_engines():
    assert set(ENGINES) == {"auto", "extractive", *registry.LLMS}


def test_auto_never_picks_it(bank, chat, monkeypatch):
    monkeypatch.delenv("PENSIEVE_ENGINE")
    assert bank.api.reflect(QUESTION).engine == "extractive"
    assert chat.requests == []


def test_a_config_cannot_give_the_address(bank, chat, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.delenv("OPENAI_API_KEY")
    bank.write("config.toml", f'[llm]\nbase_url = "{chat.url}/v1"\n')
    with pytest.raises(WorkError, match="Set OPENAI_BASE_URL"):
        bank.api.reflect(QUESTION)
    bank.write("config.toml", f'[llm]\nmodel = "{chat.url}/v1"\n')
    with pytest.raises(InputError, match="model's name"):
        bank.api.reflect(QUESTION)


def test_an_address_with_no_scheme_is_named(bank, chat, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", chat.url.removeprefix("http://"))
    with pytest.raises(WorkError, match="starts with http://"):
        bank.api.reflect(QUESTION)


def test_a_local_server_needs_neither_a_key_nor_a_models_name(bank, chat, monkeypatch):
    chat.needs_key = False
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("PENSIEVE_MODEL")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{chat.url}/v1/")
    assert bank.api.reflect(QUESTION).sources
    assert bank.api.usage().rows[0].model == "vendor/small:8b"
    chat.models.append("large")
    with pytest.raises(WorkError, match=r"PENSIEVE_MODEL.*offers vendor/small:8b, large"):
        bank.api.reflect(QUESTION)


def test_a_redirect_is_not_followed(bank, chat):
    chat.script = [Failure(307, [("Location", f"{chat.url}{chat.path}")]), quoting]
    with pytest.raises(WorkError, match="OPENAI_BASE_URL"):
        bank.api.reflect(QUESTION)


@pytest.mark.parametrize(
    ("lacks", "sent", "warning"),
    [
        ({'"tools"': refusal("small does not support tools")}, "json_schema", "evidence in it"),
        ({'"tools"': refusal("tools need a flag", 500)}, "json_schema", "evidence in it"),
        ({"json_schema": refusal("Bad response_format type")}, "json_object", "no JSON schema"),
        ({"response_format": refusal("Unknown: response_format", 422)}, None, "no JSON schema"),
        ({"response_format": refusal("Bad request")}, None, "evidence in it"),
    ],
)
def test_a_simpler_server_gets_one_request_with_the_evidence(
    bank, chat, caplog, lacks, sent, warning
):
    chat.lacks = lacks
    result = bank.api.reflect(QUESTION)
    (request,) = chat.requests
    assert result.sources[0].id == "widget"
    assert "tools" not in request
    assert request.get("response_format", {}).get("type") == sent
    assert warning in caplog.text
    assert result.spent.tokens < 2000  # A refused request is not charged for.


@pytest.mark.parametrize("parameter", ["max_completion_tokens", "stream_options", "stream"])
def test_a_refused_nicety_is_left_out_quietly(bank, chat, caplog, parameter):
    chat.lacks = {f'"{parameter}"': refusal(f"Unrecognized argument: {parameter}")}
    chat.script = [uses(("recall", {"query": "widget"})), quoting]
    assert bank.api.reflect(QUESTION).spent.llm_calls == 3  # It is refused only once.
    assert bank.api.usage().output_tokens > 0
    assert caplog.text == ""


def test_an_operation_says_that_it_fell_back(bank, chat):
    chat.lacks = {'"tools"': refusal("no tools")}
    assert "evidence in it" in bank.api.models.create("W", QUESTION, wait=True).message


def test_too_long_a_request_is_not_sent_again(bank, chat):
    chat.script = [refusal("the request exceeds the available context size")]
    with pytest.raises(WorkError, match="filter the notes with --tag"):
        bank.api.reflect(QUESTION)
    assert len(chat.requests) == 1


@pytest.mark.parametrize(
    "lacks", [{'"tools"': refusal("no tools")}, {}], ids=["refused", "ignored"]
)
def test_ask_looks_things_up_for_a_server_without_tools(bank, chat, caplog, lacks):
    def brief(request):
        notes = data_of(request).get("notes", ())
        known = [
            {"text": "Blue.", "citations": [{"id": n["id"], "quote": n["text"]}]} for n in notes
        ]
        return says(
            {"outcome": "answered", "known": known, "pitfalls": [], "path": [], "explore": []}
        )

    chat.lacks, chat.script = lacks, [brief]
    answer = bank.api.ask(QUESTION, engine="openai")
    assert (answer.outcome, answer.sources, answer.spent.reads) == ("answered", ["widget"], 1)
    assert "evidence in it" in caplog.text


def test_broken_arguments_are_answered_and_the_loop_goes_on(bank, chat):
    chat.script = [uses(("read", '{"id": "wid')), quoting]
    assert bank.api.reflect(QUESTION).sources
    assert "takes one string" in tool_results(chat.requests[-1])[0]["content"]


def test_a_line_separator_in_the_text_does_not_split_an_event(bank, chat):
    answer = {"claims": [GOOD | {"text": "蓝色\u2028的。"}]}
    chat.script = [says(json.dumps(answer, ensure_ascii=False))]
    assert "蓝色 的。" in bank.api.reflect(QUESTION).text


def test_content_in_parts_with_no_finish_reason_and_no_usage(bank, chat):
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": '{"claims": []}'}]},
        {"type": "text", "text": json.dumps({"claims": [GOOD]})},
    ]
    chunk = json.dumps({"choices": [{"delta": {"content": parts}}]})
    chat.script = [Raw(f"data:{chunk}\r\n\r\ndata: [DONE]", "text/event-stream")]
    assert bank.api.reflect(QUESTION).sources
    assert bank.api.usage().output_tokens > 0


def streamed(*chunks):
    events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return Raw(f"{events}data: [DONE]\n\n", "text/event-stream")


@pytest.mark.parametrize("index", [{"index": 0}, {}], ids=["same index", "no index"])
def test_parallel_calls_are_told_apart_by_id(bank, chat, index):
    parts = [
        {"id": "a", "function": {"name": "read", "arguments": '{"id": "widget"}'}},
        {"id": "b", "function": {"name": "recall", "arguments": '{"query": '}},
        {"function": {"arguments": '"widget"}'}},
    ]
    deltas = [{"reasoning_content": 'A draft: {"claims": []}'}]
    deltas += [{"tool_calls": [index | part]} for part in parts]
    chat.script = [streamed(*({"choices": [{"delta": delta}]} for delta in deltas)), quoting]
    bank.api.reflect(QUESTION)
    results = tool_results(chat.requests[-1])
    assert [result["tool_call_id"] for result in results] == ["a", "b"]
    assert all("<data>" in result["content"] for result in results)


def test_a_token_limit_that_outgrows_the_context_is_left_out(bank, chat):
    message = (
        "This model's maximum context length is 8192 tokens. However, you requested 20000 "
        "output tokens and your prompt contains 900 input tokens."
    )
    chat.lacks = {"max_completion_tokens": refusal(message)}
    assert bank.api.reflect(QUESTION).sources
    assert "tools" in chat.requests[0]


@pytest.mark.parametrize("is_cut", [True, False])
def test_a_prompt_that_the_server_cut_is_reported(bank, chat, caplog, is_cut):
    for number in range(30):
        lines = (f"The widget colour of batch {number}-{at} is shade {at}." for at in range(12))
        bank.note(f"batch-{number}", f"# Widget colour {number}\n\n{' '.join(lines)}")

    def answer(request):
        counted = 1024 if is_cut else len(json.dumps(request["messages"])) // 5
        choices = [{"delta": {"content": json.dumps({"claims": [GOOD]})}}]
        return streamed({"choices": choices, "usage": {"prompt_tokens": counted}})

    chat.script = [answer]
    bank.api.reflect(QUESTION)
    assert ("read only part of the request" in caplog.text) == is_cut
