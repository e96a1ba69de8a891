#!/bin/sh
# Runs before a removal (0) or an upgrade.
[ "$1" = 0 ] || exit 0
command -v systemctl >/dev/null || exit 0
systemctl disable kubelet.service || true
if [ -d /run/systemd/system ]; then
	systemctl stop kubelet.service || true
fi
