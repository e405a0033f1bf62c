"""Finds the links, images and anchors of a site that lead nowhere."""

import html
import re
from pathlib import Path
from urllib.parse import unquote

ADDRESS = re.compile(r'<\w[^<>]*?\s(?:href|src|data)="([^"]*)"')
ANCHOR = re.compile(r'<\w[^<>]*?\s(?:id|name)="([^"]*)"')
INDEXED = re.compile(r'"([\w-]+\.html[^" ]*)"')


def dead_links(site: Path) -> list[str]:
    """One line for each. Addresses outside the site are not followed."""
    texts = {page.name: page.read_text("utf-8") for page in sorted(site.glob("*.html"))}
    anchors = {name: set(ANCHOR.findall(text)) for name, text in texts.items()}
    addresses = {name: ADDRESS.findall(text) for name, text in texts.items()}
    for index in site.glob("search-index.js"):
        addresses[index.name] = INDEXED.findall(index.read_text("utf-8"))
    files = {file.name for file in site.iterdir()}

    dead = []
    for name, found in addresses.items():
        for address in dict.fromkeys(found):
            if re.match(r"https?:|mailto:", address):
                continue
            file, _, anchor = unquote(html.unescape(address)).partition("#")
            file = file or name
            if file not in files or (anchor and anchor not in anchors.get(file, ())):
                dead.append(f"{name}: dead link to {address}")
    return dead
