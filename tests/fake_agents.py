"""Stand-ins for the APIs that the coding agents call. They play a script, and judge nothing."""

import json

from tests.fake_chat import FakeChat
from tests.loopback import Loopback, ids


def _events(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


class FakeResponses(Loopback):
    """OpenAI's Responses API. A tool is named `NAMESPACE.NAME`, if it has a namespace."""

    path = "/v1/responses"

    def fault_in(self, request):
        return None

    def stream(self, request, reply):
        name = f"resp_{next(ids)}"
        items = [{"type": "response.output_item.done", "item": _item(b)} for b in reply.content]
        usage = {"input_tokens": reply.context, "output_tokens": 0, "total_tokens": reply.context}
        return _events(
            {"type": "response.created", "response": {"id": name}},
            *items,
            {"type": "response.completed", "response": {"id": name, "usage": usage}},
        )


def _item(block):
    if block["type"] == "text":
        content = [{"type": "output_text", "text": block["text"]}]
        return {"type": "message", "role": "assistant", "content": content}
    namespace, _, name = block["name"].rpartition(".")
    call = {"call_id": block["id"], "name": name} | ({"namespace": namespace} if namespace else {})
    if isinstance(block["input"], str):
        return call | {"type": "custom_tool_call", "input": block["input"]}
    return call | {"type": "function_call", "arguments": json.dumps(block["input"])}


class FakeGemini(Loopback):
    """The Gemini API."""

    model = "gemini-2.5-pro"

    def serves(self, path):
        return path.startswith("/v1beta/models/") and path.lower().endswith("generatecontent")

    def accepts(self, headers):
        return headers["X-Goog-Api-Key"] == "dummy"

    def fault_in(self, request):
        return None

    def is_streamed(self, request):
        return bool(request.get("tools"))  # A summary is asked for whole.

    def stream(self, request, reply):
        return _events(self.whole(request, reply))

    def whole(self, request, reply):
        content = {"role": "model", "parts": [_part(block) for block in reply.content]}
        return {
            "candidates": [{"content": content, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": reply.context},
        }


def _part(block):
    if block["type"] == "text":
        return {"text": block["text"]}
    return {"functionCall": {"name": block["name"], "args": block["input"]}}


class FakeCompletions(FakeChat):
    """Chat Completions, for a client whose requests are not ours to check."""

    def fault_in(self, request):
        return None
