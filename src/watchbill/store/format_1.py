"""Brings the tables of format 1 up to format 2."""

from watchbill.engine.view import BRIEF_READER, digest
from watchbill.times.upgrading import spell_out_schedule
from watchbill.values import Json

Tables = dict[str, dict[str, Json]]

_PARTS_OF_A_RUN = {
    "permit": "grant read_and_draft confined outside_text may_schedule for_guest max_cost max_tokens",
    "work": "events reader items step command resumes request",
    "timing": "working_since active_at worked_seconds resume_at retried limit_waits crashes",
    "loop": "steps tools calls calls_made doubtful has_parked handed_on last_reply notes",
}


def from_format_1(tables: Tables) -> None:
    # Format 1 kept no time for much of what went wrong. The latest that it did keep stands in.
    kept = (
        routine.get(key)
        for routine in tables.get("routines", {}).values()
        for key in ("created", "checked_at", "last_ended")
    )
    latest = max(filter(None, kept), default="1970-01-01T00:00:00Z")
    for routine in tables.get("routines", {}).values():
        if routine.get("declared"):
            spell_out_schedule(routine["declared"])
    for bot in tables.get("bots", {}).values():
        for told in bot.get("told", ()):
            told["confined"] = True  # Nothing says that it was not.
    for mail in tables.get("mail", {}).values():
        mail["arrived_at"] = latest
    for run in tables.get("runs", {}).values():
        if run["kind"] == "watch" and not run.get("read_and_draft"):
            run["confined"] = run["outside_text"] = True
    _gather_problems(tables, latest)
    _name_states(tables)
    _begin_conversations(tables)
    _split_off_events(tables)
    _split_off_questions_and_steps(tables)
    for run in (
        *tables.get("runs", {}).values(),
        *(each["failed"] for each in tables.get("cases", {}).values()),
    ):
        _divide(run)


def _name_states(tables: Tables) -> None:
    """These documents had no chart."""
    for home in tables.get("home", {}).values():
        home["state"] = "frozen" if home.get("frozen") else "running"
    for thread in tables.get("cases", {}).values():
        thread["state"] = "recovered" if thread.pop("stale", False) else "failing"
    for routine in tables.get("routines", {}).values():
        if routine.get("schedule", "").endswith("|1"):
            routine.pop("slot", None)  # A watch that waits for its bot is owed no slot.


def _begin_conversations(tables: Tables) -> None:
    """One for each shown mail. Those of a thread become one when their mails are read back."""
    for key, mail in tables.get("mail", {}).items():
        mail["links"] = [digest(mail["item"])]
        mail["by_rules"] = mail.get("reason") == "A person asks you for something."
        if mail.pop("drafted", False):
            for name in ("drafted", "draft-saved"):
                ledger = tables.setdefault("ledgers", {}).setdefault(name, {"id": name, "digests": []})
                ledger["digests"] += mail["links"]
        if mail["state"] == "shown" and mail["reader"] == BRIEF_READER:
            state = "waiting-on-you" if mail.get("needs_reply") else "important"
            same = {name: mail[name] for name in ("id", "reader", "source")}
            begun = {"state": state, "since": mail["shown_at"], "links": [*mail["links"]]}
            tables.setdefault("conversations", {})[key] = same | begun


def _split_off_events(tables: Tables) -> None:
    home = tables.get("home", {}).get("home", {})
    for name, routine in tables.get("routines", {}).items():
        confined = routine.pop("confined", False)
        for event in routine.pop("events", ()):
            number = home["serial"] = home.get("serial", 0) + 1
            kept = {"id": f"e{number}", "number": number, "state": "waiting", "routine": name, "starts": True}
            given = {"name": event["event"], "at": event["at"], "data": event["data"], "confined": confined}
            tables.setdefault("named_events", {})[f"e{number}"] = kept | given
        if routine.get("schedule", "").startswith("on "):
            routine |= {"next_slot": None, "slot": None, "queued": []}  # Its slots follow from its events.


def _split_off_questions_and_steps(tables: Tables) -> None:
    def ask(ref: str, run: str, text: str, expires: str, wants_words: bool, **call: object) -> None:
        kind = "question" if wants_words else "review"
        request = {"id": ref, "state": "open", "run": run, "kind": kind, "text": text, "expires": expires}
        tables.setdefault("requests", {})[ref] = request | {"wants_words": wants_words, **call}

    for id, run in tables.get("runs", {}).items():
        if run["state"] == "parked":
            call, ref = run["calls"][0], f"run:{id}:{run['calls'][0]['number']}"
            about = {"tool": call["name"], "arguments": call["arguments"]}
            ask(ref, id, run["asked"], run["resume_at"], call["name"] == "ask_person", **about)
    for id, instance in tables.get("instances", {}).items():
        instance["routine"] = tables["runs"][id]["routine"]
        for number, step in enumerate(instance.pop("steps", ()), start=1):
            instance["steps_started"], key = number, f"{id}/{number:09}"
            text, expires = step.pop("asked", ""), step.pop("expires", None)
            if step.get("ref"):
                ask(step["ref"], id, text, expires, step["kind"] == "ask")
                step |= {"due": None, "ending": ""}
            state = "asking" if step.get("ref") else "due" if step.get("due") else "working"
            if work := step.pop("run", ""):
                step |= {"runs": {} if step.get("due") else {work: 0}, "next_place": 1}
            place = {"id": key, "instance": id, "node": step["state"], "state": state}
            tables.setdefault("live_steps", {})[key] = step | place


def _divide(run: Json) -> None:
    for part, names in _PARTS_OF_A_RUN.items():
        run[part] = {name: run.pop(name) for name in names.split() if name in run}
    for name in ("asked", "awaits", "announced"):
        run.pop(name, None)


def _gather_problems(tables: Tables, latest: str) -> None:
    def add(
        kind: str, subject: str, what: str, cause: str, fix: str, since: str = latest, **more: object
    ) -> None:
        problem = {"kind": kind, "subject": subject, "what": what, "cause": cause, "fix": fix, **more}
        key = f"{kind}:{subject}"
        tables.setdefault("problems", {})[key] = {
            "id": key,
            "state": "open",
            "since": since,
            "last": since,
        } | problem

    home, doctor = tables.get("home", {}).get("home", {}), "Check it with `watchbill doctor`."
    for name, routine in tables.get("routines", {}).items():
        if routine.get("trouble") and routine["state"] != "paused":
            fix, since = f"See `watchbill why {name}`.", routine.get("last_ended") or latest
            add("failed", name, f"{name} failed.", routine["trouble"], fix, since, routine=name)
    for key, entry in tables.get("brief", {}).get("home", {}).pop("problems", {}).items():
        if entry["kind"] == "missed":
            add(
                "missed",
                key,
                f"{entry['text']}.",
                "",
                f"See `watchbill why {key}`.",
                entry["at"],
                routine=key,
            )
        elif entry["kind"] == "model":
            add("model", key.removeprefix("model:"), entry["text"], "", doctor, entry["at"])
    for source in tables.get("sources", {}).values():
        name = source["source"]
        if trouble := source.pop("trouble", ""):
            add("source", name, f"{name} cannot be read.", trouble, doctor)
        if skipped := source.pop("unreadable", ()):
            add(
                "unreadable",
                name,
                f"Part of {name} was left out.",
                f"Skipped {skipped[-1]}",
                doctor,
                details=skipped,
            )
    for channel, cause in home.pop("refusals", {}).items():
        add("undelivered", channel, f"A message never reached {channel}.", cause, doctor)
    for id, run in tables.get("runs", {}).items():
        if run["state"] == "stranded":
            what, fix = (
                f"{run['routine']}: instance {id} is stranded.",
                f"Put its state back, or `watchbill stop {id}`.",
            )
            add("stranded", run["routine"], what, "Its workflow was changed.", fix, routine=run["routine"])
    if home.get("frozen"):
        add(
            "frozen",
            "home",
            "This home is frozen for a move.",
            "",
            "Use the other home, or `watchbill move --undo`.",
        )
