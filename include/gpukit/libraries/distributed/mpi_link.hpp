/// \file
/// Moves arrays by MPI, a piece at a time through host memory. So MPI need not know CUDA, its `int`
/// counts never overflow, and the host memory is bounded.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/simulation.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/libraries/distributed/channel.hpp>
#include <gpukit/libraries/distributed/link.hpp>
#include <gpukit/libraries/distributed/mpi.hpp>
#include <gpukit/memory/transfer.hpp>

#include <cstddef>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::ranks {

inline std::size_t piece_bytes() {
  constexpr std::size_t usual = std::size_t{8} << 20;
  return simulated.message_piece_bytes != 0 ? simulated.message_piece_bytes : usual;
}

/// The piece of a message from byte `first` on, where MPI can reach it. Past the end it is empty.
class piece {
 public:
  piece(message whole, std::size_t first, std::vector<char>& buffer, source_location caller)
      : caller_(caller) {
    first = smaller(first, whole.size());
    original_ = whole.subspan(first, smaller(piece_bytes(), whole.size() - first));
    data_ = original_.data();
    // The CPU back end's device memory is the host's.
    const bool is_remote = GPUKIT_CUDA != 0 || simulated.message_piece_bytes != 0;
    if (!is_remote || view_access::tag(whole).kind == memory_kind::host) return;
    buffer.resize(larger(buffer.size(), original_.size()));
    data_ = buffer.data();
  }

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] int bytes() const { return static_cast<int>(original_.size()); }

  void read(std::size_t first, std::size_t count) const {
    copy_resolved(original_.subspan(first, count).memory_region(),
                  host_region(data_ + first, count), caller_);
  }
  void read() const { read(0, original_.size()); }
  void write() const {
    copy_resolved(host_region(data_, original_.size()), original_.memory_region(), caller_);
  }

 private:
  message original_;
  char* data_ = nullptr;
  source_location caller_;
};

class mpi_link final : public link {
 public:
  explicit mpi_link(const channel& ranks) : ranks_(&ranks) {}

  void sum(operation& call, message data, summand type) override {
    in_pieces(call, data, [&](const piece& part, std::size_t /*first*/) {
      part.read();
      check_mpi(
          MPI_Allreduce(MPI_IN_PLACE, part.data(), part.bytes() / static_cast<int>(bytes_of(type)),
                        mpi_type(type), MPI_SUM, ranks_->native()),
          call.caller());
      part.write();
    });
  }

  void broadcast(operation& call, message data, int root) override {
    in_pieces(call, data, [&](const piece& part, std::size_t /*first*/) {
      if (ranks_->rank() == root) part.read();
      check_mpi(MPI_Bcast(part.data(), part.bytes(), MPI_BYTE, root, ranks_->native()),
                call.caller());
      if (ranks_->rank() != root) part.write();
    });
  }

  void all_gather(operation& call, message whole, const std::vector<share>& parts) override {
    in_pieces(call, whole, [&](const piece& part, std::size_t first) {
      const auto within_piece = [&](std::size_t byte) {
        return static_cast<int>(
            smaller(larger(byte, first) - first, static_cast<std::size_t>(part.bytes())));
      };
      std::vector<int> starts;
      std::vector<int> counts;
      for (const share& each : parts) {
        starts.push_back(within_piece(each.first));
        counts.push_back(within_piece(each.first + each.count) - starts.back());
      }
      const auto own = static_cast<std::size_t>(ranks_->rank());
      part.read(static_cast<std::size_t>(starts[own]), static_cast<std::size_t>(counts[own]));
      check_mpi(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, part.data(), counts.data(), starts.data(),
                               MPI_BYTE, ranks_->native()),
                call.caller());
      part.write();
    });
  }

  void send_receive(operation& call, message sent, int to, message received, int from) override {
    backend::wait(call.on().stream, call.caller());
    const std::size_t longest = larger(sent.size(), received.size());
    for (std::size_t first = 0; first < longest; first += piece_bytes()) {
      const piece out(sent, first, buffers_[0], call.caller());
      const piece in(received, first, buffers_[1], call.caller());
      out.read();
      check_mpi(
          MPI_Sendrecv(out.data(), out.bytes(), MPI_BYTE, out.bytes() != 0 ? to : MPI_PROC_NULL, 0,
                       in.data(), in.bytes(), MPI_BYTE, in.bytes() != 0 ? from : MPI_PROC_NULL, 0,
                       ranks_->native(), MPI_STATUS_IGNORE),
          call.caller());
      in.write();
    }
  }

 private:
  static MPI_Datatype mpi_type(summand type) {
    if (type == summand::float32) return MPI_FLOAT;
    if (type == summand::float64) return MPI_DOUBLE;
    return type == summand::bits32 ? MPI_UINT32_T : MPI_UINT64_T;
  }

  /// For a collective that works in place, and so leaves a lone rank nothing to do.
  template <class Exchange>
  void in_pieces(operation& call, message data, Exchange exchange) {
    if (ranks_->size() == 1) return;
    backend::wait(call.on().stream, call.caller());
    for (std::size_t first = 0; first < data.size(); first += piece_bytes()) {
      exchange(piece(data, first, buffers_[0], call.caller()), first);
    }
  }

  const channel* ranks_;
  std::vector<char> buffers_[2];
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::ranks
