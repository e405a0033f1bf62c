"""Tests of the steps around Doxygen, on made-up pages and headers."""

import tempfile
import unittest
from pathlib import Path

from headers import public_view
from links import dead_links
from pages import Page

HEADER = """/// \\file
/// One job.
namespace gpukit::inline GPUKIT_ABI {
namespace detail {
struct hidden {};
}  // namespace detail

/// Counts.
template <detail::array In>
int count(const In& in,
          source_location caller = source_location::current());

}  // namespace gpukit::inline GPUKIT_ABI
"""


class Headers(unittest.TestCase):
    def test_only_what_a_user_writes_is_shown(self) -> None:
        shown = public_view("algorithm/count.hpp", HEADER)
        self.assertNotRegex(shown, "detail|hidden|caller|ABI")
        self.assertEqual(shown.splitlines()[7], "/// Counts. \\ingroup algorithm")
        self.assertEqual(shown.count("\n"), HEADER.count("\n"))

    def test_the_most_specific_topic_wins(self) -> None:
        self.assertIn("\\ingroup products", public_view("algorithm/matmul/x.hpp", HEADER))

    def test_a_public_header_needs_a_topic(self) -> None:
        self.assertRaisesRegex(ValueError, "no topic", public_view, "new/count.hpp", HEADER)


class Pages(unittest.TestCase):
    def test_links_lead_into_the_site(self) -> None:
        page = Page(Path("docs/a.md"))
        converted = page.convert("[b](b.md#one-two) [c](../examples/c.cu)")
        self.assertIn('href="b.html#b-one-two"', converted)
        self.assertIn('href="source-examples-c-cu.html"', converted)
        self.assertEqual(page.links, [Path("docs/b.md"), Path("examples/c.cu")])

    def test_code_is_not_taken_for_markdown(self) -> None:
        code = "# a comment\nf[0](x) `y`\n"
        self.assertIn(code, Page(Path("docs/a.md")).convert(f"```sh\n{code}```\n"))


class Links(unittest.TestCase):
    def test_each_kind_of_dead_link_is_found(self) -> None:
        live = ["b.html", "b.html#there", "#here", "https://example.org/"]
        dead = ["c.html", "b.html#here", "#there", "../b.html"]
        with tempfile.TemporaryDirectory() as folder:
            site = Path(folder)
            links = "".join(f'<a href="{address}">x</a>' for address in live + dead)
            (site / "a.html").write_text(f'<p id="here">{links}<img src="lost.svg"/>')
            (site / "b.html").write_text('<a id="there"></a>')
            (site / "search-index.js").write_text('[["x", "y", "b.html#gone", ""]]')
            found = [line.rpartition(" ")[2] for line in dead_links(site)]
        self.assertEqual(found, [*dead, "lost.svg", "b.html#gone"])
