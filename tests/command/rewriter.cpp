// Seeded properties of the command's rewriter, on programs drawn from awkward pieces.

#include "../../tools/source/rewrite.hpp"
#include "../../tools/source/two_passes.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace {

using namespace gpukit_command;
using pieces = std::vector<std::string_view>;

std::string rewritten(const std::string& text) {
  const token_list code(text);
  return rewriter(code, function_map(code), false).result();
}

std::size_t count_of(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

class author {
 public:
  explicit author(unsigned seed) : random_(seed) {}

  std::string one_of(const pieces& choices) {
    return std::string(choices[random_() % choices.size()]);
  }
  std::string space() { return one_of({"", "", " ", "\n", "\t", " \r\n "}); }

  std::string innocent() {
    const pieces all{R"t(s = "k<<<1, 1>>>(x) \" <<< extern __shared__";)t",
                     "s = R\"a()\" k<<<\n)b\" __global__)a\";",
                     R"t(s = u8R"(<<<\)";)t",
                     R"t(c = '"'; d = '\''; e = '<';)t",
                     "n = 1'000 << 0x1'f >> 2;",
                     "operator<< <T>(a, b);",
                     "x.operator<<<T>(b);",
                     "f<g<h<int>>>(x);",
                     "v<w<x<y<int>>>> z;",
                     "__attribute__((__noinline__)) void f();",
                     "\n#pragma message \"<<<\"\n",
                     "a << b < c;",
                     "p = (void*)q;"};
    return one_of(all) + space();
  }

  std::string kernel() {
    return one_of({"k", "::a::k", "k<a<b<int>>>", "k<(1 > 2), 3>", "T::template k<1>",
                   "table[i >> 1]", "(*p)", "get(1)->k", "a.b[0].k"});
  }

  std::string grid() {
    return one_of({"1", "n >> 2", "f<g<h<int>>>(n)", "dim3(a < b, 2)", "{1, 2}", "a<b<int>>::n"}) +
           "," + space() + one_of({"1 << 3", "t, 0, s[1]", "v<w<int>>"});
  }

 private:
  std::mt19937 random_;
};

TEST_CASE("text that only looks like CUDA is left as it is") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    author pen(seed);
    std::string text = "void f() {";
    for (int i = 0; i < 8; ++i) text += pen.innocent();
    text += "}";
    CHECK(rewritten(text) == text);
  }
}

TEST_CASE("a launch is rewritten whole, and nothing around it moves or changes") {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    author pen(seed);
    const std::string before =
        "void f() {" + pen.innocent() + pen.one_of({"", "if (a) ", "else ", "{} ", "x: "});
    const std::string kernel = pen.kernel(), grid = pen.grid();
    const std::string after =
        pen.one_of({"()", "(x, 0)", "(g<h<i<int>>>(x), \">>>(\")"}) + ";" + pen.innocent() + "}";
    std::string text = before + kernel;
    text.append(pen.space())
        .append(pen.one_of({"<<<", "<< <"}))
        .append(grid)
        .append(pen.one_of({">>>", " >> > "}))
        .append(after);
    const std::string result = rewritten(text);
    CAPTURE(text, result);
    CHECK(result.starts_with(before));
    CHECK(result.ends_with(after));
    CHECK(count_of(result, "gpukit_cpu::launcher(") == 1);
    CHECK((count_of(result, "launcher(" + kernel + ",") == 1 ||
           count_of(result, "{ " + kernel + "(") == 1));
    CHECK(count_of(result, grid + "))") + count_of(result, grid + " ))") == 1);
    CHECK(count_of(result, "\n") == count_of(text, "\n"));
  }
}

TEST_CASE("any jumble of tokens is rewritten with its lines kept, or refused") {
  const pieces parts{
      "<<<",        ">>>",        "(",        ")",    "{",  "}", "[",        "]",      "<",
      ">",          ";",          ",",        "k",    "::", "=", "\n",       "extern", "__shared__",
      "__global__", "__device__", "__host__", "void", "*",  "&", "template", "0",      ":"};
  unsigned refused = 0;
  for (unsigned seed = 0; seed < 20'000; ++seed) {
    author pen(seed);
    std::string text, other;
    for (unsigned i = 0; i < seed % 24; ++i) {
      const std::string part = pen.one_of(parts) + " ";
      text += part;
      other += i % 5 == 4 ? pen.one_of(parts) : part;
    }
    const token_list host(text), device(other);
    REQUIRE(pass_joiner(host, host).result() == text);
    REQUIRE(count_of(pass_joiner(host, device).result(), "\n") >= count_of(text, "\n"));
    try {
      const std::size_t lines = count_of(rewritten(text), "\n");
      REQUIRE(lines == count_of(text, "\n"));
    } catch (const refusal&) {
      ++refused;
    }
  }
  CHECK((refused > 1000 && refused < 19'000));
}

}  // namespace
