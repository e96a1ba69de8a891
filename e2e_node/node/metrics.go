package node

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// Metrics returns the samples of the kubelet's /metrics by series, written as
// the kubelet writes it: name{label="value"}.
func (n *Node) Metrics() map[string]float64 { return parseMetrics(string(n.askKubelet("/metrics"))) }

// askKubelet gets a path of the kubelet's read-only port.
func (n *Node) askKubelet(path string) []byte {
	client := http.Client{Timeout: callTimeout}
	response, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d%s", readOnlyPort, path))
	n.Must(err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	n.Must(err)
	if response.StatusCode != http.StatusOK {
		n.fail(fmt.Errorf("the kubelet's %s: %s: %.300s", path, response.Status, text))
	}
	return text
}

var sampleLine = regexp.MustCompile(`^([a-zA-Z_:][\w:]*(?:\{.*\})?) (\S+)`)

func parseMetrics(text string) map[string]float64 {
	samples := map[string]float64{}
	for line := range strings.Lines(text) {
		if match := sampleLine.FindStringSubmatch(line); match != nil {
			if value, err := strconv.ParseFloat(match[2], 64); err == nil {
				samples[match[1]] = value
			}
		}
	}
	return samples
}
