"""Instances of users' own statecharts. Each has a run of its own, and so do its working steps."""
