/// \file
/// A profile as a table of text, and as JSON.
#pragma once

#include "../observer/json.hpp"
#include "summary.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace gpukit_tools {

using table_row = std::array<std::string, 6>;

/// The first row is the heading.
inline std::vector<table_row> rows_of(const kernel_summary& kernel) {
  std::vector<table_row> rows{{"line", "access", "requests", "cost", "fewest", "lanes"}};
  for (const line_summary& each : kernel.lines) {
    for (std::size_t kind = 0; kind < kinds_of_traffic; ++kind) {
      const tally& counts = each.counts[kind];
      if (counts.requests == 0) continue;
      rows.push_back({each.line.label(), words_for_traffic[kind].label, whole(counts.requests),
                      with_unit(whole(counts.actual), kind), whole(counts.fewest),
                      tenths(counts.lanes / counts.requests)});
    }
  }
  return rows;
}

inline std::string columns_of(const std::vector<table_row>& rows) {
  std::array<std::size_t, std::tuple_size_v<table_row>> widths{};
  for (const table_row& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], row[k].size());
  }
  std::string all;
  for (const table_row& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) {
      const std::string room(widths[k] - row[k].size(), ' ');
      all += "  " + (k < 2 ? row[k] + room : room + row[k]);
    }
    all += '\n';
  }
  return all;
}

inline std::string table_of(const std::vector<kernel_summary>& kernels) {
  std::string all = kernels.empty() ? "gpukit profile: the program launched no kernel\n" : "";
  for (const kernel_summary& kernel : kernels) {
    all += "\nKernel " + kernel.title() + '\n';
    if (!kernel.caveat().empty()) all += "  " + kernel.caveat() + '\n';
    for (const line_summary& each : kernel.lines) {
      for (const std::string& sentence : each.advice()) all += sentence + '\n';
    }
    all += kernel.lines.empty() ? "  It touches no global or shared memory.\n"
                                : columns_of(rows_of(kernel));
  }
  return all;
}

inline void add_json(const tallies& all, json::members& to) {
  for (std::size_t kind = 0; kind < kinds_of_traffic; ++kind) {
    const tally& counts = all[kind];
    to.emplace_back(words_for_traffic[kind].key,
                    json::object({{"requests", whole(counts.requests)},
                                  {words_for_traffic[kind].unit, whole(counts.actual)},
                                  {"fewest", whole(counts.fewest)},
                                  {"active_lanes", whole(counts.lanes)}}));
  }
}

inline std::string json_of(const std::vector<kernel_summary>& kernels) {
  std::vector<std::string> all;
  for (const kernel_summary& kernel : kernels) {
    std::vector<std::string> lines;
    for (const line_summary& each : kernel.lines) {
      std::vector<std::string> advice = each.advice();
      for (std::string& sentence : advice) sentence = json::string(sentence);
      json::members line{{"file", json::string(each.line.short_file())},
                         {"line", text({each.line.number})},
                         {"advice", json::array(advice)}};
      add_json(each.counts, line);
      lines.push_back(json::object(line));
    }
    json::members own{{"name", json::string(kernel.kernel->name)},
                      {"signature", json::string(kernel.kernel->signature)},
                      {"launches", text({kernel.kernel->launches})},
                      {"sampled", kernel.kernel->is_sampled() ? "true" : "false"},
                      {"lines", json::array(lines)}};
    add_json(kernel.counts, own);
    all.push_back(json::object(own));
  }
  return json::object({{"kernels", json::array(all)}}) + '\n';
}

}  // namespace gpukit_tools
