"""State that nothing owns stays until it is pruned, and pruning takes nothing else."""

from tests.support.watching import asking_mail, meeting, watching
from watchbill.engine.inputs import Delete, Prune


def home_in_use():
    home = watching(after="[bots.ada]\n[bots.bob]\n")
    asking_mail(home)
    meeting(home, "9h")
    home.do("say", bot="bob", text="Hello")
    home.advance("10m")
    return home


def test_pruning_takes_nothing_that_is_in_use():
    home = home_in_use()
    before = home.brief()
    assert home.command(Prune()) == {"dropped": {}}
    assert home.brief() == before


def test_pruning_takes_what_a_deleted_watch_had_read():
    home = home_in_use()
    home.command(Delete("watch"))
    dropped = home.command(Prune())["dropped"]
    assert dropped == {"ledgers": 1, "sources": 2, "mail": 1, "meetings": 1, "conversations": 1}


def test_pruning_takes_what_came_from_a_removed_account():
    home = home_in_use()
    home.do("reconfigure", config={"mail": {"inbox": False}})
    assert home.command(Prune())["dropped"] == {"sources": 1, "mail": 1, "conversations": 1}


def test_pruning_takes_what_a_removed_bot_knew():
    home = home_in_use()
    home.do("reconfigure", config={"bots": {"bob": False}})
    assert home.command(Prune())["dropped"] == {"bots": 1}
