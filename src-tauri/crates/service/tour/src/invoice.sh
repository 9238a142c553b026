#!/usr/bin/env bash
# Invoice arithmetic. Each function leaves its answer in $result.

# Tenths of a cent to the nearest cent.
round() {
  result=$(( ($1 + 5) / 10 ))
}

# The total of an invoice's lines, in cents.
total() {
  local sum=0 line
  for line in "$@"; do
    round "$line"
    sum=$(( sum + result ))
  done
  result=$sum
}
