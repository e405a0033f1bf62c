// Two shared libraries built with hidden visibility have one pool and one set of exception types.
#include "../require.hpp"
#include "libraries.hpp"

int main() {
  void* vector = producer::make_vector(1000);
  require(producer::live_bytes() >= 1000 * sizeof(int), "the producer counts its vector");
  require(observer::live_bytes() == producer::live_bytes(), "the observer counts it too");

  require(observer::consume_vector(vector) == 499'500, "the observer computes on it");
  require(producer::live_bytes() == 0, "the producer sees that the observer freed it");

  require(observer::catches_argument_error(producer::misuse), "an exception crosses between them");
}
