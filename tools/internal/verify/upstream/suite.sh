# Runs upstream's suite in a new guest. $1 is the name of the pause image, and the rest are flags of the suite.
exec 2>&1
bin=/opt/kubequilt/bin
PATH=$bin:$PATH
pause=$1
shift

# The suite wants a node with an address and a default route. This one leads nowhere.
ip link add dummy0 type dummy
ip address add 192.0.2.2/24 dev dummy0
ip link set dummy0 up
ip route add default via 192.0.2.1

mkdir -p /etc/cni/net.d /var/lib/e2e /var/log/e2e
cat >/etc/cni/net.d/10-pods.conflist <<END
{"cniVersion": "0.4.0", "name": "pods", "plugins": [
  {"type": "ptp", "ipam": {"type": "host-local", "subnet": "10.100.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}
]}
END
cat >/etc/containerd/config.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "$pause"
  disable_apparmor = true
  cni = {bin_dir = "/usr/lib/cni", conf_dir = "/etc/cni/net.d"}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options = {SystemdCgroup = true}
END
# The branch may bring a containerd of its own. Some specs restart the runtime, and look for it under the name of this unit.
mkdir -p /etc/systemd/system/containerd.service.d
cat >/etc/systemd/system/containerd.service.d/kubequilt.conf <<END
[Service]
Environment=PATH=$PATH
ExecStart=
ExecStart=$(command -v containerd)
END
systemctl daemon-reload
[ -z "${GOMAXPROCS-}" ] || systemctl set-environment GOMAXPROCS="$GOMAXPROCS" GOGC="$GOGC"
systemctl start containerd
ctr --namespace=k8s.io images import $bin/images.tar
# Some specs remove the sample plugin's control file as soon as its pod runs, and a plugin that is not
# watching by then never registers. Under emulation a first start is too slow, so make one that fails at the watch.
for plugin in /var/lib/containerd/*.overlayfs/snapshots/*/fs/sampledeviceplugin; do
	PLUGIN_SOCK_DIR=/tmp REGISTER_CONTROL_FILE=/nonexistent/file timeout 60 "$plugin" >/var/log/e2e/warm-up.log 2>&1 || true
done

cd /var/lib/e2e
cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: systemd
cgroupRoot: /
resolvConf: ""
podCIDR: 10.100.0.0/24
fileCheckFrequency: 10s
evictionHard: {memory.available: 250Mi, nodefs.available: 10%, nodefs.inodesFree: 5%}
END
# A spec that fails is in the report, so the suite's exit code adds nothing.
$bin/e2e_node.test --node-name=kubequilt --prepull-images=false --kubelet-config-file=kubelet.yaml \
	--report-dir=/var/log/e2e --ginkgo.json-report=/var/log/e2e/ginkgo.json --ginkgo.no-color --ginkgo.v --ginkgo.seed=1 "$@" || true
journalctl --no-pager --output=short-precise >/var/log/e2e/journal.log
