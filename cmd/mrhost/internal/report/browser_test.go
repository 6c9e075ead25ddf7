package report

import (
	"encoding/json"
	"flag"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrhost/mrhost/internal/testenv"
)

var keep = flag.String("pages", "", "keep the tests' pages in this `folder`, to look at")

// A sight is what a browser made of a page.
type sight struct {
	Text          string
	Tags          []string
	Links         []string // all values of href and src
	Lanes, Height int
	TooWide       bool
}

// inspector holds a page in a frame, where the page's own policy applies, and
// replaces itself with a sight.
const inspector = `<!DOCTYPE html><iframe src="report.html" width="1100" height="800" onload="
	const page = this.contentDocument, all = [...page.querySelectorAll('*')], root = page.documentElement;
	document.body.textContent = JSON.stringify({
		Text: page.body.innerText,
		Tags: [...new Set(all.map(e => e.localName))],
		Links: all.flatMap(e => e.getAttribute('href') ?? e.getAttribute('src') ?? []),
		Lanes: [...page.querySelectorAll('.lane')].filter(e => e.getBoundingClientRect().width > 100).length,
		Height: root.scrollHeight,
		TooWide: root.scrollWidth > root.clientWidth,
	})"></iframe>`

func look(t *testing.T, run Run) (s sight) {
	t.Helper()
	testenv.Tool(t, "chromium")
	dir, page := t.TempDir(), render(t, run)
	testenv.WriteFiles(t, dir, map[string]string{"report.html": page, "inspector.html": inspector})
	if *keep != "" {
		testenv.WriteFiles(t, *keep, map[string]string{t.Name() + ".html": page})
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--allow-file-access-from-files", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // without which it refuses to start
	}
	dom, err := exec.CommandContext(t.Context(), "chromium", append(args, filepath.Join(dir, "inspector.html"))...).Output()
	testenv.Must(t, err)
	_, body, _ := strings.Cut(string(dom), "<body>")
	if err := json.NewDecoder(strings.NewReader(html.UnescapeString(body))).Decode(&s); err != nil {
		t.Fatalf("%v in:\n%s", err, dom)
	}
	if s.TooWide {
		t.Error("the page is wider than the window")
	}
	for _, link := range s.Links {
		if !strings.HasPrefix(link, "#") && link != "data:," {
			t.Errorf("the page refers to %q", link)
		}
	}
	return s
}

func TestTextStaysText(t *testing.T) {
	const markup = `"'></title></svg></pre><script>x()</script><img src=x>&amp;`
	s := look(t, madeUpRun(madeUpJob(markup+"\u202e\x00\xff"+strings.Repeat("W", 300), 12, 4, 2)))
	if slices.Contains(s.Tags, "script") || slices.Contains(s.Tags, "img") || strings.ContainsAny(s.Text, "\u202e\ufffd") {
		t.Errorf("text took effect: the page has the tags %v and the text:\n%s", s.Tags, s.Text)
	}
	for _, want := range []string{
		markup + `\u202e\x00\xff`, "Chain of jobs", "Timeline", "Where the time went", "Partition sizes", "Heaviest keys", "1,234,567",
		"Bad records", "_rejected.jsonl", "it broke", "Nothing that made its output has changed", "It did not run", "before and after these tasks",
	} {
		if !strings.Contains(s.Text, want) {
			t.Errorf("the page does not show %q", want)
		}
	}
	if s.Lanes != 2 {
		t.Errorf("the timeline shows %d lanes", s.Lanes)
	}
}

func TestLargeRunStaysReadable(t *testing.T) {
	s := look(t, madeUpRun(madeUpJob("pod", 10_000, 5000, 2000)))
	if s.Lanes != mostLanes || s.Height > 3500 || !strings.Contains(s.Text, "2,000 workers, 63 to a lane") {
		t.Errorf("the page has %d lanes, a height of %d, and the text:\n%s", s.Lanes, s.Height, s.Text)
	}
}
