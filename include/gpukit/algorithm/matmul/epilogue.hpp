/// \file
/// Turns sums of products into elements of C: alpha, beta, the bias and the activation.
#pragma once

#include <gpukit/algorithm/matmul/activation.hpp>
#include <gpukit/algorithm/matmul/bias.hpp>
#include <gpukit/algorithm/matmul/options.hpp>
#include <gpukit/algorithm/matmul/ring.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The type of alpha, beta and the bias.
template <class Product, class C>
using scale_of = typename std::conditional_t<plain_number<Product> && plain_number<C>,
                                             std::common_type<widened<Product>, widened<C>>,
                                             std::type_identity<C>>::type;

template <class Scale>
concept scalable =
    requires(const Scale& s) { requires std::is_convertible_v<decltype(s* s + s* s), Scale>; };

/// The epilogue of a call without options, which only converts. Its kernels are far quicker to
/// compile than those of options_epilogue, which describes the members.
template <class Product, class C>
struct plain_epilogue {
  using element = C;
  using scale = scale_of<Product, C>;
  static constexpr bool has_options = false;
  static constexpr bool has_beta = false;
  static constexpr bias_format bias = bias_format::absent;
  static constexpr activation function = activation::none;

  template <class Sum>
  __device__ GPUKIT_INLINE static scale scale_from(const Sum& sum) {
    return convert<scale>(convert<widened<Product>>(sum));
  }

  template <bool WithTranscendentals, class Sum, unsigned N, class Olds, class Biases>
  __device__ GPUKIT_INLINE pack<C, N> apply(const pack<Sum, N>& sums, const Olds& /*olds*/,
                                            const Biases& /*biases*/) const {
    pack<C, N> results;
    GPUKIT_UNROLL for (unsigned i = 0; i < N; ++i)
      results[i] = convert<C>(scale_from(sums[i]));
    return results;
  }

  __device__ GPUKIT_INLINE scale load_bias(const char* /*at*/) const { return zero_bits<scale>(); }
  __device__ GPUKIT_INLINE scale widen_bias(const scale& loaded) const { return loaded; }
};

template <class Product, class C>
struct options_epilogue {
  using element = C;
  using scale = scale_of<Product, C>;
  static constexpr bool has_options = true;
  bool only_converts;
  bool has_alpha;
  bool has_beta;  ///< If not, C is never read.
  bias_format bias;
  activation function;
  uninitialized<scale> alpha, beta;

  /// Throws argument_error if the activation does not suit the type.
  static options_epilogue of(const matmul_options<scale>& options, source_location caller) {
    static_assert(
        scalable<scale>,
        "gpukit: alpha and beta need an output element type that can be multiplied by itself");
    require_activation<scale, C>(options.activation, caller);
    const bool reads_c = options.beta.given && !options.beta.is_zero;
    const bias_format format = options.bias.format();
    return {!options.alpha.given && !reads_c && format == bias_format::absent &&
                options.activation == activation::none,
            options.alpha.given,
            reads_c,
            format,
            options.activation,
            options.alpha.scale,
            options.beta.scale};
  }

  /// `olds()` and `biases()` give packs of C's elements and of the bias, and are called only if
  /// those count. Each option is tested once for the whole pack. Without `WithTranscendentals`, the
  /// activation is at most relu.
  template <bool WithTranscendentals, class Sum, unsigned N, class Olds, class Biases>
  __device__ GPUKIT_INLINE pack<C, N> apply(const pack<Sum, N>& sums, const Olds& olds,
                                            const Biases& biases) const {
    if (only_converts)
      return plain_epilogue<Product, C>{}.template apply<false>(sums, olds, biases);
    pack<scale, N> values;
    const auto set = [&](const auto& value_at) {
      GPUKIT_UNROLL for (unsigned i = 0; i < N; ++i)
        values[i] = convert<scale>(value_at(i));
    };
    set([&](unsigned i) { return plain_epilogue<Product, C>::scale_from(sums[i]); });
    if constexpr (scalable<scale>) {
      if (has_alpha) set([&](unsigned i) { return exact(alpha.value) * exact(values[i]); });
      if constexpr (!std::is_null_pointer_v<Olds>) {
        if (has_beta) {
          const pack<C, N> old = olds();
          set([&](unsigned i) { return exact(values[i]) + exact(beta.value) * exact(old[i]); });
        }
      }
      if (bias != bias_format::absent) {
        const pack<scale, N> added = biases();
        set([&](unsigned i) { return exact(values[i]) + exact(added[i]); });
      }
    }
    if constexpr (std::is_signed_v<scale>) {
      if (function == activation::relu) set([&](unsigned i) { return relu(values[i]); });
    } else if constexpr (std::is_integral_v<scale> && std::is_signed_v<Product>) {
      // A negative product has wrapped on its way to an unsigned output.
      if (function == activation::relu) {
        set([&](unsigned i) { return relu(static_cast<std::make_signed_t<scale>>(values[i])); });
      }
    }
    if constexpr (WithTranscendentals && std::is_floating_point_v<scale> &&
                  !std::is_integral_v<C>) {
      if (is_transcendental(function)) apply_transcendental(values);
    }
    pack<C, N> results;
    GPUKIT_UNROLL for (unsigned i = 0; i < N; ++i)
      results[i] = convert<C>(values[i]);
    return results;
  }

  /// The bits of one element of the bias. A thread waits for them only when it widens them.
  __device__ GPUKIT_INLINE scale load_bias(const char* at) const {
    if constexpr (std::is_same_v<scale, float>) {
      if (bias != bias_format::scale) {
        return same_bits<float>(
            std::uint32_t{same_bits<std::uint16_t>(backend::load_word<word<2>>(at))});
      }
    }
    return *reinterpret_cast<const scale*>(at);
  }

  __device__ GPUKIT_INLINE scale widen_bias(const scale& loaded) const {
    if constexpr (std::is_same_v<scale, float>) {
      const auto bits = static_cast<std::uint16_t>(same_bits<std::uint32_t>(loaded));
      const float as_half = same_bits<half>(bits);
      const float as_bfloat16 = same_bits<bfloat16>(bits);
      const float narrow = bias == bias_format::f16 ? as_half : as_bfloat16;
      return bias == bias_format::scale ? loaded : narrow;
    } else {
      return loaded;
    }
  }

 private:
  /// Applies gelu, tanh or sigmoid to a few values at a time, rotating the pack, so that a long
  /// pack needs no more inlined copies of the functions than a short one.
  template <unsigned N>
  __device__ GPUKIT_INLINE void apply_transcendental(pack<scale, N>& values) const {
    constexpr auto few = smaller<unsigned>(N, sizeof(scale) == 4 ? 4 : 1);
    GPUKIT_NO_UNROLL for (unsigned done = 0; done < N; done += few) {
      pack<scale, few> results;
      const auto set = [&](const auto& activate) {
        GPUKIT_UNROLL for (unsigned i = 0; i < few; ++i)
          results[i] = activate(values[i]);
      };
      if (function == activation::gelu) {
        set([](scale x) { return gelu(x); });
      } else if (function == activation::tanh) {
        set([](scale x) { return std::tanh(x); });
      } else {
        set([](scale x) { return sigmoid(x); });
      }
      GPUKIT_UNROLL for (unsigned i = 0; i < N; ++i)
        values[i] = i + few < N ? values[(i + few) % N] : results[i % few];
    }
  }

  /// `value` in the type that the epilogue computes in, where integers wrap.
  template <class T>
  __device__ GPUKIT_INLINE static typename wrapping<scale>::type exact(const T& value) {
    return convert<typename wrapping<scale>::type>(value);
  }
};

/// Applies the epilogue `finish` to one sum, with the element of C at `old` and that of the bias at
/// `bias`.
template <bool WithTranscendentals, class Epilogue, class Sum>
__device__ GPUKIT_INLINE typename Epilogue::element finish_one(
    const Epilogue& finish, const Sum& sum, const typename Epilogue::element* old,
    const char* bias) {
  const auto alone = []<class T>(const T& value) {
    pack<T, 1> one;
    one[0] = value;
    return one;
  };
  return finish.template apply<WithTranscendentals>(
      alone(sum), [&] { return alone(*old); },
      [&] { return alone(finish.widen_bias(finish.load_bias(bias))); })[0];
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
