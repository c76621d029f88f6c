"""Who comes to an event, whether it takes the person's time, and whether it is off."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from watchbill.adapters.calendars.limits import values_of
from watchbill.sorting.addresses import is_mine

# Outlook leaves such a meeting confirmed. It frees the time, and puts a word of the mailbox's language first.
_CANCELLED = (
    "cancell?ed(?: event)?|abgesagt|storniert|annulée?|cancelad[oa]|annullat[oa]|geannuleerd|afgelast|"
    "inställ[dt]|avbokat|avbruten|aflyst|annulleret|avlyst|kansellert|peruutettu|peruttu|anulowan[eoa]|"
    "odwołan[eoa]|zrušen[oéá]|lemondva|törölve|visszavonva|anulată?|otkazano|preklicano|cancel·lat|"
    "[iİ]ptal(?: edildi)?|отменен[оа]?|скасовано|ακυρώθηκε|בוטלה?|מבוטל|تم الإلغاء|ملغى|キャンセル(?:済み)?|"
    "取り消し|已取消|取消|취소됨?|dibatalkan|đã hủy|ยกเลิกแล้ว"
)
_DECLINED = "declined|abgelehnt|refusée?|rechazad[oa]|recusad[oa]|rifiutat[oa]|geweigerd|afgewezen"
_CALLED_OFF = re.compile(rf"(?:\[[^\]]{{1,20}}\]\s?)?(?:{_CANCELLED}|{_DECLINED})\s?[:：]", re.IGNORECASE)


def is_free(event: Any) -> bool:
    """RFC 5545, 3.8.2.7, and Outlook's "Show as"."""
    shown_as = _word(event, "X-MICROSOFT-CDO-BUSYSTATUS")
    return _word(event, "TRANSP") == "TRANSPARENT" or shown_as in ("FREE", "WORKINGELSEWHERE")


def is_called_off(event: Any, me: Sequence[str]) -> bool:
    answers = {
        str(person.params.get("PARTSTAT")).upper()
        for person in values_of(event, "ATTENDEE")
        if _is_me(person, me)
    }
    return (
        _word(event, "STATUS") in ("CANCELLED", "CANCELED")
        # Invited at two addresses, one may decline at one and come all the same.
        or ("DECLINED" in answers and not answers & {"ACCEPTED", "TENTATIVE"})
        or (is_free(event) and bool(_CALLED_OFF.match(_first(event, "SUMMARY"))))
    )


def others(event: Any, me: Sequence[str]) -> tuple[str, ...]:
    people = values_of(event, "ORGANIZER") + values_of(event, "ATTENDEE")
    humans = (it for it in people if str(it.params.get("CUTYPE")).upper() not in {"ROOM", "RESOURCE"})
    return tuple(dict.fromkeys(each for it in humans if not _is_me(it, me) for each in _addresses(it)[:1]))


def _addresses(person: Any) -> list[str]:
    """The value may be a path or a URN, with the address in EMAIL (RFC 7986, 6.2)."""
    given = (person.params.get("EMAIL", ""), unquote(str(person)))
    return [str(it).strip().lower().removeprefix("mailto:") for it in given if "@" in it]


def _is_me(person: Any, me: Sequence[str]) -> bool:
    return any(is_mine(address, me) for address in _addresses(person))


def _first(event: Any, name: str) -> str:
    return str(next(iter(values_of(event, name)), "")).strip()


def _word(event: Any, name: str) -> str:
    return _first(event, name).upper()
