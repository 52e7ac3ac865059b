"""Reads a job from stdin and prints what the client made of it. The task judges the report."""

import json
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol, TypeAlias

import anyio
from mcp.types import CallToolResult, ListToolsResult
from pydantic import BaseModel

DEADLINE_SECONDS = 120

Job: TypeAlias = dict[str, Any]


class Client(Protocol):
    async def list_tools(self) -> ListToolsResult: ...

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> CallToolResult: ...


Connect: TypeAlias = Callable[[Job], AbstractAsyncContextManager[tuple[Client, object]]]


def wire_form(model: BaseModel) -> dict[str, Any]:
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True)


async def list_tools(client: Client, awaited: list[str]) -> list[dict[str, Any]]:
    """Waits for these tools, since a gateway lists a slow server's later."""
    while True:
        tools = (await client.list_tools()).tools
        if set(awaited) <= {tool.name for tool in tools}:
            return [wire_form(tool) for tool in tools]
        await anyio.sleep(1)


async def outcome(client: Client, call: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"result": wire_form(await client.call_tool(call["name"], call["arguments"]))}
    except Exception as error:
        return {"error": str(error)}


async def run(connect: Connect) -> None:
    job = json.load(sys.stdin.buffer)
    with anyio.fail_after(DEADLINE_SECONDS):
        async with connect(job) as (client, version):
            tools = await list_tools(client, job["awaited"])
            outcomes = [await outcome(client, call) for call in job["calls"]]
    print(json.dumps({"version": version, "tools": tools, "outcomes": outcomes}))
