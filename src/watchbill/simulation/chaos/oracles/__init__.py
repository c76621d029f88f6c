"""The invariants. Each oracle keeps its own record of what happened, and calls no guard of the engine."""
