"""The week of `person`, with mail as it is really written: quoted threads, signatures and newsletters."""

import random

from benchmarks import person

_TOPICS = ("Spring budget", "Office move", "Supplier contract", "Launch plan", "Hiring", "Audit", "Workshop")
_NEWS = (
    "I went through the figures again last night, and they are close to what we expected.",
    "The supplier has moved the delivery to the second week, which still leaves us some room.",
    "We talked it over this morning and nobody had an objection.",
    "The new version is in the shared folder, with the changes marked.",
    "Legal had two small remarks, and both are dealt with.",
    "It took longer than planned because the old records were incomplete.",
    "The room on the third floor is booked for the whole afternoon.",
    "Costs are a little above last year's, mostly because of travel.",
)
_REQUESTS = (
    "Could you look over the last section before Thursday?",
    "Could you send me the signed copy? I need it by tomorrow.",
    "Could you tell me which of the two dates suits you?",
)
_STORIES = (
    "Five ways in which small teams are changing how they plan the year, and what the rest can learn.",
    "Our spring range has arrived, with free delivery on every order this week.",
    "Read the full story at https://news.example/stories/2027/03/planning?utm_source=mail&utm_medium=weekly",
    "Members get early access to all events, and a guide to the best of the season.",
)


def week(number):
    """Half of people's mail asks for something. A thread is quoted whole, up to six mails deep."""
    chance, steps, threads = random.Random(number), person.week(number), {}
    for step in (each for each in steps if each["do"] == "mail"):
        if step["automated"]:
            stories = "\n\n".join(chance.choices(_STORIES, k=chance.randint(10, 40)))
            step |= {"from": f"hello@shop{chance.randrange(12)}.example", "subject": "This week's picks"}
            step["body"] = f"View this in your browser\n\n{stories}\n\nUnsubscribe: https://news.example/u"
            continue
        topic, name = chance.choice(_TOPICS), step["from"].partition("@")[0].title()
        said = chance.sample(_NEWS, chance.randint(1, 5)) + chance.sample(_REQUESTS, chance.randint(0, 1))
        signature = f"-- \n{name}, Operations\nExample Ltd, 1 High Street"
        body = f"Hi Ana,\n\n{' '.join(said)}\n\nBest,\n{name}\n{signature}"
        depth, earlier = threads.pop(topic, (0, ""))
        if earlier:
            quoted = "\n".join(f"> {line}" for line in earlier.splitlines())
            body += f"\n\nOn Mon, 1 Mar 2027 at 09:00, lee@example.org wrote:\n{quoted}"
        if depth < 5:
            threads[topic] = (depth + 1, body)
        step |= {"subject": f"Re: {topic}" if earlier else topic, "body": body}
    return steps
