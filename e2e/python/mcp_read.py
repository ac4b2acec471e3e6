"""Reads resources on one session of the official MCP client, and prints a line of text for each.

Usage: mcp_read.py URL URI...
"""

import asyncio
import sys

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client


async def read(url: str, uris: list[str]) -> None:
    async with (
        httpx2.AsyncClient(trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        for uri in uris:
            try:
                result = await client.read_resource(uri)
                print(f"read {result.contents[0].uri}")
            except MCPError as error:
                print(f"error: {error}")


asyncio.run(read(sys.argv[1], sys.argv[2:]))
