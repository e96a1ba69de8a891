# shellcheck shell=sh
# [[.Marker]]
# What the steps share. They run from the repository's root, wherever they were started.
case ${KUBEQUILT:-} in
/*) ;;
*/*) KUBEQUILT=$PWD/$KUBEQUILT ;;
esac
cd "$(dirname "$0")/.." || exit 2
KUBEQUILT=${KUBEQUILT:-$PWD/bin/kubequilt}

die() {
	echo "$0: $2" >&2
	exit "$1"
}

kubequilt() {
	command -v "$KUBEQUILT" >/dev/null || die 3 "there is no $KUBEQUILT; run ci/setup"
	command "$KUBEQUILT" "$@"
}

# Hosted runners are not root, and only the node needs it.
in_vm=
kubequilt_with_node() {
	[ -z "$in_vm" ] || set -- "$@" --node vm
	[ "$(id -u)" = 0 ] || set -- "$@" --sudo
	kubequilt "$@"
}

# A branch's name becomes part of paths that are removed and written.
need_branch() {
[[- range .Jobs]][[if .VM]]
	[ "$1" != [[.Name]] ] || in_vm=yes # it needs cgroup v1
[[- end]][[end]]
	case $1 in
	1.*[!0-9]*) ;;
	1.?*) if [ -d "series/$1" ]; then return; fi ;;
	esac
	die 2 "want a branch of series/ as the first argument, and got '$1'"
}
