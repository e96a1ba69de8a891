package e2e_node

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/onsi/ginkgo/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	api "k8s.io/kubelet/pkg/apis/deviceplugin/v1beta1"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("instances of a plugin overlap on one socket, and end in either order", suite.Proof("plugin-same-socket"), func() {
	n := suite.Node()
	offers := func(count int) {
		n.Until(fmt.Sprint("the node to offer ", count), func() bool { return n.Allocatable(gpu) == count })
	}
	n.StartKubelet(node.Kubelet{})
	first := serveOnFixedSocket(n, 1)
	n.Must(registerFixedSocket())
	offers(1)

	ginkgo.By("ending the successor first")
	second := serveOnFixedSocket(n, 2)
	suite.Symptom(registerFixedSocket())
	early := n.CreatePod("early", node.Devices(gpu, 1))
	suite.Symptom(early.Starts())
	early.Remove()
	second.Stop()
	offers(1)

	ginkgo.By("ending the old instance first")
	third := serveOnFixedSocket(n, 3)
	suite.Symptom(registerFixedSocket())
	_ = registerFixedSocket() // a repeat is refused, and must change nothing
	first.Stop()
	offers(3)
	suite.Symptom(n.CreatePod("trainer", node.Devices(gpu, 3)).Starts())

	ginkgo.By("ending the last instance")
	third.Stop()
	offers(0)
	serveOnFixedSocket(n, 4)
	suite.Symptom(registerFixedSocket())
	offers(4)
})

var _ = ginkgo.It("a faulty successor on the same socket takes no allocations from the plugin that serves", suite.Guard, suite.Since(37), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	serveOnFixedSocket(n, 1)
	n.Must(registerFixedSocket())
	n.Until("the node to offer the device", func() bool { return n.Allocatable(gpu) == 1 })

	serveOnFixedSocket(n, 0)  // it finds no devices
	_ = registerFixedSocket() // stock refuses it
	n.Settle()
	suite.SymptomIf(len(n.AllocatableResources().GetDevices()) != 1, "the serving plugin's device is no longer on offer")
	suite.Symptom(n.CreatePod("trainer", node.Devices(gpu, 1)).Starts())
})

const fixedSocketName = "vendor.sock"

// fixedSocketPlugin always listens on one path, which the harness's plugin does not.
type fixedSocketPlugin struct {
	api.UnimplementedDevicePluginServer
	count int
}

func (fixedSocketPlugin) GetDevicePluginOptions(context.Context, *api.Empty) (*api.DevicePluginOptions, error) {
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
	path := filepath.Join(node.DevicePluginDir, fixedSocketName)
	n.Must(os.RemoveAll(path))
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	n.Must(err)
	listener.SetUnlinkOnClose(false) // by then the path may be the successor's
	server := grpc.NewServer()
	api.RegisterDevicePluginServer(server, fixedSocketPlugin{count: count})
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
