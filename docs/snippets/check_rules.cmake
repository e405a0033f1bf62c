# Shows that the script CHECK catches each way in which a page and its snippets can part.
cmake_minimum_required(VERSION 3.25)

set(root ${CMAKE_CURRENT_BINARY_DIR}/readme_rules)

# Checks a tree in which docs/a.md holds <page>. An empty <problem> means that it must pass. A
# fourth argument is the text of a header.
function(expect page snippet problem)
  file(REMOVE_RECURSE ${root})
  file(WRITE ${root}/README.md "```cpp\n#include <x>\nint main() {}\n```\n")
  file(WRITE ${root}/examples/00.cu "// A comment.\n#include <x>\nint main() {}\n")
  file(WRITE ${root}/docs/a.md "${page}")
  file(WRITE ${root}/docs/snippets/a.cu "${snippet}")
  if(ARGC GREATER 3)
    file(WRITE ${root}/include/a.hpp "${ARGV3}")
  endif()
  execute_process(COMMAND ${CMAKE_COMMAND} -DROOT=${root} -P ${CHECK}
                  RESULT_VARIABLE status ERROR_VARIABLE output)
  if(problem STREQUAL "")
    if(NOT status EQUAL 0)
      message(SEND_ERROR "This page should pass:\n${page}\nbut:\n${output}")
    endif()
  elseif(status EQUAL 0 OR NOT output MATCHES "${problem}")
    message(SEND_ERROR "This page should report \"${problem}\":\n${page}\nbut:\n${output}")
  endif()
endfunction()

set(block "```cpp\nif (x[0])\n  f('\\n');\n```\n")
set(region "  // docs: a.md\n  if (x[0])\n    f('\\n');\n  // docs: end\n")

expect("${block}\n```sh\nls\n```\n" "${region}" "")
expect("```cpp\nif (x[1])\n  f('\\n');\n```\n" "${region}" "a.md: no snippet")
expect("${block}\n```cpp\ng();\n```\n" "${region}" "a.md: no snippet")
expect("${block}\n- Item\n  ```cpp\n  g();\n  ```\n" "${region}" "a.md: no snippet")
expect("${block}\n```\ng();\n```\n" "${region}" "a.md: a block must be")
expect("${block}\n```c++\ng();\n```\n" "${region}" "a.md: a block must be")
expect("${block}\n```cpp\ng();\n" "${region}" "a.md: a block does not end")
expect("No code.\n" "${region}" "a.cu: a.md does not show")
expect("${block}" "${region}// docs: a.md\ng();\n" "a.cu: a region does not end")
expect("${block}" "${region}" "" "  /// ```cpp\n  /// f('\\n');\n  /// ```\n")
expect("${block}" "${region}" "a.hpp: no snippet" "/// ```cpp\n/// f('x');\n/// ```\n")
expect("${block}" "${region}" "a.hpp: no snippet" "/// ```cpp\n/// if (x\n/// ```\n")
