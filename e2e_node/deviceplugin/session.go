package deviceplugin

import (
	"context"
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"log"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"
	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"

	"github.com/kubequilt/kubequilt/e2e_node/workload"
)

const retryPeriod = 25 * time.Millisecond

// run registers with one kubelet after another.
func (p *Plugin) run(ctx context.Context) {
	kubeletSocket := filepath.Join(p.dir, filepath.Base(api.KubeletSocket))
	for sleep(ctx, retryPeriod) {
		// A starting kubelet deletes the sockets in the directory and then
		// listens, so ours is made only once it answers.
		probe, err := net.Dial("unix", kubeletSocket)
		if err != nil {
			continue
		}
		_ = probe.Close()
		var delay time.Duration
		p.locked(func() { delay = p.delay })
		var heldBack bool
		awake := sleep(ctx, delay)
		p.locked(func() { heldBack = p.heldBack })
		if heldBack || !awake {
			continue
		}
		if err := p.serve(ctx, kubeletSocket); err != nil && ctx.Err() == nil {
			log.Printf("device plugin %s: %v", p.resource, err)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// serve registers, and serves until the kubelet goes away.
func (p *Plugin) serve(ctx context.Context, kubeletSocket string) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	endpoint := rand.Text()[:8] + ".sock"
	listener, err := net.Listen("unix", filepath.Join(p.dir, endpoint))
	if err != nil {
		return err
	}
	server := grpc.NewServer(grpc.WaitForHandlers(true))
	api.RegisterDevicePluginServer(server, &session{plugin: p, end: end})
	go func() { _ = server.Serve(listener) }() // it returns on Stop
	defer server.Stop()

	conn, err := grpc.NewClient("unix://"+kubeletSocket,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithIdleTimeout(0))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	// 1.20 reads the options here, and later kubelets ask for them.
	if _, err := api.NewRegistrationClient(conn).Register(ctx, &api.RegisterRequest{
		Version: api.Version, Endpoint: endpoint, ResourceName: p.resource, Options: options(),
	}); err != nil {
		return fmt.Errorf("registering: %w", err)
	}
	conn.WaitForStateChange(ctx, connectivity.Ready)
	return nil
}

func options() *api.DevicePluginOptions {
	return &api.DevicePluginOptions{GetPreferredAllocationAvailable: true}
}

// session is the gRPC service for one registration.
type session struct {
	api.UnimplementedDevicePluginServer
	plugin *Plugin
	end    func()
}

func (*session) GetDevicePluginOptions(context.Context, *api.Empty) (*api.DevicePluginOptions, error) {
	return options(), nil
}

func (s *session) ListAndWatch(_ *api.Empty, stream api.DevicePlugin_ListAndWatchServer) error {
	p := s.plugin
	defer s.end()
	defer p.locked(func() { p.registered = false })
	for {
		var list api.ListAndWatchResponse
		var changed <-chan struct{}
		p.locked(func() {
			changed = p.changed
			for _, device := range p.devices {
				list.Devices = append(list.Devices, device.toAPI())
			}
		})
		if err := stream.Send(&list); err != nil {
			return err
		}
		p.locked(func() { p.registered = true })
		select {
		case <-changed:
		case <-stream.Context().Done():
			return nil
		}
	}
}

func (d Device) toAPI() *api.Device {
	device := &api.Device{ID: d.ID, Health: api.Healthy}
	if d.Unhealthy {
		device.Health = api.Unhealthy
	}
	if len(d.NUMANodes) > 0 {
		device.Topology = &api.TopologyInfo{}
		for _, id := range d.NUMANodes {
			device.Topology.Nodes = append(device.Topology.Nodes, &api.NUMANode{ID: id})
		}
	}
	return device
}

// GetPreferredAllocation prefers the lowest IDs, so that runs repeat.
func (s *session) GetPreferredAllocation(ctx context.Context, request *api.PreferredAllocationRequest) (*api.PreferredAllocationResponse, error) {
	var response api.PreferredAllocationResponse
	for _, r := range request.ContainerRequests {
		available := slices.Sorted(slices.Values(r.AvailableDeviceIDs))
		if err := s.plugin.intercept(ctx, GetPreferredAllocation, available); err != nil {
			return nil, err
		}
		ids := slices.Clone(r.MustIncludeDeviceIDs)
		for _, id := range available {
			if len(ids) < int(r.AllocationSize) && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		response.ContainerResponses = append(response.ContainerResponses, &api.ContainerPreferredAllocationResponse{DeviceIDs: ids})
	}
	return &response, nil
}

// Allocate hands the devices over as an environment variable.
func (s *session) Allocate(ctx context.Context, request *api.AllocateRequest) (*api.AllocateResponse, error) {
	resource := s.plugin.resource
	variable := fmt.Sprintf("%s%08X", workload.DeviceEnvPrefix, crc32.ChecksumIEEE([]byte(resource)))
	var prefix string
	s.plugin.locked(func() { prefix = s.plugin.pathPrefix })
	var response api.AllocateResponse
	for _, r := range request.ContainerRequests {
		if err := s.plugin.intercept(ctx, Allocate, r.DevicesIds); err != nil {
			return nil, err
		}
		response.ContainerResponses = append(response.ContainerResponses, &api.ContainerAllocateResponse{
			Envs: map[string]string{variable: resource + "=" + prefix + strings.Join(r.DevicesIds, ","+prefix)},
		})
	}
	return &response, nil
}
