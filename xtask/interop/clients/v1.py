"""The official Python client, major version 1."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from job import Client, Job, run


@asynccontextmanager
async def connect(job: Job) -> AsyncIterator[tuple[Client, object]]:
    server = job["server"]
    transport = (
        streamable_http_client(server["url"])
        if "url" in server
        else stdio_client(StdioServerParameters(**server))
    )
    async with transport as streams, ClientSession(streams[0], streams[1]) as session:
        yield session, (await session.initialize()).protocolVersion


anyio.run(run, connect)
