"""Makes calls on one connection of the official MCP client, and prints what came of each.

Usage: mcp_calls.py MCP_URL RUNS_URL CALLS, where CALLS is a JSON list of Call.
"""

import asyncio
import json
import sys
from typing import TypedDict

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client


class Call(TypedDict):
    token: str
    name: str
    arguments: dict[str, object]


async def make_calls(mcp_url: str, runs_url: str, calls: list[Call]) -> list[dict[str, object]]:
    outcomes: list[dict[str, object]] = []
    posts: list[httpx2.Response] = []

    async def record(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            posts.append(response)

    async with httpx2.AsyncClient(trust_env=False, event_hooks={"response": [record]}) as http:
        http.headers["authorization"] = f"Bearer {calls[0]['token']}"
        async with Client(streamable_http_client(mcp_url, http_client=http)) as client:
            for call in calls:
                http.headers["authorization"] = f"Bearer {call['token']}"
                outcome = await attempt(client, call)
                outcome["revision"] = client.protocol_version
                outcome["status"] = posts[-1].status_code
                outcome["challenge"] = posts[-1].headers.get("www-authenticate", "")
                outcome["runs"] = (await http.get(runs_url)).json()
                outcomes.append(outcome)
    return outcomes


async def attempt(client: Client, call: Call) -> dict[str, object]:
    try:
        result = await client.call_tool(call["name"], call["arguments"])
    except MCPError as error:
        return {"error": str(error)}
    return {"result": result.model_dump(mode="json", by_alias=True, exclude_none=True)}


if __name__ == "__main__":
    mcp_url, runs_url, calls = sys.argv[1:]
    work = make_calls(mcp_url, runs_url, json.loads(calls))
    print(json.dumps(asyncio.run(asyncio.wait_for(work, timeout=60))))
