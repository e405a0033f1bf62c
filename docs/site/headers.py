"""Turns a header into what a user sees of it. Line numbers stay, for Doxygen's warnings."""

import re

from topics import topic_of

# Users never write the back ends' inline namespaces, and Doxygen 1.9 cannot parse them.
ABI = re.compile(r"::inline GPUKIT_ABI|^inline namespace .*\{\}$", re.MULTILINE)
DETAIL_NAMESPACE = re.compile(
    r"^(?:///.*\n)*namespace ((?:gpukit::)?detail\b\S*) \{\n(?s:.*?)^\}  // namespace \1$",
    re.MULTILINE,
)
PUBLIC_NAMESPACE = re.compile(
    r"^namespace gpukit \{$.*?^\}  // namespace gpukit$", re.MULTILINE | re.DOTALL
)
FILE_COMMENT = re.compile(r"\A/// \\file\n((?:///.*\n)*)")
# The last line of a comment on a declaration that is in no class.
COMMENT_END = re.compile(r"^/// (?!\\).*(?=\n(?!///|namespace ))", re.MULTILINE)
# Doxygen merges overloads that differ only in a constraint, so these get names of their own.
OVERLOAD = re.compile(r"^template <detail::(lazy_array|sparse::matrix) (\w+)[^{]*", re.MULTILINE)
OVERLOAD_NAMES = {"lazy_array": "Expression", "sparse::matrix": "Sparse"}

# In order: each pattern, and what is shown in its place.
SIMPLER = (
    (r",?\s*source_location caller = source_location::current\(\)", ""),
    (r"\.(?=\n.*\nclass \w+ : public basic_vector)", ". It has the constructors of basic_vector."),
    (r" : detail::immovable", ""),
    (r"constexpr detail::\w+_function(<.*>)?", "constexpr function_object"),
    (r"^(/// [A-Z].*\n)+template.*\n.*detail::braced_config[^{]*\{\n(  .*\n)*\}", ""),
    (r"detail::located_config\b", "launch_config"),
    (r"detail::located_configs", "std::vector<launch_config>"),
    (r"detail::located_size", "any_size"),
    (r"detail::(own_)?options_for<[^>]*>", "matmul_options"),
    (r"detail::factor<T>", "T"),
    (r"detail::meant_as_semiring", "class"),
    (r"detail::sparse::stored_index", "std::int32_t"),
    (r"detail::sparse::matrix", "sparse_matrix"),
    (r"^(/// [A-Z].*\n)+template.*\n\w+\(.*\) -> .*;$", ""),  # a deduction guide
    (r"^ *requires\b.*detail::.*[^;{\n]$", ""),
    (r"\bdetail::", ""),
)


def blank(text: str) -> str:
    return "\n" * text.count("\n")


def replace(pattern: str, shown: str, text: str) -> str:
    return re.sub(pattern, lambda found: shown + blank(found[0]), text, flags=re.MULTILINE)


def rename_overload(found: re.Match[str]) -> str:
    return re.sub(rf"\b{found[2]}\b", OVERLOAD_NAMES[found[1]], found[0])


def only_gpukit(text: str) -> str:
    """Blanks what is outside gpukit's namespace."""
    kept = ""
    for found in PUBLIC_NAMESPACE.finditer(text):
        kept += blank(text[: found.start()])[kept.count("\n") :] + found[0]
    return kept + "\n"


def public_view(header: str, text: str) -> str:
    """The text for Doxygen of `header`, a path under include/gpukit. Empty if none is public."""
    text = DETAIL_NAMESPACE.sub(lambda found: blank(found[0]), ABI.sub("", text))
    if header.startswith("backend/cpu/"):
        # All else there stands in for a name of CUDA's or of the CUDA back end's.
        text = only_gpukit(text) if "namespace emulation" in text else ""
    comment = FILE_COMMENT.match(text)
    opening = comment[0] if comment else ""
    body = text[len(opening) :]
    if not PUBLIC_NAMESPACE.search(body) and not COMMENT_END.search(body):
        return ""
    topic = topic_of(header)
    if topic is None:
        raise ValueError(f"{header} has public names, but no topic in docs/site/topics.py")

    body = OVERLOAD.sub(rename_overload, body)
    for pattern, shown in SIMPLER:
        body = replace(pattern, shown, body)
    body = COMMENT_END.sub(lambda found: f"{found[0]} \\ingroup {topic.name}", body)
    # A file's comment of several paragraphs is a contract that its functions share. Deeper in
    # the tree, it is for maintainers.
    if "\n///\n" in opening and header.count("/") < 2:
        opening = opening.replace("\\file", f"\\addtogroup {topic.name}\n/// \\par", 1)
        opening = opening.replace("\\par\n///", "\\par", 1)
    return opening + body
