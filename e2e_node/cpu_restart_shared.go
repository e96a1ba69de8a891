package e2e_node

import (
	"net"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a restarted shared container leaves a CPU that has become exclusive", suite.Proof("cpu-restart-shared"), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1})
	hook, endHook := heldPostStart()
	pod := n.CreatePod("shared", hook)
	endHook(true)
	n.Must(pod.Starts())
	shared := pod.Main()
	wide := shared.View().CPUs

	first := n.RunPod("first", node.ExclusiveCPUs(1))
	n.Until("the shared pool shrinks", func() bool { return shared.View().CPUs != wide })
	narrow := shared.View().CPUs
	// This pod comes last, since an old kubelet never frees the CPUs of the pod that it admitted last.
	witness := n.RunPod("witness").Main()

	ginkgo.By("freeing the CPU while the reconcile loop sees no running instance")
	shared.Exit(1)
	n.Until("the second instance runs", shared.Running)
	first.Remove()
	n.Until("the shared pool grows", func() bool { return witness.View().CPUs == wide })

	ginkgo.By("restarting the container on the whole pool")
	failed := shared.View().Instance
	endHook(false)
	n.Until("the third instance runs", func() bool {
		view, err := shared.Look()
		return err == nil && view.Instance != failed
	})
	gomega.Expect(shared.View().CPUs).To(gomega.Equal(wide))

	ginkgo.By("giving the CPU away again")
	exclusive := n.RunPod("second", node.ExclusiveCPUs(1)).Main().View().CPUs
	endHook(true)
	n.Until("the third instance is reported", func() bool {
		status := shared.Status()
		return status.RestartCount == 2 && status.State.Running != nil
	})
	// A reconcile that changes nothing leaves no trace, so wait long enough for many of them.
	gomega.Eventually(func() string { return shared.View().CPUs }, 45*time.Second, 100*time.Millisecond).
		Should(gomega.Equal(narrow), "SYMPTOM: the shared container keeps cpuset %s, though CPU %s is exclusive", wide, exclusive)
})

// heldPostStart gives the main container a postStart hook that lasts until end is
// called, at every start. Meanwhile it runs, but its status does not say so. If
// the hook fails, the kubelet stops the container before it reports again.
func heldPostStart() (option node.PodOption, end func(ok bool)) {
	proceed := make(chan bool, 1)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if ok := <-proceed; !ok {
			panic(http.ErrAbortHandler) // the kubelet ignores a hook's status code
		}
	}))
	server.Config.SetKeepAlivesEnabled(false) // or an aborted hook is sent again
	server.Start()
	ginkgo.DeferCleanup(func() {
		close(proceed)
		server.Close()
	})
	address := server.Listener.Addr().(*net.TCPAddr)
	option = node.Tweak(func(pod *v1.Pod) {
		pod.Spec.Containers[0].Lifecycle = &v1.Lifecycle{PostStart: &v1.LifecycleHandler{
			HTTPGet: &v1.HTTPGetAction{Host: address.IP.String(), Port: intstr.FromInt(address.Port)},
		}}
	})
	return option, func(ok bool) { proceed <- ok }
}
