// Command kubequilt applies, builds and proves patch series for the kubelet.
package main

import (
	"os"

	"github.com/kubequilt/kubequilt/tools/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
