"""Prints the calls that the official SDKs assemble from each stream.

A line of input is base64 in quotes: an API's name, a line break and the stream. A call counts
once the SDK announces it as done, or returns it in the final answer.
"""

import base64
import contextlib
import json
import sys
import warnings
from collections.abc import Iterator

import anthropic
import httpx2
import openai
from anthropic.lib.streaming import BetaMessageStream, MessageStream

Calls = Iterator[tuple[object, object]]


class Upstream(httpx2.BaseTransport):
    body = b""

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {"content-type": "text/event-stream"}
        return httpx2.Response(200, headers=headers, content=self.body)


upstream = Upstream()
http = httpx2.Client(transport=upstream, trust_env=False)
gpt = openai.OpenAI(base_url="http://127.0.0.1", api_key="test", http_client=http)
claude = anthropic.Anthropic(base_url="http://127.0.0.1", api_key="test", http_client=http)


def chat() -> Calls:
    with gpt.chat.completions.stream(model="m", messages=[]) as stream:
        for event in stream:
            # Where calls interleave, this comes before the arguments do.
            if event.type == "tool_calls.function.arguments.done" and event.arguments.strip():
                yield event.name, event.arguments
        for choice in stream.get_final_completion().choices:
            for call in choice.message.tool_calls or []:
                yield call.function.name, call.function.arguments


def responses() -> Calls:
    with gpt.responses.stream(model="m", input="") as stream:
        for event in stream:
            if event.type == "response.output_item.done" and event.item.type == "function_call":
                yield event.item.name, event.item.arguments
        for item in stream.get_final_response().output:
            if item.type == "function_call":
                yield item.name, item.arguments


def tool_uses(stream: MessageStream[None] | BetaMessageStream[None]) -> Calls:
    for event in stream:
        if event.type == "content_block_stop" and event.content_block.type == "tool_use":
            yield event.content_block.name, json.dumps(event.content_block.input)
    for block in stream.get_final_message().content:
        if block.type == "tool_use":
            yield block.name, json.dumps(block.input)


def messages() -> Calls:
    with claude.messages.stream(model="m", max_tokens=1, messages=[]) as stream:
        yield from tool_uses(stream)


def beta_messages() -> Calls:
    with claude.beta.messages.stream(model="m", max_tokens=1, messages=[]) as stream:
        yield from tool_uses(stream)


def resumption() -> Calls:
    """Gives the token that resumes the turn as if it were a call."""
    with claude.beta.messages.stream(model="m", max_tokens=1, messages=[]) as stream:
        message = stream.get_final_message()
    yield "resumption", json.dumps(message.to_dict()["stop_details"])


CLIENTS = {
    b"chat": chat,
    b"responses": responses,
    b"messages": messages,
    b"beta messages": beta_messages,
    b"resumption": resumption,
}

warnings.simplefilter("ignore")
for line in sys.stdin:
    api, _, upstream.body = base64.b64decode(json.loads(line)).partition(b"\n")
    client, calls = CLIENTS[api], []
    # An SDK may raise anything on a broken stream; earlier calls still count.
    with contextlib.suppress(Exception):
        for name, arguments in client():
            if isinstance(name, str) and isinstance(arguments, str):
                calls.append({"name": name, "arguments": arguments})
    print(json.dumps(calls), flush=True)
