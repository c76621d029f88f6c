"""Each new mail, from its arrival to the brief."""
