#!/bin/sh
# For `ingot run --runner`: runs the model on oclgrind's simulator, with the limits of a small GPU.
exec oclgrind --data-races --uniform-writes --check-api --local-mem-size 32768 \
  --global-mem-size 1073741824 --max-wgsize "${GROUP_LIMIT:-64}" \
  "$(dirname "$(command -v ingot)")/../libexec/ingot/ingot-runner" "$@"
