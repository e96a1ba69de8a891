package e2e_node

import (
	"context"
	"time"

	"github.com/onsi/ginkgo/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("pod-resources gives no empty list before the kubelet has seen its pods", suite.Proof("pod-resources-startup"), suite.Since(20), func() {
	n := suite.Node()
	url := n.NewPodURL()
	defer url.Close()
	n.StartKubelet(node.Kubelet{Config: url.Config()})
	suite.SymptomIf(len(n.PodResources()) != 0, "a node with no pods lists some")
	pod := url.SetPod("router")
	n.Until("the pod to run", pod.Main().Running)

	url.HoldBack()
	n.RestartKubelet()
	conn, err := grpc.NewClient("unix://"+node.KubeletDir+"/pod-resources/kubelet.sock", grpc.WithTransportCredentials(insecure.NewCredentials()))
	n.Must(err)
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithTimeout(context.Background(), node.Scaled(3*time.Second))
	defer cancel()
	answer, err := podresources.NewPodResourcesListerClient(conn).List(ctx, &podresources.ListPodResourcesRequest{})
	suite.SymptomIf(err == nil && len(answer.GetPodResources()) == 0, "List answered with no pods while one runs")

	url.Release()
	listed := len(n.PodResources())
	suite.SymptomIf(listed != 1, "List answered with %d pods while one runs", listed)
})
