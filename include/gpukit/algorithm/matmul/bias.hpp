/// \file
/// Holds the `bias` of matmul()'s options, which may be any kind of vector.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/immovable.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/statement.hpp>
#include <gpukit/memory/array.hpp>

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The type of a bias's elements, as a kernel reads them.
enum class bias_format : std::uint8_t { absent, scale, f16, bf16 };

/// A vector whose elements convert to `T`, or none. Like an expression, it refers to a named array
/// and owns a temporary one.
template <class T>
class bias_vector {
 public:
  bias_vector() = default;
  bias_vector(std::initializer_list<T> values) : bias_vector(std::vector<T>(values)) {}

  template <array Vector>
  bias_vector(Vector&& values) {
    using element = value_of<Vector>;
    static_assert(same_rank<rank_of<Vector>(), 1>());
    constexpr bool fits = std::is_convertible_v<element, T> &&
                          !(std::is_integral_v<T> && std::is_floating_point_v<widened<element>>);
    static_assert(fits,
                  "gpukit: a bias needs elements of the product's kind, such as integers for an "
                  "integer product; convert it with cast<T>");
    if constexpr (fits) {
      constexpr bias_format own = memory_array<Vector> ? format_of<element>() : bias_format::absent;
      auto node = node_of(std::forward<Vector>(values));
      if constexpr (own != bias_format::absent) {
        source_ = new stored<decltype(node)>(node);
      } else {
        const expression converted(make_map<T>(identity{}, node));
        source_ = new computed<decltype(converted)>(converted);
      }
      format_ = own != bias_format::absent ? own : bias_format::scale;
    }
  }

  bias_vector(const bias_vector& other)
      : source_(other.source_ == nullptr ? nullptr : other.source_->clone()),
        format_(other.format_) {}
  bias_vector& operator=(bias_vector other) noexcept {
    std::swap(source_, other.source_);
    std::swap(format_, other.format_);
    return *this;
  }
  ~bias_vector() { delete source_; }

  [[nodiscard]] bias_format format() const { return format_; }

  /// Adds the bias, if there is one, to the operands of a call whose result has the shape `result`.
  void add_to(statement& work, const shape& result) const {
    if (source_ == nullptr) return;
    const operand values = source_->describe(work.caller);
    if (values.memory.size() != result.last()) {
      refuse(work.caller,
             {"the bias has ", shape_text(values.memory.dims), ", but the product has ",
              shape_text(result), "; it needs one element for each ",
              result.rank > 1 ? "column" : "of those"});
    }
    work.add(values);
  }

 private:
  template <class Element>
  static constexpr bias_format format_of() {
    constexpr bool widens = std::is_same_v<T, float>;
    if (widens && std::is_same_v<Element, half>) return bias_format::f16;
    if (widens && std::is_same_v<Element, bfloat16>) return bias_format::bf16;
    return std::is_same_v<Element, T> ? bias_format::scale : bias_format::absent;
  }

  struct source : immovable {
    virtual ~source() = default;
    [[nodiscard]] virtual source* clone() const = 0;
    [[nodiscard]] virtual operand describe(source_location caller) const = 0;
  };

  template <class Node>
  struct stored final : source {
    explicit stored(Node array) : node(std::move(array)) {}
    [[nodiscard]] source* clone() const override { return new stored(node); }
    [[nodiscard]] operand describe(source_location caller) const override {
      return reading(node, visiting::at_random, caller).operands[0];
    }
    Node node;
  };

  template <class Expression>
  struct computed final : source {
    // NOLINTNEXTLINE(modernize-pass-by-value): most expressions gain nothing by a move
    explicit computed(const Expression& lazy) : values(lazy) {}
    [[nodiscard]] source* clone() const override { return new computed(values); }
    [[nodiscard]] operand describe(source_location caller) const override {
      return whole_operand(values, access::read, caller);
    }
    Expression values;
  };

  source* source_ = nullptr;
  bias_format format_ = bias_format::absent;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
