package node

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net"
	"os"
	"time"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/keyutil"

	"github.com/kubequilt/kubequilt/e2e_node/node/sandbox"
)

// Namespace is the namespace of every pod.
const Namespace = metav1.NamespaceDefault

// Ports can be fixed, since each node has a network of its own.
const (
	etcdAddress  = "127.0.0.1:2379"
	apiServerURL = "https://127.0.0.1:6443"

	certFile       = configDir + "/node.crt"
	keyFile        = configDir + "/node.key"
	tokenFile      = configDir + "/tokens.csv"
	kubeconfigFile = configDir + "/kubeconfig"
)

const kubeconfig = `apiVersion: v1
kind: Config
current-context: node
contexts: [{name: node, context: {cluster: node, user: node}}]
clusters: [{name: node, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: node, user: {token: %q}}]
`

var apiServerFlags = []string{
	"--etcd-servers=http://" + etcdAddress,
	"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
	"--tls-cert-file=" + certFile, "--tls-private-key-file=" + keyFile,
	"--token-auth-file=" + tokenFile, "--authorization-mode=AlwaysAllow",
	"--service-account-issuer=" + apiServerURL,
	"--service-account-key-file=" + keyFile, "--service-account-signing-key-file=" + keyFile,
	"--service-cluster-ip-range=10.0.0.0/24",
	// These depend on a controller manager, and none runs here.
	"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
	// These only cost time here.
	"--watch-cache=false", "--enable-priority-and-fairness=false", "--profiling=false",
}

func etcdFlags(order Order) []string {
	flags := []string{"--data-dir=/var/lib/etcd", "--listen-client-urls=http://" + etcdAddress, "--advertise-client-urls=http://" + etcdAddress}
	if order.emulated() {
		return flags
	}
	return append(flags, "--heartbeat-interval=20", "--election-timeout=200") // a lone member elects itself only after this
}

func (n *Node) startControlPlane() error {
	token := rand.Text()
	if err := writeCredentials(token); err != nil {
		return err
	}
	certificate, err := os.ReadFile(certFile)
	if err != nil {
		return err
	}
	if n.API, err = newClient(token, certificate, n.dial); err != nil {
		return err
	}
	if n.etcd, err = startProcess("etcd", etcdFlags(n.order)...); err != nil {
		return err
	}
	if err := n.etcd.await(func() error { return n.probe("tcp", etcdAddress) }); err != nil {
		return err
	}
	if n.apiServer, err = startProcess("kube-apiserver", apiServerFlags...); err != nil {
		return err
	}
	return n.apiServer.await(n.apiReady)
}

func (n *Node) apiReady() error {
	if _, err := call(n.API.Get().AbsPath("/readyz").MaxRetries(0).DoRaw); err != nil {
		return err
	}
	return n.do(n.API.Get().Resource("namespaces").Name(Namespace), nil)
}

func writeCredentials(token string) error {
	return errors.Join(
		writeCertificate(),
		os.WriteFile(tokenFile, []byte(token+",node,node,system:masters\n"), 0o600),
		os.WriteFile(kubeconfigFile, fmt.Appendf(nil, kubeconfig, apiServerURL, certFile, token), 0o600),
	)
}

// writeCertificate makes the one key of the node. An RSA key, which the daemons
// would make for themselves, takes up to a second.
func writeCertificate() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		NotBefore:    time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		DNSNames: []string{sandbox.Hostname}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
	}
	template.Subject.CommonName = sandbox.Hostname
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(keyFile, keyPEM, 0o600),
		os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o644))
}

// newClient knows core/v1 alone: the full clientset takes minutes to compile.
func newClient(token string, certificate []byte, dial dialer) (*rest.RESTClient, error) {
	scheme := runtime.NewScheme()
	if err := v1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	return rest.RESTClientFor(&rest.Config{
		Host: apiServerURL, APIPath: "/api", BearerToken: token, QPS: -1, Dial: dial,
		TLSClientConfig: rest.TLSClientConfig{CAData: certificate},
		WarningHandler:  rest.NoWarnings{},
		ContentConfig: rest.ContentConfig{
			GroupVersion:         &v1.SchemeGroupVersion,
			NegotiatedSerializer: serializer.NewCodecFactory(scheme).WithoutConversion(),
		},
	})
}

// do sends a request, and decodes the answer into result unless that is nil.
func (*Node) do(request *rest.Request, result runtime.Object) error {
	_, err := call(func(ctx context.Context) (any, error) {
		if result == nil {
			return nil, request.Do(ctx).Error()
		}
		return nil, request.Do(ctx).Into(result)
	})
	return err
}

func (n *Node) resetAPI() error {
	now := metav1.NewDeleteOptions(0)
	for _, request := range []*rest.Request{
		n.API.Delete().Namespace(Namespace).Resource("pods").Body(now),
		n.API.Delete().Namespace(Namespace).Resource("events"),
		n.API.Delete().Namespace(Namespace).Resource("secrets"),
		n.API.Delete().Resource("nodes").Name(Name),
		// A kubelet starts sooner if its Node exists. An old one sends its first status early only if it has a pod CIDR.
		n.API.Post().Resource("nodes").Body(&v1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: Name},
			Spec:       v1.NodeSpec{PodCIDR: "10.1.0.0/24"},
			// 1.20 panics on a Node that has no capacity at all.
			Status: v1.NodeStatus{Capacity: v1.ResourceList{v1.ResourcePods: resource.MustParse("110")}},
		}),
	} {
		if err := n.do(request, nil); err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("resetting the API server: %w", err)
		}
	}
	return nil
}

// Status returns the status of the Node object.
func (n *Node) Status() v1.NodeStatus {
	var object v1.Node
	n.Must(n.do(n.API.Get().Resource("nodes").Name(Name), &object))
	return object.Status
}

// CreateSecret creates a secret, which lasts until the spec ends.
func (n *Node) CreateSecret(name string) {
	secret := &v1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: map[string]string{"key": "value"}}
	n.Must(n.do(n.API.Post().Namespace(Namespace).Resource("secrets").Body(secret), nil))
}

type dialer func(ctx context.Context, network, address string) (net.Conn, error)

// probe returns an error unless something listens on a socket of the node.
func (n *Node) probe(network, address string) error {
	conn, err := call(func(ctx context.Context) (net.Conn, error) { return n.dial(ctx, network, address) })
	if err != nil {
		return err
	}
	return conn.Close()
}
