// Command suite lists and runs the node specs. Package contract describes it.
package main

import (
	"os"

	_ "github.com/kubequilt/kubequilt/e2e_node" // the specs
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

func main() { os.Exit(suite.Main(os.Args[1:], os.Stdout, os.Stderr)) }
