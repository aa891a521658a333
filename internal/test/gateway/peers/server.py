"""A server on the official Python SDK, which unlike the reference servers needs no session."""

import asyncio
import pathlib

from mcp.server.mcpserver import Context, MCPServer
from pydantic import BaseModel

server = MCPServer("python")


class Order(BaseModel):
    id: int
    note: str | None = None
    size: tuple[int, int] = (2, 3)


@server.tool()
def order(id: int) -> Order:
    """Returns a model."""
    return Order(id=id)


@server.tool()
def words(text: str) -> list[str]:
    """Returns a value that is no object."""
    return text.split()


@server.tool()
def nothing() -> None:
    """Returns no content."""


@server.tool()
async def hang(ctx: Context) -> str:
    """Reports progress once, and notes that it was cancelled."""
    await ctx.report_progress(1, 2, "half way")
    try:
        await asyncio.Event().wait()
    finally:
        pathlib.Path("hanging").write_text("cancelled")


server.run()
