package node

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"

	v1 "k8s.io/api/core/v1"
)

// PodURL is a kubelet's third source of pods, beside its directory and the API
// server. It is the one that a spec can keep a kubelet waiting for.
type PodURL struct {
	node     *Node
	server   *httptest.Server
	manifest atomic.Pointer[[]byte]
	heldBack atomic.Bool
}

// NewPodURL serves an empty list of pods on loopback, until Close.
func (n *Node) NewPodURL() *PodURL {
	u := &PodURL{node: n}
	u.serve()
	u.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if u.heldBack.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write(*u.manifest.Load()) // the kubelet asks again
	}))
	return u
}

// Config returns the fields of Kubelet.Config that make a kubelet read the URL.
func (u *PodURL) Config() map[string]any {
	return map[string]any{"staticPodURL": u.server.URL, "httpCheckFrequency": "250ms"}
}

// SetPod makes a static pod the only one at the URL, and does not wait.
func (u *PodURL) SetPod(name string, options ...PodOption) *Pod {
	pod := &Pod{Name: name + "-" + Name, node: u.node, spec: newPod(name, options)}
	u.serve(*pod.spec)
	return pod
}

func (u *PodURL) serve(pods ...v1.Pod) {
	list := v1.PodList{Items: pods}
	list.APIVersion, list.Kind = "v1", "PodList"
	data, err := json.Marshal(list)
	u.node.Must(err)
	u.manifest.Store(&data)
}

// HoldBack fails every request until Release, so that a new kubelet has not seen the source.
func (u *PodURL) HoldBack() { u.heldBack.Store(true) }

// Release undoes HoldBack.
func (u *PodURL) Release() { u.heldBack.Store(false) }

// Close stops the server.
func (u *PodURL) Close() { u.server.Close() }

// Rejection returns the event with which the kubelet has refused the pod, or nil.
// Unlike Failure it does not wait for the phase, which never follows for a static
// pod, and for any other only once the kubelet has seen all sources.
func (p *Pod) Rejection() error {
	events := p.Events()
	if i := slices.IndexFunc(events, IsRejection); i >= 0 {
		return fmt.Errorf("pod rejected: %s", events[i].Reason)
	}
	return nil
}
