"""What a mail says and asks, worked out with no model and no I/O."""
