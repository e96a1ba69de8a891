package node

import (
	"encoding/json"
	"path/filepath"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// WriteStaticPod is CreateStaticPod for a manifest that is edited later. The
// version must be unique on the node. It becomes the pod's UID, and the handle's
// containers are those of this version alone.
func (n *Node) WriteStaticPod(name, version string, options ...PodOption) *Pod {
	pod := &Pod{Name: name + "-" + Name, node: n, spec: newPod(version, options), manifest: filepath.Join(staticPodDir, name+".json")}
	manifest := *pod.spec
	manifest.Name, manifest.UID = name, types.UID(version)
	data, err := json.Marshal(&manifest)
	n.Must(err)
	n.Must(replaceFile(pod.manifest, data))
	return pod
}

// StaticPods returns the static pods that the kubelet has, by UID. Unlike mirror
// pods they need no API server, and include those that were rejected.
func (n *Node) StaticPods() map[types.UID]*v1.Pod {
	var list v1.PodList
	n.Must(json.Unmarshal(n.askKubelet("/pods"), &list))
	pods := map[types.UID]*v1.Pod{}
	for i := range list.Items {
		if pod := &list.Items[i]; pod.Annotations["kubernetes.io/config.source"] == "file" {
			pods[pod.UID] = pod
		}
	}
	return pods
}
