"""An MCP server whose tools send and accept what Python's own types do.

Usage: loose_formats.py PORT
"""

import sys
from datetime import date, datetime, time, timedelta
from uuid import UUID

from mcp.server.mcpserver import MCPServer
from pydantic import AnyUrl, BaseModel

server = MCPServer("calendar")


class Meeting(BaseModel):
    starts: datetime
    day: date
    reminder: time
    length: timedelta
    id: UUID
    link: AnyUrl
    seats: int


@server.tool()
def book(meeting: Meeting) -> Meeting:
    return meeting


@server.tool()
def free_slots() -> list[datetime]:
    return [datetime.fromisoformat("2030-01-31T09:00:00")]


if __name__ == "__main__":
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
