"""Turns Markdown that is written for a git host into Markdown for Doxygen."""

import html
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"(!?)\[([^\]]+)\]\(([^)\s]+)\)")
HEADING = re.compile(r"^(#+) (.*)$", re.MULTILINE)
CODE = re.compile(r"`([^`]+)`")

README = Path("README.md")


def page_name(path: Path) -> str:
    """The name in the site, less `.html`, of a path from the top of the repository."""
    if path == README:
        return "index"
    if path.suffix != ".md":
        return "source-" + re.sub(r"[^a-z0-9]+", "-", str(path).lower())
    return path.parent.name if path.name == README.name else path.stem.lower()


def slug(heading: str) -> str:
    """The anchor that git hosts give a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def code_block(language: str, code: str) -> str:
    return f"```{{.{'cpp' if language == 'cpp' else 'unparsed'}}}\n{code}```"


def code_span(found: re.Match[str]) -> str:
    """Escapes what Doxygen would take for a command, a link, a dash or emphasis."""
    text = found[1].replace("\n", " ").replace("\\|", "|")
    return "<code>" + re.sub(r'--+|::|[\\@&$#<>%"|_*]', r"\\\g<0>", text) + "</code>"


@dataclass
class Page:
    """A file of the repository. One that is not Markdown becomes a listing."""

    path: Path
    links: list[Path] = field(default_factory=list)
    images: list[Path] = field(default_factory=list)

    def convert(self, text: str) -> str:
        if self.path.suffix != ".md":
            language = "cpp" if self.path.suffix in (".cu", ".cpp", ".hpp") else "text"
            return f"# {self.path} {{#{page_name(self.path)}}}\n\n{code_block(language, text)}\n"
        parts = FENCE.split(text)
        converted = self._prose(parts[0])
        for language, code, prose in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            converted += code_block(language, code) + self._prose(prose)
        return converted

    def _prose(self, text: str) -> str:
        return CODE.sub(code_span, LINK.sub(self._link, HEADING.sub(self._heading, text)))

    def _heading(self, found: re.Match[str]) -> str:
        # Doxygen's anchors are global, so each starts with its page's name.
        name = page_name(self.path)
        if found[1] == "#":
            return found[0] if self.path == README else f"{found[0]} {{#{name}}}"
        level = len(found[1])
        return f"<h{level}>\\anchor {name}-{slug(found[2])} {found[2]}</h{level}>"

    def _link(self, found: re.Match[str]) -> str:
        is_image, text, target = found.groups()
        if re.match(r"[a-z]+:", target) or target.endswith(".html"):
            return found[0]
        file, _, anchor = target.partition("#")
        path = Path(os.path.normpath(self.path.parent / file)) if file else self.path
        if is_image:
            self.images.append(path)
            return f'<img src="{path.name}" alt="{html.escape(text)}"/>'
        self.links.append(path)
        name = page_name(path)
        return f'<a href="{name}.html{f"#{name}-{anchor}" if anchor else ""}">{text}</a>'


def contents(readme: str) -> dict[str, list[tuple[str, str]]]:
    """Each part of the README's table of pages, with its pages' titles and addresses."""
    table = readme.partition("\n## Manual\n")[2]
    return {
        part: [(title, f"{page_name(Path(path))}.html") for _, title, path in LINK.findall(cell)]
        for part, cell in re.findall(r"^\| (.+?) \| (\[.*) \|$", table, re.MULTILINE)
    }
