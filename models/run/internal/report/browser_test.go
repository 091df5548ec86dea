package report

import (
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

func openChromium(t *testing.T) context.Context {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && !testing.Short() {
			limited, stopClock := context.WithTimeout(context.Background(), 3*time.Minute)
			options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.NoSandbox)
			browser, quit := chromedp.NewExecAllocator(limited, options...)
			tab, closeTab := chromedp.NewContext(browser)
			t.Cleanup(func() { closeTab(); quit(); stopClock() })
			return tab
		}
	}
	t.Skip("needs Chromium, and a few seconds")
	return nil
}

func TestPagesInChromium(t *testing.T) {
	tab, findFlaws := openChromium(t), read(t, "testdata", "flaws.js")
	comparison := filepath.Join(t.TempDir(), "compare.html")
	if err := Compare(comparedRuns(markup)).Write(comparison); err != nil {
		t.Fatal(err)
	}
	report := func(name string, classes int) string {
		return filepath.Join(written(t, fullRun(name, classes)), "report.html")
	}
	for _, c := range []struct {
		name, path, text string
		width            int64
	}{
		{"comparison", comparison, markup, 1280},
		{"3 classes on a phone", report(markup, 3), markup, 400},
		{"20 classes, long names", report(strings.Repeat("Wide", 60), 20), "WideWide", 1280},
		{"130 classes", report(markup, 130), markup, 1280},
	} {
		address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(c.path), "/")}
		if err := chromedp.Do(tab, chromedp.EmulateViewport(c.width, 800), chromedp.Navigate(address.String())); err != nil {
			t.Fatal(err)
		}
		if flaws, err := chromedp.Run(tab, chromedp.Evaluate[[]string](findFlaws)); err != nil || len(flaws) > 0 {
			t.Errorf("%s: %q %v", c.name, flaws, err)
		}
		if text, err := chromedp.Run(tab, chromedp.Text(chromedp.CSS("body"))); err != nil || !strings.Contains(text, c.text) {
			t.Errorf("%s: %s is not shown: %v", c.name, c.text, err)
		}
	}

	// On the last page, the table of classes unfolds.
	const last = "on and on and on, number 129"
	before, _ := chromedp.Run(tab, chromedp.Text(chromedp.CSS("details")))
	if err := chromedp.Do(tab, chromedp.Click(chromedp.CSS("summary"))); err != nil {
		t.Fatal(err)
	}
	if after, err := chromedp.Run(tab, chromedp.Text(chromedp.CSS("details"))); err != nil || strings.Contains(before, last) || !strings.Contains(after, last) {
		t.Errorf("the table did not unfold: %v", err)
	}
}

func TestCurvesShowTheirValuesOnHover(t *testing.T) {
	tab := openChromium(t)
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(written(t, fullRun(markup, 3)), "report.html")), "/")}
	const shown = `[...document.querySelectorAll(".hover text")].filter((t) => t.getBBox().width > 0).map((t) => [...t.children].map((line) => line.textContent).join(", ")).join("; ")`
	if err := chromedp.Do(tab, chromedp.EmulateViewport(1280, 800), chromedp.Navigate(address.String())); err != nil {
		t.Fatal(err)
	}
	if text, err := chromedp.Run(tab, chromedp.Evaluate[string](shown)); err != nil || text != "" {
		t.Errorf("without a pointer the page shows %q: %v", text, err)
	}
	// The first curve has one epoch, and the second is that of fine-tuning.
	for strip, want := range map[int]string{2: "Epoch 2, validation 5", 4: "Epoch 4, train 30, validation 3"} {
		at, err := chromedp.Run(tab, chromedp.Evaluate[[]float64](fmt.Sprintf(`(() => {
			const strip = document.querySelectorAll(".hover rect")[%d];
			strip.scrollIntoView({block: "center"});
			const box = strip.getBoundingClientRect();
			return [box.x + box.width / 2, box.y + box.height / 2];
		})()`, strip)))
		if err == nil {
			err = chromedp.Do(tab, chromedp.MouseEvent("mouseMoved", at[0], at[1]))
		}
		if text, failure := chromedp.Run(tab, chromedp.Evaluate[string](shown)); err != nil || failure != nil || text != want {
			t.Errorf("the pointer shows %q, want %q: %v, %v", text, want, err, failure)
		}
	}
}
