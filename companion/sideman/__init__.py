"""Sideman's Django app. Its Python API is `tool` and `ToolError`."""

from sideman.tools import ToolError, tool

__all__ = ["ToolError", "tool"]
