"""Streams turns with the official OpenAI and Anthropic SDKs, and prints what came of each.

Usage: model_turns.py URL PROMPT... The output is JSON: an Outcome by client and prompt.
"""

import json
import sys
from collections.abc import Callable
from typing import TypedDict

import anthropic
import openai

TOOL = "get_weather"


class Outcome(TypedDict, total=False):
    text: str
    calls: list[str]
    stop: str | None
    error: str


def chat(url: str, prompt: str) -> Outcome:
    with (
        openai.OpenAI(base_url=f"{url}/v1", api_key="test") as client,
        client.chat.completions.stream(
            model="m",
            messages=[{"role": "user", "content": prompt}],
            tools=[{"type": "function", "function": {"name": TOOL}}],
        ) as stream,
    ):
        choice = stream.get_final_completion().choices[0]
    if choice.message.role != "assistant":
        raise ValueError(f"the pieces add up to the role {choice.message.role}")
    calls = [call.function.arguments for call in choice.message.tool_calls or []]
    return {"text": choice.message.content or "", "calls": calls, "stop": choice.finish_reason}


def responses(url: str, prompt: str) -> Outcome:
    with (
        openai.OpenAI(base_url=f"{url}/v1", api_key="test") as client,
        client.responses.stream(
            model="m",
            input=prompt,
            tools=[{"type": "function", "name": TOOL, "parameters": None, "strict": False}],
        ) as stream,
    ):
        text = "".join(e.delta for e in stream if e.type == "response.output_text.delta")
        response = stream.get_final_response()
    if text != response.output_text:
        raise ValueError(f"streamed {text!r}, but ended with {response.output_text!r}")
    calls = [item.arguments for item in response.output if item.type == "function_call"]
    return {"text": text, "calls": calls, "stop": response.status}


def messages(url: str, prompt: str) -> Outcome:
    with (
        anthropic.Anthropic(base_url=url, api_key="test") as client,
        client.messages.stream(
            model="m",
            max_tokens=100,
            messages=[{"role": "user", "content": prompt}],
            tools=[{"name": TOOL, "input_schema": {"type": "object"}}],
        ) as stream,
    ):
        message = stream.get_final_message()
    return outcome_of(message)


def outcome_of(message: anthropic.types.Message) -> Outcome:
    uses = [block for block in message.content if block.type == "tool_use"]
    return {
        "text": "".join(block.text for block in message.content if block.type == "text"),
        "calls": [json.dumps(use.input, separators=(",", ":")) for use in uses],
        "stop": message.stop_reason,
    }


Client = Callable[[str, str], Outcome]


def attempt(client: Client, url: str, prompt: str) -> Outcome:
    try:
        return client(url, prompt)
    except (openai.APIError, anthropic.APIError) as error:
        return {"error": error.message}


def main(chat: Client, responses: Client, messages: Client) -> None:
    url, *prompts = sys.argv[1:]
    clients = {"OpenAI chat": chat, "OpenAI responses": responses, "Anthropic": messages}
    outcomes = {
        name: {prompt: attempt(client, url, prompt) for prompt in prompts}
        for name, client in clients.items()
    }
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(chat, responses, messages)
