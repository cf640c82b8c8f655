"""The official MCP client against `kgagents mcp`, over stdio and HTTP."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters, stdio_client

from kgagents.core.files import demo_folder

PROGRAM = str(Path(sys.executable).with_name("kgagents"))
ARGUMENTS = ["mcp", str(demo_folder() / "missions.ttl")]


async def use(server):
    async with Client(server) as client:

        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).structured_content

        tools = (await client.list_tools()).tools
        assert len(tools) == 5 and all(tool.annotations.read_only_hint for tool in tools)
        assert "space" in (await call("graphs"))["missions"]["prefixes"]
        assert (await call("search", text="casini", index="entities"))["hits"][0][
            "label"
        ] == "Cassini"
        assert (await call("shape", name="Mission"))["instances"] == 153
        checked = await call("query", sparql="SELECT ?m { id:Titan space:target ?m }")
        assert checked["size"] == 0 and "other way" in checked["findings"][0]
        long = await call("query", sparql="SELECT ?m { ?m a ?class } LIMIT 101")
        assert (len(long["rows"]), long["size"]) == (100, 101)
        answer = await call("ask", question="Which missions visited Saturn?")
        assert "Cassini" in answer["labels"].values()

        refused = await client.call_tool("query", {"sparql": "DROP ALL"})
        assert refused.is_error and "read-only" in refused.content[0].text
        assert (await client.call_tool("search", {"text": "a", "graph": "other.ttl"})).is_error


def test_over_stdio():
    server = StdioServerParameters(command=PROGRAM, args=ARGUMENTS, env=dict(os.environ))
    asyncio.run(use(stdio_client(server)))


def test_over_http():
    command = [PROGRAM, *ARGUMENTS, "--http", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            asyncio.run(use(url))
            assert httpx2.post(url, headers={"Origin": "https://other.example"}).status_code == 403
        finally:
            process.kill()


@pytest.mark.slow
def test_a_federation():
    async def use_federation():
        arguments = ["mcp", str(demo_folder() / "shards"), "--federate"]
        server = StdioServerParameters(command=PROGRAM, args=arguments, env=dict(os.environ))
        async with Client(stdio_client(server)) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).structured_content

            url = {one["name"]: one["url"] for one in (await call("graphs"))["shards"]["members"]}
            hit = (await call("search", text="Cassini", index="entities"))["hits"][0]
            pattern = f"<{hit['iri']}> space:agency ?agency"
            sparql = f"SELECT ?agency {{ SERVICE <{url['missions']}> {{ {pattern} }} }}"
            assert "NASA" in (await call("query", sparql=sparql))["labels"].values()
            assert (await call("shape", name="Mission"))["instances"] == 153
            answer = await call("ask", question="Which missions visited a moon of Saturn?")
            assert "Huygens" in answer["labels"].values()

    asyncio.run(use_federation())
