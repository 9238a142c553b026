#!/usr/bin/env bash
source src/invoice.sh

passed=0 failed=0

check() {
  local name=$1 expected=$2
  shift 2
  total "$@"
  if [ "$result" = "$expected" ]; then
    echo "test $name ... ok"
    passed=$(( passed + 1 ))
  else
    echo "test $name ... FAILED: expected $expected cents, got $result"
    failed=$(( failed + 1 ))
  fi
}

for n in $(seq 2500); do check "total::whole_cents_$n" $(( n * 3 )) $(( n * 10 )) $(( n * 20 )); done
check total::three_half_cents 302 1005 1005 1005
for n in $(seq 2500); do check "total::single_line_$n" "$n" $(( n * 10 + 4 )); done

echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
