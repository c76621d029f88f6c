"""Each mail thread of the brief: who owes whom a reply."""
