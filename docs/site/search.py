"""Writes the index that site.js searches: the reference's names, and the manual's sections."""

import html
import json
import re
from pathlib import Path
from typing import NamedTuple

HEADING = re.compile(r'<h[23]>\s*<a class="anchor" id="([^"]+)"></a>(.*?)</h[23]>', re.DOTALL)
MEMBER = re.compile(
    r'<h2 class="memtitle">.*?href="(#\w+)">.*?</a></span>(.*?)(?:\(\))? ?(?:<span|</h2>)'
    r'(.*?)<div class="memdoc">(.*?)</div>',
    re.DOTALL,
)
TITLE = re.compile(r'<div class="title">([^<]*?)(?:&lt;|<| (?:Class|Struct) )')


class Entry(NamedTuple):
    title: str
    owner: str
    url: str
    text: str


def plain(markup: str) -> str:
    spaced = re.sub(r"</(td|th|p|div|li)>", " ", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", spaced)).split())


def symbols(page: Path) -> list[Entry]:
    """The names on a topic's or a class's page. Overloads appear once."""
    text = page.read_text("utf-8")
    owner = TITLE.findall(text)[0].removeprefix("gpukit::")
    found = {}
    if not page.name.startswith("group"):
        found[owner] = Entry(owner, "Class", page.name, "")
    for anchor, name, signature, about in MEMBER.findall(text):
        scope = re.search(rf"gpukit::(\w+::){re.escape(name)}\b", signature)
        name = (scope[1] if scope and page.name.startswith("group") else "") + plain(name)
        found.setdefault(name, Entry(name, owner, page.name + anchor, plain(about)[:140]))
    return list(found.values())


def sections(page: Path, title: str) -> list[Entry]:
    parts = HEADING.split(page.read_text("utf-8").partition('<div class="contents">')[2])
    found = [Entry(title, "Manual", page.name, plain(parts[0]))]
    for anchor, heading, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        found.append(Entry(plain(heading), title, f"{page.name}#{anchor}", plain(text)))
    return found


def write_index(site: Path, entries: list[Entry]) -> None:
    (site / "search-index.js").write_text(f"const searchIndex = {json.dumps(entries)};\n", "utf-8")
