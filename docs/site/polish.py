"""Mends in Doxygen's pages what its settings cannot: signatures, titles and links from code."""

import re

SIGNATURE = re.compile(r'<div class="memproto">(.*?)</div><div class="memdoc">', re.DOTALL)
TEMPLATE = re.compile(r'<div class="memtemplate">(.*?)</div>', re.DOTALL)
TITLE = re.compile(r'(<title>|<div class="title">)[^<]*')
# Doxygen takes any `sin` in a listing for gpukit's, and does not see through the alias `gk`.
GUESSED_LINK = re.compile(r'<a class="code[^"]*" href[^>]*>([^<]*)</a>')
CODE_LINE = re.compile(r'<div class="line">.*?</div>')
QUALIFIED = re.compile(r"\bgk::((?:random::)?\w+)|\b(GPUKIT_\w+)")
# In prose, only a name with an underscore is surely gpukit's.
NAME_IN_PROSE = re.compile(r"<a [^>]*>.*?</a>|<code>(?:gk::)?(\w+_\w+)[^<]*</code>")
CLASS_TEMPLATE = re.compile(r'<div class="compoundTemplParams">(.*?)<br />', re.DOTALL)
CLASS_SCOPE = re.compile(
    r"(<a [^>]*>)?gpukit::[\w:]+(</a>)?(&lt;[^&]*&gt;)?::(?=operator|~?\w+ *(=|</b>))"
)
NOISE = re.compile(r'<a href="[^"]*">More\.\.\.</a>|<div class="summary">.*?</div>', re.DOTALL)
UNSHOWN = re.compile(r'<table class="memberdecls">\n.*\nUnshown</h2>(?s:.*?)</table>')


def tight(text: str) -> str:
    """Spaces C++ as it is written."""
    text = " ".join(text.replace("&#160;", " ").replace("gpukit::", "").split())
    text = re.sub(r"(\(|&lt;) ", r"\1", text)
    return re.sub(r" (?=[(),*]|&gt;|&amp;)", "", text)


def signature(table: str, page: str) -> str:
    """Doxygen lays one out as a table. As running text it is shorter, and wraps."""
    templates = [tight(line) for line in TEMPLATE.findall(table)]
    text = re.sub(r'<span class="mlabel">(?!static|delete)[^<]*</span>', "", table)
    text = re.sub(r'<td class="memname">(.*?)</td>', r"<b>\1</b>", TEMPLATE.sub("", text))
    if 'class="ingroups"' in page:  # A member need not repeat its class.
        text = CLASS_SCOPE.sub("", text)
        own = [tight(line) for line in CLASS_TEMPLATE.findall(page)]
        templates = [line for line in templates if line not in own]
    text = re.sub(r"\s*</b>\s*<td>\(", "</b>(", text)
    text = tight(re.sub(r"</?(table|tr|td)\b[^>]*>", " ", text))
    lines = "".join(f"<div>{line}</div>" for line in templates)
    return f'<div class="memproto">{lines}{text}</div><div class="memdoc">'


def title(found: re.Match[str]) -> str:
    return tight(re.sub(r" (Class|Struct|Namespace)( Template)? Reference", "", found[0]))


def polish(page: str, names: dict[str, str]) -> str:
    """`names` has the address of each name in gpukit's namespace."""

    def link(found: re.Match[str]) -> str:
        url = names.get(found[found.lastindex or 0])
        return f'<a class="el" href="{url}">{found[0]}</a>' if url else found[0]

    page = UNSHOWN.sub("", page)
    page = SIGNATURE.sub(lambda found: signature(found[1], page), page)
    page = NOISE.sub("", GUESSED_LINK.sub(r"\1", TITLE.sub(title, page)))
    page = page.replace('.html">gpukit::', '.html">').replace("&lt; T &gt;", "&lt;T&gt;")
    page = CODE_LINE.sub(lambda line: QUALIFIED.sub(link, line[0]), page)
    return NAME_IN_PROSE.sub(link, page)
