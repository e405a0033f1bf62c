// The calls that the headers' comments show, where neither the manual nor an example has them.
#include "reference/arrays.hpp"
#include "reference/basics.hpp"
#include "reference/libraries.hpp"

int main() {
  basics_in_comments();
  arrays_in_comments();
  libraries_in_comments();
  return 0;
}
