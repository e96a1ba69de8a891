package packaging

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	summary = "Node agent for Kubernetes clusters, with fixes"
	// maxText is the most characters of a subject or a deviation that a package repeats.
	maxText = 1000
)

func (k *Kubelet) deviations() []string {
	list := slices.Clone(k.release.Build.Deviations)
	switch used := k.info.GoVersion; k.upstreamGo {
	case used:
	case "":
		list = append(list, fmt.Sprintf("Built with %s; the source does not say which Go upstream used.", used))
	default:
		list = append(list, fmt.Sprintf("Built with %s; upstream released with %s.", used, k.upstreamGo))
	}
	if origin := k.release.Source.Origin(); origin != nil {
		list = append(list, fmt.Sprintf("Built from the packager's own source, with content %s, and not from the pinned module.", origin.Digest))
	}
	return list
}

// description lists the fixes and the deviations, one per line.
func (k *Kubelet) description() string {
	lines := []string{fmt.Sprintf("The kubelet of Kubernetes %s. It reports its version as %s.", k.release.Base, k.Version), ""}
	if len(k.release.Entries) == 0 {
		lines = append(lines, "It carries no fix.")
	} else {
		lines = append(lines, "Fixes:")
	}
	for _, e := range k.release.Entries {
		lines = append(lines, "* "+plain(e.Fix+": "+e.Patch.Subject))
	}
	if len(k.Deviations) > 0 {
		lines = append(lines, "", "Differences from upstream's build:")
	}
	for _, deviation := range k.Deviations {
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
