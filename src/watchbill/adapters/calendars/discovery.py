"""From a CalDAV address to the calendars behind it (RFC 6764 section 6, RFC 4791 section 6.2.1)."""

from http import HTTPStatus

import httpx

from watchbill.adapters.calendars import webdav
from watchbill.adapters.calendars.server import Server
from watchbill.adapters.calendars.webdav import Resource
from watchbill.values import Failure

MAX_CALENDARS = 100

_PRINCIPAL, _HOMES = "d:current-user-principal", "c:calendar-home-set"
_KIND = ("d:resourcetype", "c:supported-calendar-component-set")


def event_calendars(server: Server) -> list[httpx.URL]:
    entrance = _entrance(server)
    if _is_calendar(entrance):
        found = [entrance]
    else:
        homes = entrance.links(_HOMES) or [
            home
            for principal in entrance.links(_PRINCIPAL)
            for resource in _describe(server, principal, 0, _HOMES)
            for home in resource.links(_HOMES)
        ]
        found = [it for home in homes for it in _describe(server, home, 1, *_KIND) if _is_calendar(it)]
    calendars = list(dict.fromkeys(it.url for it in found if _holds_events(it)))
    if not calendars:
        remedy = "Check the user and the password, or give the address of one calendar."
        raise Failure(f"{server.host} shows no calendar of events.", remedy=remedy)
    if len(calendars) > MAX_CALENDARS:
        remedy = "Give the address of each calendar that you want, in an entry of its own."
        raise Failure(f"{server.host} has more than {MAX_CALENDARS} calendars.", remedy=remedy)
    return calendars


def _entrance(server: Server) -> Resource:
    """A path is taken at its word, so that a mistyped calendar does not become all of them."""
    if server.address.path != "/":
        return _enter(server, server.address)
    try:
        return _enter(server, server.address.join("/.well-known/caldav"))
    except Failure as failure:
        if failure.kind != "fatal":
            raise
        try:
            return _enter(server, server.address)
        except Failure as at_root:
            raise (failure if at_root.kind == "fatal" else at_root) from None


def _enter(server: Server, url: httpx.URL) -> Resource:
    for resource in _describe(server, url, 0, _PRINCIPAL, _HOMES, *_KIND):
        return resource
    raise webdav.not_caldav(server)


def _describe(server: Server, url: httpx.URL, depth: int, *names: str) -> list[Resource]:
    wanted = "".join(f"<{name}/>" for name in names)
    found = webdav.ask(server, "PROPFIND", url, depth, "d:propfind", f"<d:prop>{wanted}</d:prop>")
    # A member that is forbidden or gone is no calendar of ours. One that fails may be.
    webdav.require_answered(server, found, worse_than=HTTPStatus.GONE)
    return found


def _is_calendar(resource: Resource) -> bool:
    return bool(resource.properties("d:resourcetype/c:calendar"))


def _holds_events(calendar: Resource) -> bool:
    """A calendar that names no kinds holds them all."""
    kinds = [it.get("name") for it in calendar.properties("c:supported-calendar-component-set/c:comp")]
    return not kinds or "VEVENT" in kinds
