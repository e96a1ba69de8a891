package cli

import "github.com/spf13/cobra"

func (a *app) manCommand() *cobra.Command { return &cobra.Command{Use: "man", Hidden: true} }
