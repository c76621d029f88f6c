"""Lists and searches threads for a bot."""

from watchbill.engine.effects import FindThreads
from watchbill.engine.records import record
from watchbill.store.base import Store

MAX_FOUND, EXCERPT = 20, 400


def find_threads(store: Store, wanted: FindThreads) -> str:
    """A confined thread is never among them."""
    found, words = [], wanted.words.casefold().split()
    for thread in store.threads():
        whole = store.thread(thread)
        said = [line for line in whole if line["role"] in ("user", "assistant")]
        # The asker's tools run unasked, so it is shown no run that has read outside text.
        hidden = {wanted.asker, *(line["run"] for line in whole if line.get("outside_text"))}
        lines = [line for line in said if line["run"] not in hidden]
        requests = [line for line in lines if line["role"] == "user"]
        bots = [line["bot"] for line in requests if line["bot"] in wanted.bots]
        text = " ".join(line["text"] for line in lines).casefold()
        if bots and not any(line["confined"] for line in requests) and all(word in text for word in words):
            fields = {"request": requests[0]["text"][:EXCERPT], "last": lines[-1]["text"][:EXCERPT]}
            found.append((lines[-1]["at"], thread, bots[-1], fields))
    newest = sorted(found, key=lambda each: each[:2], reverse=True)[:MAX_FOUND]
    records = (record("thread", thread=thread, bot=bot, at=at, **rest) for at, thread, bot, rest in newest)
    return "\n".join(records) or "There are none."
