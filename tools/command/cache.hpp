/// \file
/// Keeps what has been built, until a file that it was built from changes.
#pragma once

#include "system.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>
#include <functional>
#include <memory>
#include <sstream>
#include <string>
#include <tuple>

namespace gpukit_command {

inline fs::path cache_folder() {
  if (const std::string own = environment("GPUKIT_CACHE"); !own.empty()) return fs::absolute(own);
  if (const std::string shared = environment("XDG_CACHE_HOME"); !shared.empty())
    return fs::path(shared) / "gpukit";
  if (const std::string home = environment("HOME"); !home.empty())
    return fs::path(home) / ".cache/gpukit";
  throw refusal("there is no HOME to keep builds in; set GPUKIT_CACHE to a folder");
}

/// A text that changes whenever the file does, or appears. `changed` is when it last did.
inline std::string stamp_of(const std::string& file, timespec& changed) {
  struct stat facts{};
  stat(file.c_str(), &facts);
#ifdef __APPLE__
  changed = facts.st_ctimespec;
#else
  changed = facts.st_ctim;
#endif
  return std::to_string(facts.st_ino) + " " + std::to_string(facts.st_size) + " " +
         std::to_string(changed.tv_sec) + " " + std::to_string(changed.tv_nsec);
}

/// A record holds its key, and then each file's name and stamp, all ended by null bytes.
inline bool is_current(const std::string& record, const std::string& key) {
  if (!record.starts_with(key)) return false;
  std::istringstream rest(record.substr(key.size()));
  timespec changed{};
  for (std::string file, stamp; getline(getline(rest, file, '\0'), stamp, '\0');) {
    if (stamp_of(file, changed) != stamp) return false;
  }
  return record.ends_with('\n');
}

/// The file or folder that `make(path)` writes, which is called only if need be, and gives the
/// files that it read. `recipe` must hold everything else that the result depends on.
inline fs::path cached(const words& recipe, const std::string& name,
                       const std::function<words(const fs::path&)>& make) {
  std::string key;
  for (const std::string& word : recipe) key += word + '\0';
  const fs::path folder = cache_folder() / std::to_string(std::hash<std::string>{}(key));
  std::error_code error;
  fs::create_directories(folder, error);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock(
      std::fopen((folder / ".lock").c_str(), "we"), std::fclose);
  if (lock == nullptr)
    throw refusal("cannot keep builds in " + cache_folder().string() +
                  "; set GPUKIT_CACHE to another folder");
  flock(fileno(lock.get()), LOCK_EX);

  fs::path product = folder / name;
  const fs::path record_file = folder / ".record";
  if (fs::exists(product) && is_current(read_file(record_file), key)) return product;
  fs::remove(record_file);
  fs::remove_all(product);
  timespec start{}, changed{};
  clock_gettime(CLOCK_REALTIME, &start);
  std::string record = key;
  for (const std::string& file : make(product) + words{own_program()}) {
    record += file + '\0' + stamp_of(file, changed) + '\0';
    // It was saved during the build, which may have read it before that.
    if (std::tie(changed.tv_sec, changed.tv_nsec) > std::tie(start.tv_sec, start.tv_nsec))
      return product;
  }
  write_file(record_file, record + '\n');
  return product;
}

}  // namespace gpukit_command
