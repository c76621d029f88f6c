"""Limits of time and size for tools and their servers."""

CONNECT_SECONDS = 60.0
"""To start or reach a server. Listing its tools may take as long again."""
CLOSE_SECONDS = 10.0
MAX_PAGES = 100
MAX_TOOLS = 500
MAX_LISTING_CHARACTERS = 1_000_000
"""All descriptions and schemas of one entry."""
MAX_NAME_CHARACTERS = 64
"""What model providers accept."""
MAX_RESULT_CHARACTERS = 1_000_000
MAX_MESSAGE_BYTES = 16_000_000
"""One message from a server."""
