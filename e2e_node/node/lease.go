package node

import (
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// LeaseRenewal returns the time of the last renewal of the node's Lease, as the
// API server gives it, or "" if there is no Lease.
func (n *Node) LeaseRenewal() string {
	data, err := call(n.API.Get().AbsPath("/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases", Name).DoRaw)
	if apierrors.IsNotFound(err) {
		return ""
	}
	n.Must(err)
	var lease struct {
		Spec struct {
			RenewTime string `json:"renewTime"`
		} `json:"spec"`
	}
	n.Must(json.Unmarshal(data, &lease))
	return lease.Spec.RenewTime
}
