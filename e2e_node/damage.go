package e2e_node

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kubequilt/kubequilt/e2e_node/node"
)

func firstHalf(data []byte) []byte { return data[:len(data)/2] }

func zeroed(data []byte) []byte { return make([]byte, len(data)) }

// damage rewrites one of the kubelet's state files. Its result checks that the kubelet has kept the damaged file.
func damage(n *node.Node, name string, how func([]byte) []byte) (kept func() error) {
	path := filepath.Join(node.KubeletDir, name)
	data, err := os.ReadFile(path)
	n.Must(err)
	data = how(data)
	n.Must(os.WriteFile(path, data, 0o600))
	return func() error {
		if found, err := os.ReadFile(path + ".damaged"); err != nil || !bytes.Equal(found, data) {
			return errors.Join(fmt.Errorf("the damaged %s was not kept", name), err)
		}
		return nil
	}
}
