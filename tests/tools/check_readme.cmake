# Checks that ROOT/README.md shows examples/00_readme.cu exactly, from its first #include on.
cmake_minimum_required(VERSION 3.25)

file(READ ${ROOT}/README.md readme)
file(READ ${ROOT}/examples/00_readme.cu example)
string(FIND "${example}" "#include" start)
string(SUBSTRING "${example}" ${start} -1 program)

string(FIND "${readme}" "```cpp\n${program}```" position)
if(position EQUAL -1)
  message("${program}")
  message(FATAL_ERROR "README.md must hold the program above, from examples/00_readme.cu.")
endif()
