"""The tick engine. It does no I/O, reads no clock and draws no random number.

A tick (`core`) puts its inputs and its due timers on one queue (`loop`). The wiring (`charts.wiring`) says
which documents hear each event, and a document's chart decides what it does. A concern supplies, as plain
functions, what its charts name:

- a guard reads the view, its document and the event;
- an action changes its own document, and yields events, effects and records (`outputs`);
- a command checks its input, yields events, and answers.

The loop alone sets a state, saves a document and writes the journal. No concern imports another.
"""
