#!/bin/sh
# Runs after an install or an upgrade. Restarting the kubelet is left to the operator.
command -v systemctl >/dev/null || exit 0
# On a first install dpkg passes "configure" and no old version, and rpm passes 1.
case $1:${2-} in
configure: | 1:) systemctl ${DPKG_ROOT:+"--root=$DPKG_ROOT"} preset kubelet.service || true ;;
esac
if [ -z "${DPKG_ROOT-}" ] && [ -d /run/systemd/system ]; then
	systemctl daemon-reload || true
fi
