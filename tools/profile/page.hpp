/// \file
/// A profile as one web page that needs no other file and runs no script.
#pragma once

#include "../command/system.hpp"
#include "pictures.hpp"
#include "summary.hpp"
#include "table.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace gpukit_tools {

inline constexpr const char* page_head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gpukit profile</title>
<style>
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #8886; overflow-wrap: anywhere }
h3 { font-size: 1rem; margin-bottom: .3rem; overflow-wrap: anywhere }
.wide { overflow-x: auto }
table { border-collapse: collapse }
th, td { padding: 0 .7rem; text-align: left; white-space: nowrap }
.counts :is(th, td):nth-child(n + 3) { text-align: right }
.source { font: 13px/1.5 ui-monospace, monospace; width: 100% }
.source td { white-space: pre; tab-size: 4 }
.source td:first-child { color: #888; text-align: right; width: 2rem }
figure { margin: 1rem 0 }
figcaption { color: #777; font-size: .85rem }
svg text { font-size: 11px; text-anchor: middle; fill: currentColor }
svg path { stroke: #4a90d9aa }
.lane { fill: #4a90d955 } .idle { fill: #8881 } .memory { fill: #8884 } .used { fill: #c8401e }
</style>
<h1>gpukit profile</h1>
<p>Each line is shaded by its share of its kernel's cost: blue if that is close to the least possible, and red if not.
These are counts, not times.</p>
)";

inline std::string escaped(std::string_view words) {
  std::string made;
  for (const char c : words)
    made += c == '<' || c == '>' || c == '&' ? text({"&#", int{c}, ";"}) : std::string(1, c);
  return made;
}

inline std::string html_of(const std::vector<table_row>& rows) {
  std::string made = R"(<div class="wide"><table class="counts">)";
  for (const table_row& row : rows) {
    made += "<tr>";
    for (const std::string& cell : row)
      made += (&row == rows.data() ? "<th>" : "<td>") + escaped(cell);
  }
  return made + "</table></div>\n";
}

/// The `counted` lines of one file, and a few around each.
inline std::string listing_of(const std::map<unsigned, const line_summary*>& counted, double most) {
  constexpr unsigned context = 6;
  const source_line& any = counted.begin()->second->line;
  std::string source = gpukit_command::read_file(any.file);
  if (source.starts_with("\xef\xbb\xbf")) source.erase(0, 3);
  std::erase(source, '\r');
  std::istringstream rest(source);
  std::string made =
      "<h3>" + escaped(any.short_file()) + R"(</h3><div class="wide"><table class="source">)";
  unsigned number = 0, last_shown = 0;
  for (std::string code; getline(rest, code);) {
    ++number;
    const auto near = counted.lower_bound(number - std::min(number, context));
    if (near == counted.end() || near->first > number + context) continue;
    if (last_shown != 0 && last_shown + 1 != number) made += "<tr><td>&hellip;<td>";
    last_shown = number;
    std::string style;
    if (const auto own = counted.find(number); own != counted.end()) {
      style = text({" style=\"background: rgb(",
                    own->second->advice().empty() ? "74 144 217" : "230 70 30", " / ",
                    whole(10 + 40 * own->second->total(&tally::actual) / most), "%)\""});
    }
    made += text({"<tr", style, "><td>", number, "<td>", escaped(code), "</tr>\n"});
  }
  return made + "</table></div>\n";
}

inline std::string section_of(const kernel_summary& kernel) {
  std::string made = "<h2>" + escaped(kernel.title()) + "</h2>\n<p>" + kernel.caveat() + "</p>" +
                     html_of(rows_of(kernel));
  std::map<std::string, std::map<unsigned, const line_summary*>> files;
  double most = 0;
  for (const line_summary& each : kernel.lines) {
    if (each.line.number != 0) files[each.line.file][each.line.number] = &each;
    most = std::max(most, each.total(&tally::actual));
  }
  for (const auto& file : files) made += listing_of(file.second, most);
  for (const line_summary& each : kernel.lines) {
    for (std::size_t kind = 0; kind < kinds_of_traffic; ++kind) {
      const tally& counts = each.counts[kind];
      if (!is_bad(counts)) continue;
      made += text({"<figure><h3>", escaped(advice_for(each.line, kind, counts)), "</h3>",
                    request_picture(counts.worst).svg(), "<figcaption>",
                    request_picture::caption(counts.worst), "</figcaption></figure>\n"});
    }
  }
  return made;
}

inline std::string page_of(const std::vector<kernel_summary>& kernels) {
  std::string made = page_head;
  for (const kernel_summary& kernel : kernels) made += section_of(kernel);
  return made + (kernels.empty() ? "<p>The program launched no kernel.</p>\n" : "") + "</html>\n";
}

}  // namespace gpukit_tools
