package packaging

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// maxText is the most characters of a subject or a deviation that a package repeats.
const maxText = 1000

var roles = map[series.Component]string{
	series.Kubelet:           "Node agent",
	series.Kubeadm:           "Setup and upgrade tool",
	series.Kubectl:           "Command-line client",
	series.Proxy:             "Service proxy",
	series.APIServer:         "API server",
	series.ControllerManager: "Controller manager",
	series.Scheduler:         "Scheduler",
}

func (bin *Binary) summary() string {
	return roles[bin.Component] + " for Kubernetes clusters, with fixes"
}

func (bin *Binary) deviations() []string {
	list := slices.Clone(bin.release.Build.Deviations)
	switch used := bin.info.GoVersion; bin.upstreamGo {
	case used:
	case "":
		list = append(list, fmt.Sprintf("Built with %s; the source does not say which Go upstream used.", used))
	default:
		list = append(list, fmt.Sprintf("Built with %s; upstream released with %s.", used, bin.upstreamGo))
	}
	if origin := bin.release.Source.Origin(); origin != nil {
		list = append(list, fmt.Sprintf("Built from the packager's own source, with content %s, and not from the pinned module.", origin.Digest))
	}
	return list
}

// description lists the fixes and the deviations, one per line.
func (bin *Binary) description() string {
	reports := bin.Version
	if bin.commit != "" {
		reports += ", and its git commit as " + bin.commit
	}
	lines := []string{fmt.Sprintf("The %s of Kubernetes %s. It reports its version as %s.", bin.Component, bin.release.Base, reports), ""}
	switch {
	case len(bin.release.Entries) == 0:
		lines = append(lines, "It carries no fix.")
	case bin.Component == series.Kubelet:
		lines = append(lines, "Fixes:")
	default:
		lines = append(lines, "Fixes in its source, some of which may concern other components only:")
	}
	for _, e := range bin.release.Entries {
		lines = append(lines, "* "+plain(e.Fix+": "+e.Patch.Subject))
	}
	if len(bin.Deviations) > 0 {
		lines = append(lines, "", "Differences from upstream's build:")
	}
	for _, deviation := range bin.Deviations {
		lines = append(lines, "* "+plain(deviation))
	}
	return strings.Join(lines, "\n")
}

// plain makes text one printable line, which can neither start a field of a
// control file nor drive a terminal. Other characters show as Go's escapes.
func plain(text string) string {
	var b strings.Builder
	for i, r := range []rune(strings.Join(strings.Fields(text), " ")) {
		switch {
		case i == maxText:
			return b.String() + "..."
		case unicode.IsPrint(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
