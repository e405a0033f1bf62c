"""Builds the manual: prepares the pages and headers, runs Doxygen, and checks every link."""

import argparse
import html
import os
import shutil
import subprocess
import sys
from itertools import chain
from pathlib import Path

from headers import public_view
from links import dead_links
from pages import README, Page, contents, page_name
from polish import polish
from search import sections, symbols, write_index
from topics import TOPICS

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
REFERENCE = HERE.relative_to(ROOT) / "reference.md"

Parts = dict[str, list[tuple[str, str]]]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def prepare_headers(stage: Path) -> None:
    library = ROOT / "include" / "gpukit"
    for header in sorted(library.rglob("*.hpp")):
        if header.is_relative_to(library / "toolkit"):
            continue  # Its names are CUDA's.
        if text := public_view(str(header.relative_to(library)), header.read_text("utf-8")):
            write(stage / header.relative_to(ROOT), text)
    groups = (f"/// \\defgroup {t.name} {t.title}\n/// {t.about}\n\n" for t in TOPICS)
    write(stage / "topics.dox", "".join(groups))


def prepare_pages(stage: Path, site: Path) -> None:
    """Converts the README, the reference's first page, and all that their links reach."""
    rows = "".join(f"| [{t.title}]({t.url}) | {t.about} |\n" for t in TOPICS)
    paths = [README, REFERENCE]
    for path in paths:
        page = Page(path)
        text = (ROOT / path).read_text("utf-8")
        if path == REFERENCE:
            text = text.replace("@TOPICS@", f"| Topic | Contents |\n|---|---|\n{rows}")
        write(stage / f"{page_name(path)}.md", page.convert(text))
        for target in page.links + page.images:
            if not (ROOT / target).is_file():
                raise ValueError(f"{path}: dead link to {target}")
        paths += [link for link in dict.fromkeys(page.links) if link not in paths]
        for image in page.images:
            shutil.copy(ROOT / image, site)


def prepare_sidebar(stage: Path, parts: Parts) -> None:
    listed = {url for pages in parts.values() for _, url in pages}
    for page in sorted((ROOT / "docs").glob("*.md")):
        if f"{page_name(page)}.html" not in listed:
            raise ValueError(f"{page.relative_to(ROOT)} is not in the README's table of pages")
    reference = [("All topics", "reference.html")] + [(t.title, t.url) for t in TOPICS]
    lines = []
    for part, pages in {**parts, "Reference": reference}.items():
        lines.append(f"<p>{html.escape(part)}</p>")
        lines += [f'<a href="{url}">{html.escape(title)}</a>' for title, url in pages]
    header = (HERE / "header.html").read_text("utf-8")
    write(stage / "header.html", header.replace("@SIDEBAR@", "\n".join(lines)))


def finish(site: Path, parts: Parts) -> None:
    for unused in [*site.glob("dir_*.html"), *site.glob("*-members.html")]:
        unused.unlink()
    for page in site.glob("namespace*.html"):
        if strays := [entry.title for entry in symbols(page) if "#" in entry.url]:
            raise ValueError(f"These need a /// comment, to be given a topic: {', '.join(strays)}")

    classes = sorted([*site.glob("class*.html"), *site.glob("struct*.html")])
    entries = [e for page in [site / t.url for t in TOPICS] + classes for e in symbols(page)]
    # Of two topics with one name, as for the dense and the sparse matmul, the first is meant.
    names = {e.title: e.url for e in entries[::-1] if e.url.startswith("group") or "#" not in e.url}
    for page in site.glob("*.html"):
        shows_others_names = page.name == "coming-from.html"
        write(page, polish(page.read_text("utf-8"), {} if shows_others_names else names))

    for title, url in [("Overview", "index.html"), *chain(*parts.values())]:
        entries += sections(site / url, title)
    write_index(site, entries)


def build(output: Path, doxygen: str, version: str) -> None:
    stage, site = output / "prepared", output / "html"
    for folder in (stage, site):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    parts = contents((ROOT / README).read_text("utf-8"))
    prepare_headers(stage)
    prepare_pages(stage, site)
    prepare_sidebar(stage, parts)

    settings = {**os.environ, "GPUKIT_VERSION": version, "GPUKIT_SITE": str(HERE)}
    run = subprocess.run([doxygen, HERE / "Doxyfile"], cwd=stage, env=settings, check=False)
    if run.returncode != 0:
        raise ValueError("Doxygen failed. Its line numbers are those of the repository's files")

    finish(site, parts)
    if dead := dead_links(site):
        raise ValueError("\n".join(dead))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the site goes to html/ in this folder")
    parser.add_argument("--doxygen", default="doxygen", help="the program to run")
    parser.add_argument("--version", default="", help="gpukit's version, for the pages' title bar")
    arguments = parser.parse_args()
    try:
        build(arguments.output.resolve(), arguments.doxygen, arguments.version)
    except (OSError, ValueError) as problem:
        sys.exit(str(problem))


if __name__ == "__main__":
    main()
