"""What several concerns read from the state. Nothing here changes a document."""
