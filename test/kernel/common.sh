# What prepare and rdma-vm share.
PATH=$PATH:/usr/sbin:/sbin
here=$(dirname "$(realpath "$0")")
kernel=${RDMA_VM_KERNEL:-linux-image-amd64}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rdma-vm
image=$cache/$kernel-$(cat "$here/prepare" "$here/testnic/testnic.c" | sha256sum | cut -c1-12)

die() { echo "${0##*/}: $*" >&2; exit 125; }
pack() { (cd "$1" && find . | cpio --quiet -o -H newc -R 0:0); }

make_tmp() {
  mkdir -p "$cache"
  tmp=$(mktemp -d "$(realpath "$cache")/tmp.XXXXXX")
  trap 'rm -rf "$tmp"' EXIT
  umask 022
}

# add ROOT FILE DEST: copy FILE to ROOT/DEST, with the shared libraries it needs.
add() {
  local lib
  install -D "$2" "$1/$3"
  for lib in $(ldd "$1/$3" 2>/dev/null | grep -oP '(^\s+|=> )\K/\S+' || true); do
    install -D "$lib" "$1/$lib"
  done
}
