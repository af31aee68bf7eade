#!/bin/sh
# Runs pytest under Bazel, which names the report's path and the filter.
export PATH="$PATH:/usr/sbin"
exec "$PYTHON" -m pytest -p no:cacheprovider -ra --confcutdir=. --basetemp="$TEST_TMPDIR/pytest" \
  --junitxml="$XML_OUTPUT_FILE" -k "${TESTBRIDGE_TEST_ONLY:-}" "$@"
