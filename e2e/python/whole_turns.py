"""Takes unstreamed turns with the official OpenAI and Anthropic SDKs, and prints what came of each.

Usage: whole_turns.py URL PROMPT... The output is as that of model_turns.py.
"""

import anthropic
import openai

from model_turns import TOOL, Outcome, main, outcome_of


def chat(url: str, prompt: str) -> Outcome:
    with openai.OpenAI(base_url=f"{url}/v1", api_key="test") as client:
        choice = client.chat.completions.create(
            model="m",
            messages=[{"role": "user", "content": prompt}],
            tools=[{"type": "function", "function": {"name": TOOL}}],
        ).choices[0]
    calls = [c.function.arguments for c in choice.message.tool_calls or [] if c.type == "function"]
    return {"text": choice.message.content or "", "calls": calls, "stop": choice.finish_reason}


def responses(url: str, prompt: str) -> Outcome:
    with openai.OpenAI(base_url=f"{url}/v1", api_key="test") as client:
        response = client.responses.create(
            model="m",
            input=prompt,
            tools=[{"type": "function", "name": TOOL, "parameters": None, "strict": False}],
        )
    calls = [item.arguments for item in response.output if item.type == "function_call"]
    return {"text": response.output_text, "calls": calls, "stop": response.status}


def messages(url: str, prompt: str) -> Outcome:
    with anthropic.Anthropic(base_url=url, api_key="test") as client:
        message = client.messages.create(
            model="m",
            max_tokens=100,
            messages=[{"role": "user", "content": prompt}],
            tools=[{"name": TOOL, "input_schema": {"type": "object"}}],
        )
    return outcome_of(message)


if __name__ == "__main__":
    main(chat, responses, messages)
