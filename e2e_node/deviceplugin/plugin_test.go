package deviceplugin

import (
	"context"
	"errors"
	"maps"
	"net"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
)

// registry is the kubelet's side of registration.
type registry struct {
	api.UnimplementedRegistrationServer
	dir       string
	server    *grpc.Server
	endpoints chan string
}

func (r *registry) Register(_ context.Context, request *api.RegisterRequest) (*api.Empty, error) {
	r.endpoints <- request.Endpoint
	return &api.Empty{}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func listen(t *testing.T, dir string) *registry {
	r := &registry{dir: dir, server: grpc.NewServer(), endpoints: make(chan string, 10)}
	api.RegisterRegistrationServer(r.server, r)
	listener := must(net.Listen("unix", filepath.Join(dir, "kubelet.sock")))
	go func() { _ = r.server.Serve(listener) }()
	t.Cleanup(r.server.Stop)
	return r
}

func (r *registry) connect(t *testing.T) api.DevicePluginClient {
	conn := must(grpc.NewClient("unix://"+filepath.Join(r.dir, <-r.endpoints), grpc.WithTransportCredentials(insecure.NewCredentials())))
	t.Cleanup(func() { _ = conn.Close() })
	return api.NewDevicePluginClient(conn)
}

func start(t *testing.T) (*Plugin, *registry) {
	dir := t.TempDir()
	plugin := New(dir, "example.com/gpu", Devices(2, 1))
	plugin.Start()
	t.Cleanup(plugin.Kill)
	return plugin, listen(t, dir)
}

func TestDeviceChanges(t *testing.T) {
	plugin, kubelet := start(t)
	stream := must(kubelet.connect(t).ListAndWatch(t.Context(), &api.Empty{}))
	if list := must(stream.Recv()).Devices; len(list) != 2 || list[1].Health != api.Healthy || list[1].Topology.Nodes[0].ID != 1 {
		t.Errorf("at first: %v", list)
	}
	plugin.SetHealthy(false, "dev-1")
	if list := must(stream.Recv()).Devices; list[0].Health != api.Healthy || list[1].Health != api.Unhealthy {
		t.Errorf("after SetHealthy: %v", list)
	}
	plugin.SetDevices(Devices(1))
	if list := must(stream.Recv()).Devices; len(list) != 1 || list[0].Topology != nil {
		t.Errorf("after SetDevices: %v", list)
	}
	plugin.Kill()
	if _, err := stream.Recv(); err == nil || plugin.Registered() {
		t.Error("a killed plugin still serves")
	}
	plugin.Start()
	must(kubelet.connect(t).GetDevicePluginOptions(t.Context(), &api.Empty{}))
}

func TestHoldBack(t *testing.T) {
	plugin, kubelet := start(t)
	kubelet.connect(t)
	plugin.HoldBack()
	kubelet.server.Stop()
	kubelet = listen(t, kubelet.dir)
	select {
	case <-kubelet.endpoints:
		t.Fatal("a plugin that is held back registered")
	case <-time.After(10 * retryPeriod):
	}
	plugin.Release()
	must(kubelet.connect(t).GetDevicePluginOptions(t.Context(), &api.Empty{}))
}

func TestBlockAndFail(t *testing.T) {
	plugin, kubelet := start(t)
	client := kubelet.connect(t)
	request := &api.AllocateRequest{ContainerRequests: []*api.ContainerAllocateRequest{{DevicesIds: []string{"dev-1"}}}}
	gate := plugin.Block(Allocate)
	answer := make(chan *api.AllocateResponse, 1)
	go func() { answer <- must(client.Allocate(t.Context(), request)) }()
	for !gate.Reached() {
		time.Sleep(time.Millisecond)
	}
	must(client.Allocate(t.Context(), request)) // a gate holds one call
	if len(answer) > 0 || !slices.Equal(gate.Devices(), []string{"dev-1"}) {
		t.Errorf("at the gate: %d answers, devices %v", len(answer), gate.Devices())
	}
	gate.Release()
	if got := slices.Collect(maps.Values((<-answer).ContainerResponses[0].Envs)); !slices.Equal(got, []string{"example.com/gpu=dev-1"}) {
		t.Errorf("the container is told %v", got)
	}
	plugin.Fail(Allocate, errors.New("broken"))
	if _, err := client.Allocate(t.Context(), request); err == nil {
		t.Error("a broken Allocate succeeds")
	}
}

func TestFailOnce(t *testing.T) {
	plugin, kubelet := start(t)
	client := kubelet.connect(t)
	request := &api.AllocateRequest{ContainerRequests: []*api.ContainerAllocateRequest{{DevicesIds: []string{"dev-1"}}}}
	plugin.FailOnce(Allocate, errors.New("busy"))
	if _, err := client.Allocate(t.Context(), request); err == nil {
		t.Error("the first call succeeds")
	}
	must(client.Allocate(t.Context(), request))
	plugin.FailOnce(Allocate, errors.New("busy"))
	plugin.FailOnce(Allocate, nil)
	must(client.Allocate(t.Context(), request))
}
