package cli

import "github.com/spf13/cobra"

func (a *app) outdatedCommand() *cobra.Command { return &cobra.Command{Use: "outdated", Hidden: true} }
