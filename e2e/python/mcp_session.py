"""Calls tools on one session of the official MCP client, and prints a line of text for each.

Usage: mcp_session.py TRANSPORT URL ISSUER TOOL..., where TRANSPORT is sse or http.
With an ISSUER that is not empty, the client signs in when the server asks it to.
"""

import asyncio
import json
import sys

import httpx2
from mcp import Client, MCPError
from mcp.client.auth.extensions.client_credentials import ClientCredentialsOAuthProvider
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken


class Storage:
    tokens: OAuthToken | None = None

    async def get_tokens(self) -> OAuthToken | None:
        return self.tokens

    async def set_tokens(self, tokens: OAuthToken) -> None:
        self.tokens = tokens

    async def get_client_info(self) -> OAuthClientInformationFull | None:
        return None

    async def set_client_info(self, client_info: OAuthClientInformationFull) -> None:
        pass


async def call_tools(transport: str, url: str, issuer: str, tools: list[str]) -> None:
    auth = None
    if issuer:
        auth = ClientCredentialsOAuthProvider(url, Storage(), "e2e", "secret", issuer=issuer)
    async with httpx2.AsyncClient(trust_env=False, auth=auth) as http:
        if transport == "sse":
            client = Client(sse_client(url, auth=auth), mode="legacy")
        else:
            client = Client(streamable_http_client(url, http_client=http))
        async with client:
            for tool in tools:
                print(await attempt(client, tool))


async def attempt(client: Client, tool: str) -> str:
    try:
        result = await client.call_tool(tool, {"message": "hello"})
    except MCPError as error:
        return f"error: {error}"
    return json.dumps(result.model_dump(mode="json", by_alias=True), separators=(",", ":"))


def causes(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return "; ".join(causes(inner) for inner in error.exceptions)
    return repr(error)


if __name__ == "__main__":
    transport, url, issuer, *tools = sys.argv[1:]
    try:
        asyncio.run(asyncio.wait_for(call_tools(transport, url, issuer, tools), timeout=30))
    except (ExceptionGroup, MCPError, TimeoutError) as error:
        print(f"ended: {causes(error)}")
