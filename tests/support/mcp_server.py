"""A real MCP server, two tools to a page. It writes each call to calls.log in its working folder.

As `COMMAND` it speaks over its pipes. With `http_server` it listens on loopback and wants TOKEN.
"""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

COMMAND = [sys.executable, __file__]
TOKEN = "token-for-the-test-server"


def calls_seen(folder):
    log = Path(folder, "calls.log")
    return log.read_text().splitlines() if log.exists() else []


@contextmanager
def http_server(folder):
    """Yields the url."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        argv = [*COMMAND, str(listener.fileno())]
        with subprocess.Popen(argv, cwd=folder, pass_fds=[listener.fileno()]) as process:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            finally:
                process.kill()


def _server():
    from mcp import types
    from mcp.server import Server

    def crash():
        print("out of cheese", file=sys.stderr, flush=True)
        os._exit(3)

    answers = {
        "send": lambda text: f"Sent {text}",
        "weather": lambda city: f"Rain in {city}.",
        "env.get": lambda name: os.environ.get(name, "unset"),
        "pid": lambda: str(os.getpid()),
        "refuse": lambda: "No such page.",
        "huge": lambda: "x" * 2_000_000,
        "hang": lambda: time.sleep(600),
        "crash": crash,
        "garbage": lambda: "Not what its output schema promises.",
    }

    def describe(name):
        parameters = {each: {"type": "string"} for each in answers[name].__code__.co_varnames}
        if name == "weather":
            parameters = {"city": {"enum": ["Oslo", "Rome"]}}
        return types.Tool(
            name=name,
            description=f"The {name} tool.",
            input_schema={"type": "object", "properties": parameters, "required": list(parameters)},
            output_schema={"type": "object"} if name == "garbage" else None,
            annotations=types.ToolAnnotations(read_only_hint=name == "weather"),
        )

    async def list_tools(_, params):
        start = int(params.cursor) if params and params.cursor else 0
        more = start + 2 < len(answers) or "ENDLESS" in os.environ
        tools = [describe(name) for name in list(answers)[start : start + 2]]
        return types.ListToolsResult(tools=tools, next_cursor=str(start + 2) if more else None)

    async def call_tool(_, params):
        with Path("calls.log").open("a") as log:
            print(params.name, *params.arguments.values(), file=log)
        print("chatter on stderr", file=sys.stderr, flush=True)
        content = [types.TextContent(type="text", text=answers[params.name](**params.arguments))]
        return types.CallToolResult(content=content, is_error=params.name == "refuse")

    return Server("test", on_list_tools=list_tools, on_call_tool=call_tool)


async def _serve(server):
    import uvicorn
    from mcp.server.stdio import stdio_server
    from starlette.responses import Response

    if len(sys.argv) == 1:
        async with stdio_server() as streams:
            return await server.run(*streams, server.create_initialization_options())
    app = server.streamable_http_app()

    async def guarded(scope, receive, send):
        allowed = (
            scope["type"] != "http" or (b"authorization", f"Bearer {TOKEN}".encode()) in scope["headers"]
        )
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    listener = socket.socket(fileno=int(sys.argv[1]))
    return await uvicorn.Server(uvicorn.Config(guarded, log_level="critical")).serve([listener])


if __name__ == "__main__":
    import asyncio
    import gc

    gc.disable()  # It lives for seconds, and most of those are imports.
    asyncio.run(_serve(_server()))
