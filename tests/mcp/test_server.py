import os

from mcp import Client, StdioServerParameters

from tests.support.command import EXECUTABLE


async def test_an_mcp_client_and_the_commands_share_one_memory(repo, home, cockpit):
    cockpit("remember", "The okapi feed has no timeout")
    arguments = ["mcp", "--project", str(repo.root)]
    server = StdioServerParameters(
        command=EXECUTABLE, args=arguments, env=dict(os.environ), cwd=home
    )

    async with Client(server) as client:

        async def call(tool, fails=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error is fails, result
            return result.content[0].text

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools["recall"].input_schema["properties"]) == ["id"]
        assert tools["search"].annotations.read_only_hint

        found = await call("search", query="okapi")
        assert "no timeout" in await call("recall", id=found.split()[0])
        await call("remember", text="Quaggas round up", kind="bugfix", files=["tax.py"])
        items = [(await call("carry_add", text=text)).split()[-1] for text in "abcd"]
        await call("carry_done", id=items[0])
        await call("carry_drop", id=items[1], reason="Not needed")
        await call("carry_promote", id=items[2])
        assert items[3] in await call("carry_list")
        await call("decide", text="Carts stay in Postgres", why="Fast enough")
        await call("handoff_set", thread="vat", next_step="Tax the shipping")
        assert "Tax the shipping" in await call("handoff")
        assert "`cockpit search` gives ids" in await call("recall", id="o-nothing", fails=True)

    assert cockpit.json("search", "quagga")["results"][0]["files"] == ["tax.py"]
    statuses = [item["status"] for item in cockpit.json("carry", "list", "--all")["items"]]
    assert statuses == ["done", "dropped", "backlog", "open"]
    assert cockpit.json("decisions")["decisions"][0]["why"] == "Fast enough"
