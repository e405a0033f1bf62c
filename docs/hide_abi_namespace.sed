# Doxygen reads each header through this. It keeps the line numbers.
s/::inline GPUKIT_ABI//
s/^inline namespace .*{}$//
