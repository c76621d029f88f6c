def test_the_fixture_follows_a_conversation(simulated_home):
    home = simulated_home({"me": "ana@example.com", "mail": {"inbox": {"maildir": "~/Mail"}}})
    item = home.mail("Contract", "Can you sign today?", sender="bo@example.org")

    def waits_after(span):
        home.advance(span)
        return [row["item"] for row in home.brief()["needs_you"]] == [item]

    assert waits_after("10m")
    home.snooze(item, "1h")
    assert not waits_after("50m") and waits_after("20m")
    for put_away in (home.done, home.dismiss):
        put_away(item)
        assert not waits_after("10m")
        home.undo()
        assert waits_after("10m")
    home.send("Re: Contract", "Signed.", to="bo@example.org", answers=item)
    assert not waits_after("10m")
