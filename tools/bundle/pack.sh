#!/usr/bin/env bash
# pack.sh ARCHIVE SETTINGS MANIFEST PLACE=FILE...
#
# SETTINGS names the compiler's folder, the libraries' environment and LibTorch's version.
set -euo pipefail

archive=$1 manifest=$3
compiler='' environment='' libtorch=''
# shellcheck source=/dev/null
source "$2"
shift 3

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/trainmark
patchelf=$environment/bin/patchelf
strip=$compiler/bin/strip

add_licence() {
  local record package texts
  record=$(grep -l -F "\"$1\"" "$environment"/conda-meta/*.json)
  package=$(basename "$record" .json)
  mkdir -p "$root/licenses"
  # Some packages leave their licence to another package of the same project.
  case $package in
    libgcc-* | libstdcxx-*) texts=$environment/share/licenses/libstdc++ ;;
    libfreetype6-*) texts=$(echo "$environment"/conda-meta/freetype-*.licenses) ;;
    *) texts=${record%.json}.licenses ;;
  esac
  cp -rLT "$texts" "$root/licenses/$package"
}

# Copies the libraries that a file needs, and theirs, unless the machine will have them.
add_libraries() {
  local needed name
  needed=$("$patchelf" --print-needed "$1")
  for name in $needed; do
    case $name in
      ld-linux* | libc.so* | libdl.so* | libm.so* | libpthread.so* | librt.so*) continue ;;
      libtorch* | libc10* | libcudart.so* | libgomp.so* | libomp.so*) continue ;;
    esac
    [[ ! -e $root/lib/$name ]] || continue
    install -D -m 755 "$environment/lib/$name" "$root/lib/$name"
    # NVIDIA allows its libraries to be passed on only as they are.
    [[ $name == libnv* ]] || "$strip" --strip-unneeded "$root/lib/$name"
    add_licence "lib/$name"
    add_libraries "$root/lib/$name"
  done
}

for entry in "$@"; do
  file=$root/${entry%%=*}
  install -D -m 644 "${entry#*=}" "$file"
  case $entry in
    bin/* | libexec/*)
      chmod 755 "$file"
      "$strip" "$file"
      # Unlike a RUNPATH, an RPATH comes before the LD_LIBRARY_PATH that a cluster's modules set.
      "$patchelf" --remove-rpath "$file"
      # shellcheck disable=SC2016
      "$patchelf" --force-rpath --set-rpath '$ORIGIN/../lib' "$file"
      add_libraries "$file"
      ;;
  esac
done
# Mask R-CNN's program has this font compiled in.
add_licence fonts/DejaVuSans.ttf
echo "${manifest/@LIBTORCH@/$libtorch}" >"$root/bundle.json"

tar --create --directory="$stage" --sort=name --owner=0 --group=0 --numeric-owner \
  --mode=u+w,go=rX --mtime=2000-01-01T00:00Z trainmark | gzip --no-name >"$archive"
