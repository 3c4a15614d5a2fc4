#!/usr/bin/env bash
# Fails if `pip install .` would compile anything on a supported Python and platform.
set -euo pipefail
cd "$(dirname "$0")/.."

export MACOSX_DEPLOYMENT_TARGET=14.0 # the oldest that current wheels for Arm support

check() {
    local resolve=("${UV:-uv}" pip compile --quiet --no-header --no-annotate
        --python-version "$1" --python-platform "$2" pyproject.toml)
    wheels_only=$("${resolve[@]}" --only-binary :all:)
    # pip prefers a newer source release to an older wheel.
    unrestricted=$("${resolve[@]}")
    diff <(echo "$wheels_only") <(echo "$unrestricted")
    echo "Python $1 on $2: wheels only"
}

# All at once, since the time goes on waiting for the registry.
checks=()
for python in 3.11 3.12 3.13 3.14; do
    for platform in {x86_64,aarch64}-{manylinux_2_28,apple-darwin} x86_64-pc-windows-msvc; do
        # ONNX Runtime's last release for Intel Macs has nothing for Python 3.14.
        [ "$python $platform" != "3.14 x86_64-apple-darwin" ] || continue
        check "$python" "$platform" &
        checks+=($!)
    done
done
for each in "${checks[@]}"; do wait "$each"; done
