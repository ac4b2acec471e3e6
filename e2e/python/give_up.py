"""Makes one call with the official MCP client, gives it up when GET SIGNAL_URL is answered, and lives on.

Usage: give_up.py MCP_URL SIGNAL_URL MODE, where MODE is "auto" or "legacy".
"""

import asyncio
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def give_up(mcp_url: str, signal_url: str, mode: str) -> None:
    async with (
        httpx2.AsyncClient(trust_env=False, timeout=None) as http,
        Client(streamable_http_client(mcp_url, http_client=http), mode=mode) as client,
    ):
        call = asyncio.create_task(client.call_tool("pay", {}))
        await http.get(signal_url)
        call.cancel()
        print("gave up", file=sys.stderr, flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(give_up(*sys.argv[1:]))
