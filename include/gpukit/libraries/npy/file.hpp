/// \file
/// Reading a file, and replacing one so that a failure leaves the old one whole.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/immovable.hpp>
#include <gpukit/core/text.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string>
#include <system_error>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// A file cannot be read or written, or does not hold what was asked for. The message names it.
class GPUKIT_SHARED_STATE file_error : public error {
 public:
  /// An error with `message`, blamed on `caller`. `code` is the system's reason, if it gave one.
  explicit file_error(const std::string& message, std::error_code code = {},
                      source_location caller = source_location::current())
      : error(message, caller), code_(code) {}

  /// Compare it with a `std::errc`. It is false if the fault is in what the file holds.
  [[nodiscard]] std::error_code code() const noexcept { return code_; }

 private:
  std::error_code code_;
};

namespace detail::npy {

/// What a call is doing to which file, for its messages.
class file_task {
 public:
  file_task(const char* verb, const std::filesystem::path& path, source_location caller)
      : opening_(text({"cannot ", verb, " \"", path.native(), "\": "})), caller_(caller) {}

  [[nodiscard]] source_location caller() const { return caller_; }

  [[noreturn]] void refuse(text_parts cause) const {
    throw file_error(opening_ + text(cause), {}, caller_);
  }

  [[noreturn]] void fail(std::error_code code) const {
    throw file_error(opening_ + code.message(), code, caller_);
  }

  /// The result of a system call, unless that failed.
  template <class Result>
  Result require(Result result) const {  // NOLINT(modernize-use-nodiscard): most are only checked
    if (result < 0) fail({errno, std::generic_category()});
    return result;
  }

 private:
  std::string opening_;
  source_location caller_;
};

class file_descriptor : immovable {
 public:
  explicit file_descriptor(int number) : number_(number) {}
  ~file_descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  int close() { return number_ < 0 ? 0 : ::close(std::exchange(number_, -1)); }

 private:
  int number_;
};

inline void require_regular(const struct stat& status, const file_task& task) {
  if (S_ISDIR(status.st_mode)) task.fail(std::make_error_code(std::errc::is_a_directory));
  if (!S_ISREG(status.st_mode)) task.refuse({"it is a pipe or a device, not a regular file"});
}

class input_file {
 public:
  /// Without O_NONBLOCK, opening a pipe would wait for a writer.
  input_file(const std::filesystem::path& path, const file_task& task)
      : task_(&task), file_(task.require(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))) {
    struct stat status{};
    task.require(fstat(file_.get(), &status));
    require_regular(status, task);
    size_ = static_cast<std::size_t>(status.st_size);
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Several threads may call it at once.
  void read(std::size_t offset, char* to, std::size_t bytes) const {
    for (std::size_t done = 0; done < bytes;) {
      const auto got =
          pread(file_.get(), to + done, bytes - done, static_cast<off_t>(offset + done));
      if (got < 0 && errno == EINTR) continue;
      if (got == 0) task_->refuse({"it became shorter while it was being read"});
      done += static_cast<std::size_t>(task_->require(got));
    }
  }

 private:
  const file_task* task_;
  file_descriptor file_;
  std::size_t size_ = 0;
};

/// A new file beside `path`, which takes that name in commit(), and is removed otherwise.
class replacement_file : immovable {
 public:
  replacement_file(const std::filesystem::path& path, const file_task& task)
      : task_(&task),
        target_(writable_target(path, task)),
        draft_(draft_beside(target_)),
        file_(task.require(open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) {
    // Some file systems have no permissions to keep.
    struct stat old{};
    if (stat(target_.c_str(), &old) == 0) fchmod(file_.get(), old.st_mode & 0777);
  }

  ~replacement_file() {
    if (!draft_.empty()) unlink(draft_.c_str());
  }

  void append(const char* from, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
      const auto written = write(file_.get(), from + done, bytes - done);
      if (written < 0 && errno == EINTR) continue;
      done += static_cast<std::size_t>(task_->require(written));
    }
  }

  /// A network file system may report a full disk only when the file is flushed or closed.
  void commit() {
    task_->require(fsync(file_.get()));
    task_->require(file_.close());
    task_->require(std::rename(draft_.c_str(), target_.c_str()));
    draft_.clear();
    // After a crash either the old or the new file is whole, so failing to flush the folder is not
    // an error.
    const file_descriptor folder(open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    if (folder.get() >= 0) fsync(folder.get());
  }

 private:
  /// The file that `path` leads to through any links. Renaming alone would replace a link, a device
  /// or a file that is protected from writing.
  static std::filesystem::path writable_target(const std::filesystem::path& path,
                                               const file_task& task) {
    std::error_code code;
    std::filesystem::path target = std::filesystem::absolute(path, code);
    struct stat status{};
    if (!code && stat(target.c_str(), &status) == 0) {
      require_regular(status, task);
      task.require(::access(target.c_str(), W_OK));
    } else if (!code && errno != ENOENT) {
      task.require(-1);
    }
    while (!code && lstat(target.c_str(), &status) == 0 && S_ISLNK(status.st_mode)) {
      target = target.parent_path() / std::filesystem::read_symlink(target, code);
    }
    if (code) task.fail(code);
    return target;
  }

  /// The number is random, since ranks on different nodes can have one process id.
  static std::filesystem::path draft_beside(const std::filesystem::path& target) {
    return target.parent_path() / text({".gpukit-", std::random_device()(), ".part"});
  }

  const file_task* task_;
  std::filesystem::path target_, draft_;
  file_descriptor file_;
};

}  // namespace detail::npy
}  // namespace gpukit::inline GPUKIT_ABI
