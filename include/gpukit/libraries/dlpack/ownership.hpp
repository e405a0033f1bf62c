/// \file
/// Keeps memory that crosses DLPack alive until neither side has work queued on it.
///
/// DLPack does not say which streams the other side uses, so letting go waits for the whole device,
/// as `cudaFree` does.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/libraries/dlpack/description.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/host_access.hpp>
#include <gpukit/memory/tensor_view.hpp>
#include <gpukit/runtime/event.hpp>
#include <gpukit/runtime/queue.hpp>
#include <gpukit/runtime/recording.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail::dlpack {

/// A share of some memory, which is let go once the device is idle. While a graph is being recorded
/// the device cannot be waited for, so the graph takes the share.
class memory_share : public retained_resource {
 public:
  ~memory_share() override {
    if (owner == nullptr) return;
    ignoring_failure([this] {
      if (scoped_queue.recorder != nullptr) {
        swap(scoped_queue.recorder->retain<memory_share>());
        return;
      }
      recording::note_release(foreign.lowest(), foreign.footprint());
      const on_device visit(device);
      wait_for_device({});
    });
  }

  void swap(memory_share& other) noexcept {
    owner.swap(other.owner);
    std::swap(device, other.device);
    std::swap(foreign, other.foreign);
  }

  std::shared_ptr<const void> owner;
  int device = 0;
  region foreign;  ///< Empty for a container, which tells the graphs itself when it is freed.
};

struct call_deleter {
  template <class Tensor>
  void operator()(Tensor* tensor) const noexcept {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  }
};

}  // namespace detail::dlpack

/// Owns a `DLManagedTensorVersioned` or a `DLManagedTensor`. Its `release()` gives the pointer to a
/// library that will call the tensor's deleter itself.
template <detail::dlpack::managed_tensor Tensor = DLManagedTensorVersioned>
using dlpack_ptr = std::unique_ptr<Tensor, detail::dlpack::call_deleter>;

/// What from_dlpack() gives: another library's array, which it keeps alive. Use it wherever a
/// tensor goes, and capture its view() in a lambda. It can be moved, but not copied.
///
/// Destroying it waits for the device, and then calls the tensor's deleter.
template <class T, int Rank>
class dlpack_array : public host_access<dlpack_array<T, Rank>, T, Rank> {
 public:
  using value_type = detail::unqualified<T>;  ///< `T`, without `const`.
  static constexpr int rank = Rank;           ///< The number of axes.

  /// An empty array.
  dlpack_array() = default;
  dlpack_array(const dlpack_array&) = delete;
  dlpack_array& operator=(const dlpack_array&) = delete;
  /// Takes `other`'s tensor, and leaves it empty.
  dlpack_array(dlpack_array&& other) noexcept { swap(other); }
  /// Lets go of its own tensor, and takes `other`'s.
  dlpack_array& operator=(dlpack_array&& other) noexcept {
    dlpack_array(std::move(other)).swap(*this);
    return *this;
  }
  /// Waits for the device, and lets go of the tensor.
  ~dlpack_array() = default;

  /// A view, which is valid while this array, or one that it is moved to, lives.
  [[nodiscard]] tensor_view<T, Rank> view() const& { return view_; }
  /// The address of the element whose indices are all 0.
  [[nodiscard]] T* data() const { return view_.data(); }
  /// The extents.
  [[nodiscard]] std::array<std::size_t, Rank> shape() const { return view_.shape(); }
  /// The number of indices along `axis`. A negative one counts from the end.
  [[nodiscard]] std::size_t extent(any_size axis,
                                   source_location caller = source_location::current()) const {
    return view_.extent(axis, caller);
  }
  /// The distance in bytes from one index to the next along `axis`.
  [[nodiscard]] std::ptrdiff_t byte_stride(
      any_size axis, source_location caller = source_location::current()) const {
    return view_.byte_stride(axis, caller);
  }
  /// The number of elements.
  [[nodiscard]] std::size_t size() const { return view_.size(); }
  /// Whether there are none.
  [[nodiscard]] bool empty() const { return view_.empty(); }

  /// \cond
  static constexpr bool is_tensor = true;
  void view() const&& = delete;
  [[nodiscard]] detail::region memory_region() const { return view_.memory_region(); }

  template <class Tensor>
  dlpack_array(const tensor_view<T, Rank>& elements, Tensor* tensor, int device) : view_(elements) {
    share_.device = device;
    share_.foreign = memory_region();
    share_.owner = std::make_shared<dlpack_ptr<Tensor>>(tensor);
  }
  /// \endcond

 private:
  void swap(dlpack_array& other) noexcept {
    std::swap(view_, other.view_);
    share_.swap(other.share_);
  }

  tensor_view<T, Rank> view_;
  detail::dlpack::memory_share share_;
};

namespace detail::dlpack {

template <class T>
inline constexpr bool is_shared_ptr = false;
template <class T>
inline constexpr bool is_shared_ptr<std::shared_ptr<T>> = true;

/// Use as `static_assert(exportable<Owner>())`, where `Owner` was deduced from an `Owner&&`.
template <class Owner>
constexpr bool exportable() {
  if constexpr (is_shared_ptr<plain<Owner>>) {
    return exportable<unqualified<typename plain<Owner>::element_type>>();
  } else {
    static_assert(stored_array<Owner> && !non_owning<Owner> && std::is_same_v<Owner, plain<Owner>>,
                  "gpukit: to_dlpack must keep a container alive; pass std::move(container), a "
                  "std::shared_ptr to one, or eval of a view or an expression");
    return true;
  }
}

/// What a tensor's `manager_ctx` points to.
template <class Tensor>
struct exported {
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): its device is set before use
  Tensor tensor{};
  described_region layout;
  memory_share share;

  static void release(Tensor* tensor) noexcept {
    delete static_cast<exported*>(tensor->manager_ctx);
  }
};

/// Makes the stream `consumer` wait for the current stream's writes to `r`. The host waits instead
/// if there is no consumer or it can touch `r`. Returns the device that `r` is used on.
inline int hand_over(const region& r, std::optional<cudaStream_t> consumer,
                     source_location caller) {
  require_not_recording("hand an array to another library", caller);
  const on_device owner(r.is(memory_kind::device) && !r.empty() ? r.tag.device
                                                                : backend::current_device(caller));
  const queue on = current_queue(caller);
  // A consumer on the CPU knows nothing of streams.
  if (!consumer || !GPUKIT_CUDA || !r.is(memory_kind::device)) {
    backend::wait(on.stream, caller);
  } else {
    event written;
    written.record(caller);
    backend::order_after(written.native(),
                         *consumer == nullptr ? backend::default_stream() : *consumer, caller);
  }
  return on.device;
}

template <class Tensor, class Owner>
dlpack_ptr<Tensor> export_owner(Owner&& owner, std::optional<cudaStream_t> consumer,
                                source_location caller) {
  constexpr bool is_shared = is_shared_ptr<plain<Owner>>;
  auto* const container = [&] {
    if constexpr (is_shared) {
      return owner.get();
    } else {
      return &owner;
    }
  }();
  if (container == nullptr) refuse(caller, {"the shared_ptr is null"});
  using element = element_of<decltype(*container)>;
  constexpr bool is_versioned = std::is_same_v<Tensor, DLManagedTensorVersioned>;
  static_assert(is_versioned || !std::is_const_v<element>,
                "gpukit: only a DLManagedTensorVersioned can say that its elements are const");

  region r = container->memory_region();
  auto made = std::make_unique<exported<Tensor>>();
  made->share.device = hand_over(r, consumer, caller);
  if (r.empty()) r.tag = tag_on(memory_kind::device, made->share.device);
  made->tensor.dl_tensor = made->layout.describe(r, type_of<unqualified<element>>());
  made->tensor.deleter = exported<Tensor>::release;
  made->tensor.manager_ctx = made.get();
  if constexpr (is_versioned) {
    made->tensor.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    made->tensor.flags = std::is_const_v<element> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  }
  if constexpr (is_shared) {
    made->share.owner = std::forward<Owner>(owner);
  } else {
    made->share.owner = std::make_shared<Owner>(std::forward<Owner>(owner));
  }
  return dlpack_ptr<Tensor>(&made.release()->tensor);
}

template <class T, int Rank, class Tensor>
dlpack_array<T, Rank> import_tensor(Tensor* tensor, source_location caller) {
  require_not_recording("take over another library's array", caller);
  if (tensor == nullptr) refuse(caller, {"the DLPack tensor is null"});
  if constexpr (std::is_same_v<Tensor, DLManagedTensorVersioned>) {
    if (tensor->version.major != DLPACK_MAJOR_VERSION) {
      refuse(caller, {"the tensor follows DLPack ", tensor->version.major,
                      ", but this program was built with DLPack ", DLPACK_MAJOR_VERSION});
    }
    if ((tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0 && !std::is_const_v<T>) {
      refuse(caller, {"the tensor is read-only; ask for const elements, as in ",
                      "from_dlpack<const float, 2>"});
    }
  }
  return {view_of<T, Rank>(tensor->dl_tensor, caller), tensor, backend::current_device(caller)};
}

}  // namespace detail::dlpack
}  // namespace gpukit::inline GPUKIT_ABI
