#!/bin/sh
# Finds the commit that broke a program:
#
#   git bisect run path/to/bisect.sh PROGRAM.mlir build/bin/mlir-opt ninja -C build mlir-opt
#
# The words after the tool are the command that builds it, if there is one.
program=$1 tool=$2
shift 2
"$@" || exit 125 # A commit that does not build is skipped.
lanewise check "$program" --tool "$tool"
case $? in
  0) exit 0 ;;
  1) exit 1 ;;
  *) exit 125 ;; # So is one where nothing could be decided.
esac
