package e2e_node

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/onsi/ginkgo/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/kubequilt/kubequilt/e2e_node/node"
)

const (
	fixedSocketName = "vendor.sock"
	fixedSocket     = node.DevicePluginDir + "/" + fixedSocketName
)

// fixedSocketPlugin always listens on one path, which the harness's plugin does not.
type fixedSocketPlugin struct {
	api.UnimplementedDevicePluginServer
	registration.UnimplementedRegistrationServer
	count int
	// options, if set, can hold or fail the kubelet's first call.
	options func(context.Context) error
	// judged, if set, is called when the plugin watcher has registered or refused it.
	judged func()
}

func (fixedSocketPlugin) GetInfo(context.Context, *registration.InfoRequest) (*registration.PluginInfo, error) {
	return &registration.PluginInfo{Type: registration.DevicePlugin, Name: gpu, SupportedVersions: []string{api.Version}}, nil
}

func (p fixedSocketPlugin) NotifyRegistrationStatus(context.Context, *registration.RegistrationStatus) (*registration.RegistrationStatusResponse, error) {
	if p.judged != nil {
		p.judged()
	}
	return &registration.RegistrationStatusResponse{}, nil
}

func (p fixedSocketPlugin) GetDevicePluginOptions(ctx context.Context, _ *api.Empty) (*api.DevicePluginOptions, error) {
	if p.options != nil {
		return &api.DevicePluginOptions{}, p.options(ctx)
	}
	return &api.DevicePluginOptions{}, nil
}

func (p fixedSocketPlugin) ListAndWatch(_ *api.Empty, stream api.DevicePlugin_ListAndWatchServer) error {
	var list api.ListAndWatchResponse
	for i := range p.count {
		list.Devices = append(list.Devices, &api.Device{ID: fmt.Sprint("dev-", i), Health: api.Healthy})
	}
	if err := stream.Send(&list); err != nil {
		return err
	}
	<-stream.Context().Done()
	return nil
}

func (fixedSocketPlugin) Allocate(context.Context, *api.AllocateRequest) (*api.AllocateResponse, error) {
	return &api.AllocateResponse{ContainerResponses: []*api.ContainerAllocateResponse{{}}}, nil
}

func serveOnFixedSocket(n *node.Node, count int) *grpc.Server {
	return serveAt(n, fixedSocket, fixedSocketPlugin{count: count})
}

// serveWatched starts an instance that the plugin watcher finds, and waits for its verdict. Its socket goes when it is stopped.
func serveWatched(n *node.Node, socketName string, plugin fixedSocketPlugin) (stop func()) {
	path := filepath.Join(node.KubeletDir, "plugins_registry", socketName)
	var judged atomic.Bool
	plugin.judged = func() { judged.Store(true) }
	server := serveAt(n, path, plugin)
	n.Until("the plugin watcher's verdict", judged.Load)
	return func() {
		server.Stop()
		n.Must(os.Remove(path))
	}
}

func serveAt(n *node.Node, path string, plugin fixedSocketPlugin) *grpc.Server {
	n.Must(os.RemoveAll(path))
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	n.Must(err)
	listener.SetUnlinkOnClose(false) // by then the path may be the successor's
	server := grpc.NewServer()
	api.RegisterDevicePluginServer(server, plugin)
	registration.RegisterRegistrationServer(server, plugin)
	go func() { _ = server.Serve(listener) }()
	ginkgo.DeferCleanup(server.Stop)
	return server
}

func registerFixedSocket() error {
	conn, err := grpc.NewClient("unix://"+node.DevicePluginDir+"/kubelet.sock", grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithTimeout(context.Background(), node.Scaled(30*time.Second))
	defer cancel()
	_, err = api.NewRegistrationClient(conn).Register(ctx, &api.RegisterRequest{Version: api.Version, Endpoint: fixedSocketName, ResourceName: gpu})
	return err
}
