#!/bin/sh
# Runs after an install or an upgrade. It never restarts a kubelet that is running.
[ "$1" = configure ] || exit 0
previous=${2-}

# This is not a conffile, because dpkg would ask what to do with one that the administrator had made.
settings=${DPKG_ROOT-}/etc/default/kubelet
if [ ! -e "$settings" ] && [ ! -L "$settings" ]; then
	(umask 022 && echo KUBELET_EXTRA_ARGS= >"$settings") || exit
fi

command -v systemctl >/dev/null || exit 0
# Upstream's older packages mask the unit when they are removed. This leaves an administrator's mask alone.
if command -v deb-systemd-helper >/dev/null; then
	deb-systemd-helper unmask kubelet.service >/dev/null || true
fi
if [ -z "$previous" ]; then
	systemctl ${DPKG_ROOT:+"--root=$DPKG_ROOT"} preset kubelet.service || true
fi

[ -z "${DPKG_ROOT-}" ] && [ -d /run/systemd/system ] || exit 0
systemctl daemon-reload || true
if [ -e /run/kubelet.stopped-by-dpkg ]; then
	rm -f /run/kubelet.stopped-by-dpkg
	systemctl start kubelet.service || true
fi
# Upstream's older packages, whose revision is 00 or the like, stop the unit before
# any script of ours runs. They count on the next version to start it if it is enabled.
case $previous in
*-0[0-9]) if systemctl --quiet is-enabled kubelet.service; then systemctl start kubelet.service || true; fi ;;
esac
