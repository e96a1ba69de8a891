package node

import (
	"encoding/json"
	"fmt"
	"maps"

	"k8s.io/utils/cpuset"
)

const (
	kubeletConfigFile = configDir + "/kubelet.json"
	readOnlyPort      = 10255
	reservedMemory    = "100Mi"
)

// Kubelet says how a kubelet is set up. The zero value is a default kubelet.
type Kubelet struct {
	// ExclusiveCPUs turns on the static CPU policy with this many CPUs to give
	// away. All others are reserved, so that a spec sees the same on any machine.
	// On a Node they fill whole cores, on NUMA node 0 as far as it has them.
	ExclusiveCPUs    int
	CPUPolicyOptions map[string]string // from 1.22
	TopologyPolicy   string            // such as "single-numa-node"
	MemoryPolicy     string            // such as "Static"; from 1.22
	Flags            []string          // they come last, so they win
	// Config replaces top-level fields of the KubeletConfiguration.
	Config map[string]any
}

// TooFewCPUsError means that this machine cannot run the spec.
type TooFewCPUsError struct{ Need, Have int }

func (e TooFewCPUsError) Error() string {
	return fmt.Sprintf("the spec needs %d CPUs, and this machine has %d", e.Need, e.Have)
}

func (k Kubelet) flags(minor int) []string {
	flags := []string{
		"--config=" + kubeletConfigFile, "--kubeconfig=" + kubeconfigFile,
		"--hostname-override=" + Name, "--v=3",
	}
	if minor < 19 {
		flags = append(flags, "--volume-plugin-dir="+KubeletDir+"/volume-plugins")
	}
	if minor < 24 {
		flags = append(flags, "--container-runtime=remote")
	}
	if minor < 27 {
		flags = append(flags, "--container-runtime-endpoint=unix://"+RuntimeSocket)
	}
	return append(flags, k.Flags...)
}

// kubeletConfig returns the configuration file of the next kubelet on this node.
func (n *Node) kubeletConfig(options Kubelet, cpus []int) ([]byte, error) {
	settings := map[string]any{"cgroupDriver": n.order.platform().cgroupDriver()}
	if n.order.emulated() { // at the usual rates, an idle kubelet would use up the guest's CPU
		settings["nodeStatusUpdateFrequency"], settings["cpuManagerReconcilePeriod"], settings["syncFrequency"] = "1s", "1s", "4s"
	}
	maps.Copy(settings, options.Config)
	options.Config = settings
	config, err := options.config(n.installed.minor, cpus)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(config, "", "  ")
}

// config returns the KubeletConfiguration for a machine with the given CPUs, of which the first become exclusive.
func (k Kubelet) config(minor int, cpus []int) (map[string]any, error) {
	config := map[string]any{
		"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",

		"address": "127.0.0.1", "readOnlyPort": readOnlyPort,
		"tlsCertFile": certFile, "tlsPrivateKeyFile": keyFile,
		"authentication": map[string]any{
			"webhook": map[string]any{"enabled": false}, "x509": map[string]any{"clientCAFile": certFile},
		},
		"authorization": map[string]any{"mode": "AlwaysAllow"},
		"staticPodPath": staticPodDir,

		// This kubelet must not manage the host, or react to the host's state.
		"oomScoreAdj": 0, "failSwapOn": false, "makeIPTablesUtilChains": false,
		"evictionHard":                map[string]string{"memory.available": reservedMemory},
		"imageGCHighThresholdPercent": 100,

		// Specs should not wait for timers or rate limits.
		"nodeStatusUpdateFrequency": "250ms", "nodeStatusReportFrequency": "1m",
		"syncFrequency": "1s", "fileCheckFrequency": "1s", "cpuManagerReconcilePeriod": "250ms",
		"kubeAPIQPS": 1000, "kubeAPIBurst": 1000, "eventRecordQPS": 1000, "eventBurst": 1000,
	}
	if minor >= 19 {
		config["volumePluginDir"] = KubeletDir + "/volume-plugins"
	}
	if minor >= 27 {
		config["containerRuntimeEndpoint"] = "unix://" + RuntimeSocket
	}
	if minor >= 31 {
		config["failCgroupV1"] = false
	}
	if k.ExclusiveCPUs > 0 {
		if len(cpus) <= k.ExclusiveCPUs {
			return nil, TooFewCPUsError{Need: k.ExclusiveCPUs + 1, Have: len(cpus)}
		}
		config["cpuManagerPolicy"] = "static"
		config["reservedSystemCPUs"] = cpuset.New(cpus[k.ExclusiveCPUs:]...).String()
	}
	if minor < 22 && (len(k.CPUPolicyOptions) > 0 || k.MemoryPolicy != "") {
		return nil, fmt.Errorf("the 1.%d kubelet has no CPU policy options or memory policy: mark the spec Since(22)", minor)
	}
	if len(k.CPUPolicyOptions) > 0 {
		config["cpuManagerPolicyOptions"] = k.CPUPolicyOptions
	}
	if k.TopologyPolicy != "" {
		config["topologyManagerPolicy"] = k.TopologyPolicy
	}
	if k.MemoryPolicy != "" {
		config["memoryManagerPolicy"] = k.MemoryPolicy
		config["reservedMemory"] = []any{map[string]any{"numaNode": 0, "limits": map[string]string{"memory": reservedMemory}}}
	}
	maps.Copy(config, k.Config)
	return config, nil
}
