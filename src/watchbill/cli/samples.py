"""A sample inbox and calendar, for trying Watchbill without an account."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from email.message import EmailMessage
from email.utils import format_datetime, parseaddr
from pathlib import Path

from watchbill.times.parsing import on_day

ADDRESS = "ana@example.com"

# Sender, subject and text, oldest first.
_MAILS = (
    (
        "Design Weekly <newsletter@weekly.example>",
        "Five ways to simplify a sign-up form",
        "This week: shorter forms, kinder error messages and a new typeface.",
    ),
    (
        "Northwind Hosting <billing@northwind.example>",
        "Invoice 2041 is due in three days",
        "Hello Ana,\n\nInvoice 2041 for EUR 240.00 is due in three days.\n\nNorthwind Hosting",
    ),
    (
        "Ben Okafor <ben@example.com>",
        "Budget for the launch",
        "Hi Ana,\n\nCould you approve the revised budget today? The printer needs our order.\n\nBen",
    ),
    (
        "Parcel Post <no-reply@parcels.example>",
        "Your parcel was delivered",
        "We left your parcel at the front desk.",
    ),
    (
        "Chloe Martin <chloe@example.com>",
        "Notes from the retrospective",
        "Hi all,\n\nThe notes are in the team folder. Nothing to do for now.\n\nChloe",
    ),
    (
        "Trail Outfitters <newsletter@trail.example>",
        "20% off all boots",
        "Ready for the weekend? Our sale ends on Sunday.",
    ),
    (
        "Ben Okafor <ben@example.com>",
        "Re: Budget for the launch",
        "I need your approval by 15:00, or we lose our slot.\n\n> Could you approve the revised budget?",
    ),
    (
        "Dev Rao <dev@client.example>",
        "Moving our workshop",
        "Hello Ana,\n\nWould next Tuesday suit you for the workshop instead? Let me know.\n\nDev",
    ),
)
# Recipient, subject and text of the person's own mail.
_UNANSWERED = (
    "Priya Nair <priya@venue.example>",
    "Quote for the hall",
    "Hello Priya,\n\nCould you send me a quote for the large hall?\n\nAna",
)


def write_samples(folder: Path, now: datetime, zone: tzinfo) -> None:
    """Writes `inbox` and `calendar.ics` into the folder."""
    now = now.astimezone(UTC).replace(microsecond=0)
    _write_inbox(folder / "inbox", now, zone)
    (folder / "calendar.ics").write_bytes(_calendar(now, zone))


def _write_inbox(inbox: Path, now: datetime, zone: tzinfo) -> None:
    for folder in (inbox, inbox / ".Sent"):
        for name in ("cur", "new", "tmp"):
            (folder / name).mkdir(parents=True, exist_ok=True)
    threads: dict[str, str] = {}

    def write(folder: Path, sender: str, to: str, subject: str, text: str, ago: timedelta) -> None:
        name, address = f"{(now - ago).timestamp():.0f}.sample", parseaddr(sender)[1]
        message = EmailMessage()
        message["From"], message["To"], message["Subject"] = sender, to, subject
        message["Date"] = format_datetime((now - ago).astimezone(zone))
        message["Message-ID"] = id = f"<{name}@example.com>"
        if (first := threads.setdefault(subject.removeprefix("Re: "), id)) != id:
            message["In-Reply-To"] = message["References"] = first
        if address.startswith("newsletter@"):
            message["List-Unsubscribe"] = f"<mailto:{address}>"
        message.set_content(text)
        (folder / name).write_bytes(bytes(message))

    write(inbox / ".Sent" / "cur", ADDRESS, *_UNANSWERED, timedelta(days=7))
    for number, (sender, subject, text) in enumerate(_MAILS):
        write(inbox / "new", sender, ADDRESS, subject, text, timedelta(minutes=35) * (len(_MAILS) - number))


def _calendar(now: datetime, zone: tzinfo) -> bytes:
    from icalendar import Calendar, Event

    calendar = Calendar(VERSION="2.0", PRODID="-//Watchbill//Samples//EN")

    def add(title: str, start: date, length: timedelta, *guests: str, location: str = "") -> None:
        event = Event(UID=f"sample{len(calendar.subcomponents)}@example.com", SUMMARY=title)
        event.add("DTSTAMP", now)
        event.add("DTSTART", start)
        event.add("DTEND", start + length)
        if location:
            event.add("LOCATION", location)
        for guest in guests:
            event.add("ATTENDEE", f"mailto:{guest}")
        calendar.add_component(event)

    today = now.astimezone(zone).date()
    next_hour = now.replace(minute=0, second=0) + timedelta(hours=1)
    # Late in the evening the meetings move earlier, so that they still start today.
    review = min(next_hour + timedelta(minutes=30), on_day(today, time(23, 40), zone))
    dentist = review + timedelta(minutes=15)
    guests = (ADDRESS, "ben@example.com", "chloe@example.com")
    add("Chloe's birthday", today, timedelta(days=1))
    add("Launch review", review, timedelta(minutes=45), *guests, location="https://meet.example.com/launch")
    add("Dentist", dentist, timedelta(minutes=45), location="12 Harbour Street")
    return bytes(calendar.to_ical())
