#!/bin/sh
# Runs before a removal or an upgrade. The unit stays enabled until a purge, so that a reinstall finds it as it was.
[ "$1" = remove ] && [ -z "${DPKG_ROOT-}" ] && [ -d /run/systemd/system ] || exit 0
case $(systemctl is-active kubelet.service) in
active | activating) : >/run/kubelet.stopped-by-dpkg ;;
esac
systemctl stop kubelet.service || true
