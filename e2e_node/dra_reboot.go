package e2e_node

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/onsi/ginkgo/v2"
	"google.golang.org/grpc"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	dra "k8s.io/kubelet/pkg/apis/dra/v1"
	registration "k8s.io/kubelet/pkg/apis/pluginregistration/v1"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

// kubernetes/kubernetes#141433
var _ = ginkgo.It("after a reboot a pod waits for its DRA driver, which prepares the claim again", suite.Guard, suite.Since(37), func() {
	const claims = "/apis/resource.k8s.io/v1/namespaces/" + node.Namespace + "/resourceclaims"
	n := suite.Node()
	ctx := context.Background()
	n.StartKubelet(node.Kubelet{})
	driver := &rebootDRADriver{}
	server := driver.serve(n)

	ginkgo.By("doing the scheduler's part")
	n.Must(n.API.Post().AbsPath(claims).SetHeader("Content-Type", "application/json").Body([]byte(`{"metadata": {"name": "card"},
		"spec": {"devices": {"requests": [{"name": "one", "exactly": {"deviceClassName": "cards"}}]}}}`)).Do(ctx).Error())
	ginkgo.DeferCleanup(func() { n.Must(n.API.Delete().AbsPath(claims, "card").Do(ctx).Error()) })
	pod := n.CreateUnboundPod("trainer", node.Tweak(func(pod *v1.Pod) {
		pod.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "card", ResourceClaimName: new("card")}}
		pod.Spec.Containers[0].Resources.Claims = []v1.ResourceClaim{{Name: "card"}}
	}))
	n.Must(n.API.Patch(types.MergePatchType).AbsPath(claims, "card", "status").Body(fmt.Appendf(nil, `{"status": {
		"allocation": {"devices": {"results": [{"request": "one", "driver": %q, "pool": "local", "device": "card-0"}]}},
		"reservedFor": [{"resource": "pods", "name": %q, "uid": %q}]}}`, rebootDRADriverName, pod.Name, pod.Object().UID)).Do(ctx).Error())
	pod.Bind()
	n.Must(pod.Starts())
	before := pod.Main().View()

	ginkgo.By("restarting the kubelet with the driver away")
	server.Stop()
	n.RestartKubelet()
	n.Settle()
	suite.Symptom(pod.Failure())
	suite.Symptom(pod.Main().Undisturbed(before))

	ginkgo.By("rebooting with the driver away")
	prepared := driver.prepared.Load()
	n.Reboot()
	n.Settle()
	suite.Symptom(pod.Failure())
	suite.SymptomIf(pod.Main().Running(), "the pod started before its driver")
	driver.serve(n)
	suite.Symptom(pod.Starts())
	suite.SymptomIf(driver.prepared.Load() == prepared, "the pod started, and its claim was not prepared again")
})

const (
	rebootDRADriverName   = "cards.example.com"
	rebootDRADriverSocket = node.KubeletDir + "/plugins_registry/cards.sock"
)

// rebootDRADriver names no CDI device, since the node's containerd has no CDI.
type rebootDRADriver struct {
	dra.UnimplementedDRAPluginServer
	registration.UnimplementedRegistrationServer
	prepared atomic.Int64
}

func (d *rebootDRADriver) serve(n *node.Node) *grpc.Server {
	n.Must(os.MkdirAll(filepath.Dir(rebootDRADriverSocket), 0o750))
	listener, err := net.Listen("unix", rebootDRADriverSocket)
	n.Must(err)
	server := grpc.NewServer()
	dra.RegisterDRAPluginServer(server, d)
	registration.RegisterRegistrationServer(server, d)
	go func() { _ = server.Serve(listener) }()
	ginkgo.DeferCleanup(server.Stop)
	return server
}

func (*rebootDRADriver) GetInfo(context.Context, *registration.InfoRequest) (*registration.PluginInfo, error) {
	return &registration.PluginInfo{
		Type: registration.DRAPlugin, Name: rebootDRADriverName, Endpoint: rebootDRADriverSocket, SupportedVersions: []string{dra.DRAPluginService},
	}, nil
}

func (*rebootDRADriver) NotifyRegistrationStatus(context.Context, *registration.RegistrationStatus) (*registration.RegistrationStatusResponse, error) {
	return &registration.RegistrationStatusResponse{}, nil
}

func (d *rebootDRADriver) NodePrepareResources(_ context.Context, request *dra.NodePrepareResourcesRequest) (*dra.NodePrepareResourcesResponse, error) {
	d.prepared.Add(1)
	answers := map[string]*dra.NodePrepareResourceResponse{}
	for _, claim := range request.Claims {
		answers[claim.Uid] = &dra.NodePrepareResourceResponse{Devices: []*dra.Device{{RequestNames: []string{"one"}, PoolName: "local", DeviceName: "card-0"}}}
	}
	return &dra.NodePrepareResourcesResponse{Claims: answers}, nil
}
