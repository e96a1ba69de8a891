package node

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"strings"
)

const (
	relayAddress        = "127.0.0.1:6444"
	relayKubeconfigFile = configDir + "/kubeconfig-relay"
)

// APIRelay stands between the kubelet and the API server. While it is cut, the
// kubelet's connections are refused, and the spec can still use the API.
type APIRelay struct {
	node *Node
	cut  func()
}

// StartAPIRelay starts a relay, which the spec must Cut at its end. A kubelet
// uses it only if its Flags have the relay's Flag.
func (n *Node) StartAPIRelay() *APIRelay {
	direct, err := os.ReadFile(kubeconfigFile)
	n.Must(err)
	n.Must(os.WriteFile(relayKubeconfigFile, bytes.Replace(direct, []byte(apiServerURL), []byte("https://"+relayAddress), 1), 0o600))
	r := &APIRelay{node: n}
	r.Restore()
	return r
}

// Flag makes a kubelet use the relay.
func (*APIRelay) Flag() string { return "--kubeconfig=" + relayKubeconfigFile }

// Cut ends the kubelet's connections, and refuses new ones until Restore.
func (r *APIRelay) Cut() { r.cut() }

// Restore undoes Cut.
func (r *APIRelay) Restore() {
	listener, err := net.Listen("tcp", relayAddress)
	r.node.Must(err)
	ctx, cancel := context.WithCancel(context.Background())
	r.cut = func() {
		_ = listener.Close() // it fails only if the relay is cut already
		cancel()
	}
	go func() {
		for {
			kubelet, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(ctx, kubelet)
		}
	}()
}

// relay copies both ways until either side or ctx ends. The kubelet reports what fails.
func relay(ctx context.Context, kubelet net.Conn) {
	defer func() { _ = kubelet.Close() }()
	server, err := net.Dial("tcp", strings.TrimPrefix(apiServerURL, "https://"))
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	ctx, end := context.WithCancel(ctx)
	defer end()
	go func() { _, _ = io.Copy(server, kubelet); end() }()
	go func() { _, _ = io.Copy(kubelet, server); end() }()
	<-ctx.Done()
}
