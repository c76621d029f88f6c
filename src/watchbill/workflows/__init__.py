"""What a state of your own statechart can do. Give one, or a list, as its `invoke`."""

from watchbill.workflows.steps import approve, ask, call, child, command, emit, notify, prompt, timeout, wait

__all__ = ["approve", "ask", "call", "child", "command", "emit", "notify", "prompt", "timeout", "wait"]
