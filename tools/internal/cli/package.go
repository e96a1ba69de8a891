package cli

import "github.com/spf13/cobra"

func (a *app) packageCommand() *cobra.Command { return &cobra.Command{Use: "package", Hidden: true} }
