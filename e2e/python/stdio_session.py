"""Starts a server with the official MCP client, and prints its tools and some calls' results.

Usage: stdio_session.py PLAN, where PLAN is JSON: {command, env, root, calls}.
The tools' names are on one line, and each result on another. The calls run at once.
"""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters, types


async def main(plan_json: str) -> None:
    plan = json.loads(plan_json)

    async def sample(context: object, params: object) -> types.CreateMessageResult:
        content = types.TextContent(type="text", text="sampled")
        return types.CreateMessageResult(role="assistant", model="e2e", content=content)

    async def list_roots(context: object) -> types.ListRootsResult:
        return types.ListRootsResult(roots=[types.Root(uri=plan["root"])])

    async def elicit(context: object, params: object) -> types.ElicitResult:
        return types.ElicitResult(action="decline")

    command, *args = plan["command"]
    async with Client(
        StdioServerParameters(command=command, args=args, env=plan["env"]),
        sampling_callback=sample,
        list_roots_callback=list_roots,
        elicitation_callback=elicit,
    ) as client:
        listing = await client.list_tools()
        print(" ".join(tool.name for tool in listing.tools))
        calls = [client.call_tool(call["name"], call["arguments"]) for call in plan["calls"]]
        for result in await asyncio.gather(*calls):
            print(result.model_dump_json(by_alias=True))


if __name__ == "__main__":
    asyncio.run(asyncio.wait_for(main(sys.argv[1]), timeout=60))
