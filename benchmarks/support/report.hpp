// Collects a benchmark's rows, and prints them as a table and as JSON.
#pragma once

#include <cstdio>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bench {

// Median seconds for one call.
struct times {
  double peer;
  double gpukit;
};

// Peer time over gpukit time: the least that is acceptable, and the aim. Zero means none.
struct target {
  double must = 0;
  double goal = 0;
};

// Figures are times, unless a row says how much work one call does.
struct rate {
  double work = 0;
  const char* unit = "";
};

// What only some rows have. Errors are relative, and zero if they were not measured.
struct remarks {
  double peer_error = 0;
  double gpukit_error = 0;
  std::string note;
};

inline rate bytes_moved(double bytes) { return {bytes / 1e9, "GB/s"}; }

inline void require(bool right, const std::string& what) {
  if (!right) throw std::runtime_error("wrong result: " + what);
}

// What the command line chose.
struct options {
  std::string only, json, peers;
  std::string seed = "1";
};

class report {
 public:
  explicit report(options chosen) : chosen_(std::move(chosen)) {}

  [[nodiscard]] const options& chosen() const { return chosen_; }

  [[nodiscard]] bool wants(std::string_view work) const {
    return work.find(chosen_.only) != std::string_view::npos;
  }

  void add(const std::string& work, const std::string& peer, times seconds, target aim,
           rate speed = {}, const remarks& extra = {}) {
    if (rows_.empty()) {
      std::printf("%-44s %-22s %14s %14s %6s %5s %5s\n", "work", "peer", "peer's", "gpukit's",
                  "ratio", "must", "goal");
    }
    rows_.push_back({work, peer, seconds, aim, speed, extra});
    const double ratio = seconds.peer / seconds.gpukit;
    std::printf("%-44s %-22s %14s %14s %6.3f %5s %5s%s", work.c_str(), peer.c_str(),
                figure(seconds.peer, speed).c_str(), figure(seconds.gpukit, speed).c_str(), ratio,
                bound(aim.must).c_str(), bound(aim.goal).c_str(),
                ratio < aim.must ? " MISSED" : "");
    if (extra.peer_error != 0)
      std::printf("  errors %.1e, %.1e", extra.peer_error, extra.gpukit_error);
    std::printf("%s%s\n", extra.note.empty() ? "" : "  ", extra.note.c_str());
    std::fflush(stdout);
  }

  void write_json(std::FILE* file, const std::string& machine) const {
    std::fprintf(file, R"({"machine": "%s", "rows": [)", machine.c_str());
    const char* separator = "\n";
    for (const row& r : rows_) {
      std::fprintf(
          file,
          "%s  {\"work\": \"%s\", \"peer\": \"%s\", \"peer_seconds\": %.6g, "
          "\"gpukit_seconds\": %.6g, \"ratio\": %.4f, \"must\": %g, \"goal\": %g, \"amount\": "
          "%.6g, \"unit\": \"%s\", \"peer_error\": %.3g, \"gpukit_error\": %.3g, \"note\": \"%s\"}",
          separator, r.work.c_str(), r.peer.c_str(), r.seconds.peer, r.seconds.gpukit,
          r.seconds.peer / r.seconds.gpukit, r.aim.must, r.aim.goal, r.speed.work, r.speed.unit,
          r.extra.peer_error, r.extra.gpukit_error, r.extra.note.c_str());
      separator = ",\n";
    }
    std::fprintf(file, "\n]}\n");
  }

 private:
  struct row {
    std::string work;
    std::string peer;
    times seconds;
    target aim;
    rate speed;
    remarks extra;
  };

  static std::string figure(double seconds, rate speed) {
    char text[48];
    if (speed.work != 0) {
      std::snprintf(text, sizeof text, "%.1f %s", speed.work / seconds, speed.unit);
    } else if (seconds < 1e-3) {
      std::snprintf(text, sizeof text, "%.1f us", seconds * 1e6);
    } else {
      std::snprintf(text, sizeof text, "%.1f ms", seconds * 1e3);
    }
    return text;
  }

  static std::string bound(double ratio) {
    char text[16];
    std::snprintf(text, sizeof text, "%g", ratio);
    return ratio == 0 ? "-" : text;
  }

  options chosen_;
  std::vector<row> rows_;
};

// The whole of a benchmark's main(). A wrong result exits with 1; a missed target is only marked.
// Of the ranks of an MPI job, only one `reports`.
template <class Machine, class Measure>
int run(int argc, char** argv, Machine machine, Measure measure, bool reports = true) noexcept try {
  if (!reports && std::freopen("/dev/null", "w", stdout) == nullptr) return 1;
  options chosen;
  const std::map<std::string_view, std::string*> values = {{"--only", &chosen.only},
                                                           {"--json", &chosen.json},
                                                           {"--seed", &chosen.seed},
                                                           {"--peers", &chosen.peers}};
  for (int i = 1; i < argc; ++i) {
    const std::string_view option = argv[i];
    if (!values.contains(option) || i + 1 == argc) {
      std::printf(
          "usage: %s [--only TEXT] [--json FILE] [--seed N] [--peers FILE]\n"
          "  --only TEXT   measure only the rows whose name contains TEXT\n"
          "  --json FILE   write the JSON to FILE instead of after the table\n"
          "  --seed N      draw a sweep's shapes from N instead of 1\n"
          "  --peers FILE  the times that python_peers.py has measured\n",
          argv[0]);
      return option == "--help" ? 0 : 2;
    }
    *values.at(option) = argv[++i];
  }
  const std::string name = machine();
  std::printf("%s\n", name.c_str());
  report rows(chosen);
  measure(rows);
  if (!reports) return 0;
  std::FILE* const json = chosen.json.empty() ? stdout : std::fopen(chosen.json.c_str(), "w");
  if (json == nullptr) throw std::runtime_error("cannot write " + chosen.json);
  rows.write_json(json, name);
  return std::fclose(json) == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}

}  // namespace bench
