"""`why watch` names what the person did to a conversation."""

from tests.engine.test_conversations import asked, goes, unanswered


def story(home):
    return "\n".join(home.why("watch")["lines"])


def test_an_undo_is_the_reason_and_not_what_it_undid():
    home = asked()
    home.do("done", item="m1")
    home.do("undo")
    assert "m1 waits on you, because you brought it back" in story(home)


def test_a_follow_up_is_given_as_the_reason_once():
    home = unanswered()
    goes(home, "s2", "Any news?", answers="s1")
    assert "s1 awaits their answer, because you wrote, and your own mail asks for something." in story(home)
