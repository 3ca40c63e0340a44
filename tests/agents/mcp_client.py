"""The official MCP client, against the real command."""

import asyncio
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from mcp import Client, StdioServerParameters


def with_client(talk, *arguments):
    """What `await talk(client)` gives, once the server has gone."""
    command = ["-m", "gameeval", "mcp", *map(str, arguments)]

    async def connect():
        async with Client(
            StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
        ) as it:
            return await talk(it)

    # pytest-playwright may have a loop running on this thread.
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, connect()).result()


def told(result):
    return json.loads(result.content[0].text)
