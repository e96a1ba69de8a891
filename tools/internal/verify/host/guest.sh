# Turns root.tar, from mmdebstrap, into the files "kernel", "busybox" and "root.qcow2". It runs under fakeroot.
set -eu
mkdir root
tar -xpf root.tar -C root
rm root.tar
cd root

echo kubequilt >etc/hostname
echo '127.0.0.1 localhost kubequilt' >etc/hosts
: >etc/resolv.conf
echo 11111111111111111111111111111111 >etc/machine-id
mkdir -p opt/kubequilt/bin

# Nothing starts until the harness asks for it.
units=etc/systemd/system
rm -rf "${units:?}"/*
for unit in getty.target timers.target systemd-random-seed.service systemd-pstore.service; do
	ln -s /dev/null $units/$unit
done

# The host is the only peer: sshd serves one connection, on a serial port, and the guest has no network card.
sed -i 's/^root:[^:]*:/root::/' etc/shadow
cat >etc/ssh/sshd_config <<END
HostKey /etc/ssh/ssh_host_ed25519_key
PermitRootLogin yes
PermitEmptyPasswords yes
LoginGraceTime 0
MaxSessions 100
END
cat >usr/local/sbin/kubequilt-control <<'END'
#!/bin/sh -e
until [ -e /dev/vport*p1 ]; do sleep 0.1; done
port=$(echo /dev/vport*p1)
exec /usr/sbin/sshd -i <>"$port" >&0
END
chmod 755 usr/local/sbin/kubequilt-control
cat >$units/kubequilt-control.service <<END
[Unit]
After=dbus.service

[Service]
ExecStart=/usr/local/sbin/kubequilt-control
RuntimeDirectory=sshd
StandardError=journal+console
OOMScoreAdjust=-1000
END
# Services run programs from this disk, and systemd soon gives up on one that it cannot find.
cat >$units/kubequilt-files.service <<END
[Unit]
DefaultDependencies=no
Before=basic.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=modprobe -a virtio_pci virtio_blk virtio_console overlay
ExecStart=mount -o ro /dev/vda /opt/kubequilt/bin
StandardError=journal+console
END
mkdir $units/multi-user.target.wants
ln -s ../kubequilt-control.service ../kubequilt-files.service $units/multi-user.target.wants/

# The kernel has NVMe and ext4 built in, so it needs no initrd.
mv boot/vmlinuz-* ../kernel
rm -f boot/initrd.img-*
cp bin/busybox ../busybox
cd ..
mke2fs -q -t ext4 -E lazy_itable_init=0,lazy_journal_init=1 -d root root.img 16G
qemu-img convert -f raw -O qcow2 root.img root.qcow2
rm -rf root root.img
