"""Doxygen's input filter: prints a file of the repository as Doxygen should read it.

Lines keep their numbers, so a warning names the right one.
"""

import os
import re
import sys

# Each pattern in a header, in order, and what the reference shows in its place.
PUBLIC_VIEW = (
    # Doxygen cannot parse a nested inline namespace, and users never write this one.
    (r"::inline GPUKIT_ABI", ""),
    # EXCLUDE_SYMBOLS would leave a header with no public names looking like any other.
    (r"^(///(?! \\).*\n)*namespace (\S*\bdetail\b\S*) \{\n(?s:.*?)^\}  // namespace \2$", ""),
    # This private class would get a link that leads nowhere.
    (r"^  struct extents \{(?s:.*?)^  \};", ""),
    # No setting hides a parameter, or respells a type. reference.dox explains what is left.
    (r",?\s*source_location caller = source_location::current\(\)", ""),
    (r" : detail::immovable", ""),
    (r"constexpr detail::[\w:]+_function(<.*>)?", "constexpr function_object"),
    (r"detail::located_configs", "std::vector<launch_config>"),
    (r"detail::located_config", "launch_config"),
    (r"detail::located_size", "any_size"),
    (r"detail::(own_)?options_for<[^>]*>", "matmul_options"),
    (r"detail::factor<T>", "T"),
    (r"detail::sparse::stored_index", "std::int32_t"),
    (r"detail::sparse::matrix", "sparse_matrix"),
    (r"^ *requires\b.*detail::.*[^;{\n]$", ""),
    (r"\bdetail::(\w+::)*", ""),
    # Doxygen garbles a comment inside a comment, such as an argument's name in an example.
    (r"/\*\w+=\*/", ""),
)


# Doxygen merges overloads that differ only in a constraint, unless a parameter's type is renamed.
OVERLOAD = r"(?m)^template <(?:.*\n  requires )?detail::(lazy_array|sparse::matrix)[ <](\w+)[^{]*"
PARAMETER = {"lazy_array": "Expression", "sparse::matrix": "Sparse"}

# Anything that is left in the namespace, or a macro with a comment.
PUBLIC_NAME = r"(?m)^namespace gpukit \{\n+[^\n}]|^///.*\n#define"

FENCE = r"(?ms)(^```.*?^```$)"
LINK = r"\[([^\]]+)\]\(([\w./-]*)(?:#([\w-]+))?\)"


def header(path: str, text: str) -> str:
    """The public part of a header, as a group in the topic that its folder names."""
    text = re.sub(OVERLOAD, lambda f: re.sub(rf"\b{f[2]}\b", PARAMETER[f[1]], f[0]), text)
    for pattern, shown in PUBLIC_VIEW:
        for found in reversed(list(re.finditer(pattern, text, re.MULTILINE))):
            text = text[: found.start()] + shown + "\n" * found[0].count("\n") + text[found.end() :]
    if not re.search(PUBLIC_NAME, re.sub(r"(?s)/// \\cond.*?\\endcond", "", text)):
        return ""
    if path.startswith("backend/cpu/") and "namespace emulation" not in text:
        return ""  # The rest there stands in for CUDA, or for the CUDA back end.
    topic = re.split(r"[/.]", path.removeprefix("libraries/"))[0]
    group = re.sub(r"\W", "_", path.removesuffix(".hpp"))
    text = text.replace("\\file", f"\\defgroup {group} {path}", 1)
    text = text.replace("#pragma once", f"/// \\ingroup topic_{topic}", 1)
    text += "\n/// \\file\n"  # Without one, macros are left out.
    # A group does not reach into a namespace, so each opens it again.
    text = re.sub(r"(?m)^namespace \w+ \{$", rf"\g<0> /** \\addtogroup {group} */ /** @{{ */", text)
    text = re.sub(r"(?m)^\}  // namespace \w+$", r"/** @} */ \g<0>", text)
    return re.sub(r"(?m)^(///.*\n)+#define", rf"/** \\ingroup {group} */ \g<0>", text)


def label(path: str, heading: str = "") -> str:
    """A name for a page or its heading. A heading is spelt as in a git host's links."""
    words = f"{path.removesuffix('.md').replace('/', ' ')} {heading}".strip().lower()
    return re.sub(r"[^\w -]", "", words).replace(" ", "-")


def page(path: str, text: str) -> str:
    """Doxygen 1.9 cannot link to a heading or a source file as Markdown for a git host does."""

    def heading(found: re.Match[str]) -> str:
        name = label(path, "" if found[1] == "#" else found[2])
        title = found[0].replace("`", "").replace("__", r"\_\_")
        return f"{title} {{#{name}}}"

    def link(found: re.Match[str]) -> str:
        words, file, anchor = found.groups("")
        target = os.path.normpath(os.path.join(os.path.dirname(path), file)) if file else path
        name = label(target, anchor) if target.endswith(".md") else target
        return f'\\ref {name} "{" ".join(words.replace("`", "").split())}"'

    def code(found: re.Match[str]) -> str:
        # Even between backticks, Doxygen obeys commands and changes quotes and dashes.
        literal = found[1].replace("\\|", "|")
        return "<code>" + re.sub(r'--+|::|[\\@&$#<>%"|_*]', r"\\\g<0>", literal) + "</code>"

    # Only the command warns of a missing image.
    text = re.sub(r"(?m)^!\[(.*)\]\((.*)\)$", r'\\image html \2 "\1"', text)
    parts = re.split(FENCE, text)
    for pattern, change in ((r"(?m)^(#+) (.*)", heading), (LINK, link), (r"`([^`]+)`", code)):
        parts[::2] = [re.sub(pattern, change, prose) for prose in parts[::2]]
    return "".join(parts) + (sidebar(text) if path == "README.md" else "")


def sidebar(readme: str) -> str:
    """A page for each row of the README's table of pages, which nests and orders the manual."""
    pages = ""
    for part, cell in re.findall(r"(?m)^\| (.+?) \| (\[.*)", readme.split("\n## Manual\n")[1]):
        pages += f"\n\\page {label('part', part)} {part}\n\n"
        pages += "".join(f"- \\subpage {label(file)}\n" for _, file, _ in re.findall(LINK, cell))
    return pages


def filtered(path: str, text: str) -> str:
    if path.startswith("include/gpukit/"):
        return header(path.removeprefix("include/gpukit/"), text)
    if path.endswith(".md"):
        return page(path, text)
    if path.endswith(".dox"):
        return text
    return f"/// \\example {path}\n"


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as source:
        sys.stdout.buffer.write(filtered(os.path.relpath(sys.argv[1]), source.read()).encode())
