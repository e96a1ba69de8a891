package patch_test

import (
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

func headerOf(t *testing.T, text string) patch.Header {
	t.Helper()
	p, err := patch.Parse([]byte(text + "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+f\n"))
	if err != nil {
		t.Fatal(err)
	}
	return p.Header
}

func TestEscapedLinesComeBack(t *testing.T) {
	h := patch.Header{Subject: "Decode =?UTF-8?q?x?= words", Body: "from: a@example.com\n---\n ---\n> quoted\nPrereq: 1\n---"}
	text := h.FormatEscaped(" from: a@example.com\n ---\n ---\n> quoted\n> Prereq: 1\n ---")
	for _, saved := range []string{text, strings.ReplaceAll(text, "\n", "\r\n"), strings.Replace(text, " 1 2", " 0 99 x 1 2", 1)} {
		if got := headerOf(t, saved); got != h {
			t.Errorf("%q gave %+v; want %+v", saved, got, h)
		}
	}
}

func TestHandWrittenHeadersLoseNothing(t *testing.T) {
	for text, want := range map[string]string{
		"Subject: [dispatcher] Retry\n":                                                          "Subject: [PATCH] [dispatcher] Retry\n",
		"From: A <a@example.com>, B <b@example.com>\nSubject: S\n":                               "From: A <a@example.com>\nSubject: [PATCH] S\n\nAuthor: B <b@example.com>\n",
		"From: a@example.com (A Name)\n":                                                         "From: A Name <a@example.com>\n",
		"Subject: S\nDate: Tue, 3 Mar 2020 10:00:00 EST\n":                                       "Date: Tue, 3 Mar 2020 10:00:00 -0500\n",
		"Subject: S\nDate: Tue Mar  3 10:00:00 UTC 2020\n":                                       "Date: Tue, 3 Mar 2020 10:00:00 +0000\n",
		"Subject: S\nReferences: bug#1\nReferences: <1@example.com>\nStatus: RO\nStatus: sent\n": "S\n\nReferences: bug#1\nStatus: sent\n---",
		"Description:\n Short\n Long\n":                                                          "[PATCH] Short\n\nLong\n",
		"Fix it\nUpstream-Status: Pending\n":                                                     "[PATCH] Fix it\n\nUpstream-Status: Pending\n",
		"Fix two\nthings\n - one\n - two\n":                                                      "[PATCH] Fix two things\n\n - one\n - two\n",
	} {
		if got := headerOf(t, text).Format(); !strings.Contains(got, want) {
			t.Errorf("%q is stored as %q; want %q in it", text, got, want)
		}
	}
}
