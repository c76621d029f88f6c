"""Brings the tables of format 1 up to format 2."""

from watchbill.times.upgrading import spell_out_schedule
from watchbill.values import Json

Tables = dict[str, dict[str, Json]]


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
            add("stranded", id, what, "Its workflow was changed.", fix, routine=run["routine"])
    if home.get("frozen"):
        add(
            "frozen",
            "home",
            "This home is frozen for a move.",
            "",
            "Use the other home, or `watchbill move --undo`.",
        )
