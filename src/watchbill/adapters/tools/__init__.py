"""Tools from MCP servers, Python functions and the user's own toolsets."""

from importlib.util import find_spec
from pathlib import Path

from watchbill.adapters.protocols import Toolset
from watchbill.adapters.tools.checked import CheckedToolset
from watchbill.adapters.tools.python import FunctionToolset, OwnToolset
from watchbill.config.tools import ToolConfig
from watchbill.values import Failure


def open_toolset(name: str, config: ToolConfig, folder: Path) -> Toolset:
    """Nothing is started or contacted until the tools are asked for."""
    return CheckedToolset(name, config, _origin(name, config, folder))


def _origin(name: str, config: ToolConfig, folder: Path) -> Toolset:
    if config.call is not None:
        return FunctionToolset(name, config.call, config.description, folder)
    if config.adapter is not None:
        return OwnToolset(name, config.adapter, folder)
    if find_spec("mcp") is None:
        raise Failure(
            f"[tools.{name}] is an MCP server, and the MCP SDK is not installed.",
            remedy='Run: pip install "watchbill[mcp]"',
        )
    from watchbill.adapters.tools.server import ServerToolset

    return ServerToolset(name, config, folder)
