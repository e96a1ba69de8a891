#!/bin/sh
# Runs after a removal, a purge or an upgrade.
root=${DPKG_ROOT-}
if [ "$1" = remove ] && [ -z "$root" ] && [ -d /run/systemd/system ]; then
	systemctl daemon-reload || true
fi
[ "$1" = purge ] || exit 0
# Another package may supply the unit by now.
for dir in /etc /lib /usr/lib /usr/local/lib; do
	[ ! -f "$root$dir/systemd/system/kubelet.service" ] || exit 0
done
rm -f "$root/etc/systemd/system/multi-user.target.wants/kubelet.service" "$root/run/kubelet.stopped-by-dpkg"
if [ "$(cat "$root/etc/default/kubelet" 2>/dev/null)" = KUBELET_EXTRA_ARGS= ]; then
	rm -f "$root/etc/default/kubelet"
fi
