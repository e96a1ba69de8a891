package node

import (
	"context"
	"errors"
	"io"
	"net"
	"path"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	cri "k8s.io/cri-api/pkg/apis/runtime/v1"
)

const runtimeProxySocket = "/run/runtime-proxy.sock"

// RuntimeProxy stands between the kubelet and containerd. It passes on every
// gRPC call, of any CRI version, except those that a spec makes it fail.
type RuntimeProxy struct {
	node    *Node
	server  *grpc.Server
	runtime *grpc.ClientConn

	failing           atomic.Bool
	failingStops      atomic.Bool
	refusedUnfiltered atomic.Int64
}

// StartRuntimeProxy starts a proxy, which the spec must Stop. A kubelet uses it
// only if its Config has the proxy's Endpoint as containerRuntimeEndpoint.
func (n *Node) StartRuntimeProxy() *RuntimeProxy {
	runtime, err := grpc.NewClient("unix://"+RuntimeSocket, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(rawCodec{})),
		// After a reboot, the kubelet must not find the proxy still backing off.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{BaseDelay: PollPeriod, Multiplier: 1, MaxDelay: PollPeriod}, MinConnectTimeout: callTimeout,
		}))
	n.Must(err)
	listener, err := net.Listen("unix", runtimeProxySocket)
	n.Must(err)
	p := &RuntimeProxy{node: n, runtime: runtime}
	p.server = grpc.NewServer(grpc.ForceServerCodec(rawCodec{}), grpc.UnknownServiceHandler(p.forward))
	go func() { _ = p.server.Serve(listener) }() // the kubelet reports a proxy that is gone
	return p
}

// Endpoint is the proxy's address, as the kubelet takes it.
func (p *RuntimeProxy) Endpoint() string { return "unix://" + runtimeProxySocket }

// FailLists makes ListPodSandbox and ListContainers fail until MendLists.
func (p *RuntimeProxy) FailLists() { p.failing.Store(true) }

// MendLists undoes FailLists.
func (p *RuntimeProxy) MendLists() { p.failing.Store(false) }

// FailSandboxStops makes StopPodSandbox fail until MendSandboxStops, as it does
// while the daemon of a CNI plugin is away.
func (p *RuntimeProxy) FailSandboxStops() { p.failingStops.Store(true) }

// MendSandboxStops undoes FailSandboxStops.
func (p *RuntimeProxy) MendSandboxStops() { p.failingStops.Store(false) }

// AwaitRuntime waits until the proxy has found a containerd that was just started.
func (p *RuntimeProxy) AwaitRuntime() {
	p.node.Must(poll("the runtime proxy to connect", Timeout, func() error {
		_, err := call(func(ctx context.Context) (any, error) {
			return nil, p.runtime.Invoke(ctx, cri.RuntimeService_Version_FullMethodName, new([]byte), new([]byte))
		})
		return err
	}))
}

// RefusedStartupLists counts the failed calls of ListContainers that had no
// filter. A kubelet makes those to start its resource managers; its periodic
// lists have a filter, if only an empty one.
func (p *RuntimeProxy) RefusedStartupLists() int { return int(p.refusedUnfiltered.Load()) }

// Stop ends the proxy and the calls in flight.
func (p *RuntimeProxy) Stop() error {
	p.server.Stop()
	return p.runtime.Close()
}

// forward serves one call. Every CRI call has one request and any number of responses.
func (p *RuntimeProxy) forward(_ any, kubelet grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(kubelet) // a server's stream always has one
	var message []byte
	if err := kubelet.RecvMsg(&message); err != nil {
		return err
	}
	if name := path.Base(method); p.failing.Load() && (name == "ListContainers" || name == "ListPodSandbox") {
		if name == "ListContainers" && len(message) == 0 {
			p.refusedUnfiltered.Add(1)
		}
		return status.Error(codes.Unavailable, "the runtime cannot list now")
	}
	if p.failingStops.Load() && path.Base(method) == "StopPodSandbox" {
		return status.Error(codes.Unknown, "failed to destroy the network of the sandbox")
	}

	runtime, err := p.runtime.NewStream(kubelet.Context(), &grpc.StreamDesc{ServerStreams: true}, method)
	if err != nil {
		return err
	}
	if err := runtime.SendMsg(&message); err != nil {
		return err
	}
	for {
		var response []byte
		if err := runtime.RecvMsg(&response); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := kubelet.SendMsg(&response); err != nil {
			return err
		}
	}
}

// rawCodec leaves messages as they are on the wire. Each is a *[]byte.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(message any) ([]byte, error) { return *message.(*[]byte), nil }

func (rawCodec) Unmarshal(data []byte, message any) error {
	*message.(*[]byte) = data
	return nil
}
