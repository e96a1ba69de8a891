#!/bin/sh
# Runs before a removal or an upgrade. On a removal dpkg passes "remove", and rpm passes 0.
[ "$1" = remove ] || [ "$1" = 0 ] || exit 0
command -v systemctl >/dev/null || exit 0
systemctl ${DPKG_ROOT:+"--root=$DPKG_ROOT"} disable kubelet.service || true
if [ -z "${DPKG_ROOT-}" ] && [ -d /run/systemd/system ]; then
	systemctl stop kubelet.service || true
fi
