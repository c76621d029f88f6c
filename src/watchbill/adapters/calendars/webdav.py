"""WebDAV requests and their multistatus answers (RFC 4918)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus
from xml.etree import ElementTree

import httpx

from watchbill.adapters.calendars.server import Server
from watchbill.values import Failure

NAMESPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}

# XML forbids these, and one of them in one event would spoil the whole answer.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Resource:
    url: httpx.URL
    response: ElementTree.Element

    def properties(self, path: str) -> list[ElementTree.Element]:
        """One that the server lacks is listed too, but empty."""
        return self.response.findall(f"d:propstat/d:prop/{path}", NAMESPACES)

    def links(self, name: str) -> list[httpx.URL]:
        return [self.url.join(it.text.strip()) for it in self.properties(f"{name}/d:href") if it.text]

    def has_status(self, status: int) -> bool:
        return str(status) in self.response.findtext("d:status", "", NAMESPACES).split()


class _WithoutDoctype(ElementTree.TreeBuilder):
    def doctype(self, *_: object) -> None:
        """Entities can be declared only there."""
        raise ElementTree.ParseError


def ask(server: Server, method: str, url: httpx.URL, depth: int, root: str, inner: str) -> list[Resource]:
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    body = f'<?xml version="1.0" encoding="utf-8"?><{root} {declared}>{inner}</{root}>'
    headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
    answer = server.ask(method, url, headers, body)
    text = _FORBIDDEN.sub("", answer.body.decode("utf-8-sig", errors="replace"))
    try:
        tree = ElementTree.fromstring(text, ElementTree.XMLParser(target=_WithoutDoctype()))
    except ElementTree.ParseError:
        raise not_caldav(server) from None
    if tree.tag != "{DAV:}multistatus":
        raise not_caldav(server)
    return [
        Resource(answer.url.join(response.findtext("d:href", "", NAMESPACES).strip()), response)
        for response in tree.findall("d:response", NAMESPACES)
    ]


def require_answered(server: Server, resources: Iterable[Resource], worse_than: int = 399) -> None:
    """An error inside a multistatus would otherwise read as an empty calendar, or as none."""
    for resource in resources:
        for path, floor in (("d:status", worse_than), ("d:propstat/d:status", 499)):
            for line in resource.response.findall(path, NAMESPACES):
                code = re.search(r"\b[1-5]\d\d\b", line.text or "")
                if code and floor < int(code[0]) != HTTPStatus.NOT_IMPLEMENTED:
                    raise server.refusal(int(code[0]))


def not_caldav(server: Server) -> Failure:
    return Failure(
        f"{server.host} answered with something other than CalDAV, such as a login page.",
        remedy="Give the CalDAV address that your provider names.",
    )
