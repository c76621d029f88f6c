"""Many homes on many machines: PostgreSQL keeps each home, and Temporal wakes it.

A *wake* is one worker's turn at running a home: it loads the home, runs it until it is quiet, and lets go.

- Temporal runs one `workflow` for each home, which sleeps until the home is due or a wake is requested.
- A `worker` performs the wake (`waking`). It holds the home meanwhile (`holding`), so that no other can write
  to its `store`, and keeps it within bounds (`confinement`, `guarding`).
- The operator's `client` stores a home's encrypted `settings`, and sends it commands through the `inbox`.
"""
