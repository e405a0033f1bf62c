#!/usr/bin/env bash
# Checks that each kernel's stack can be sized, in the PTX files of a folder: that no function can
# reach itself. ptxas warns of the same, but only after it has assembled them all.
#
#   tests/tools/check_stacks.sh FOLDER
set -euo pipefail

# Prints each call as two edges of a graph, because tsort ignores an edge from a node to itself. A
# call through a pointer may reach any function whose address is taken, in code or in a table.
list_calls() {
  awk '
    /^(\.[a-z]+ )*\.(entry|func) / {
      sub(/^.*\.(entry|func) +(\([^)]*\) *)?/, "")
      sub(/[(;].*/, "")
      caller = $1
    }
    /^[ \t]*(@[^ ]+ +)?call(\.uni)?([ \t]|$)/ {
      call = $0
      while (call !~ /;/ && (getline line) > 0) call = call line
      sub(/^[ \t]*(@[^ ]+ +)?call(\.uni)?[ \t]*(\([^)]*\),)?[ \t]*/, "", call)
      sub(/[ \t,;].*/, "", call)
      if (call ~ /^%/) call = "pointer:"
      print caller, "call:" call, "call:" call, call
    }
    /^[ \t]*mov\.[bu]64[^,]*, *[A-Za-z_]|^(\.[a-z]+ )*\.(global|const) .*=.*[A-Za-z_]/ {
      sub(/^[^,=]*[,=]/, "")
      count = split($0, words, /[^A-Za-z0-9_$]+/)
      for (i = 1; i <= count; ++i) if (words[i] ~ /^[A-Za-z_]/) print "pointer:", words[i]
    }' "$1"
}

for file in "$1"/*.ptx; do
  echo "$file"
  list_calls "$file" | tsort >/dev/null
done
