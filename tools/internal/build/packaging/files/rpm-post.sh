#!/bin/sh
# Runs after an install (1) or an upgrade. Restarting the kubelet is left to the operator.
command -v systemctl >/dev/null || exit 0
if [ "$1" = 1 ]; then
	systemctl preset kubelet.service || true
fi
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || true
fi
