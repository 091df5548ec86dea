package viz

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/strata/strata/graph"
)

// browser is a tab of headless Chromium.
type browser struct {
	*testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) context.Context {
	programs := []string{"chromium", "chromium-browser", "google-chrome", "headless-shell"}
	i := slices.IndexFunc(programs, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if i < 0 {
		t.Skip("Chromium is not installed")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(programs[i]), chromedp.NoSandbox)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	browser{t, ctx}.do(chromedp.EmulateViewport(1366, 768))
	return ctx
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func evaluate[T any](b browser, script string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	if err != nil {
		b.Fatalf("%s: %v", script, err)
	}
	return value
}

func (b browser) open(nodes graph.Description, options Options) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "graph.html")
	if err := WriteFile(path, nodes, options); err != nil {
		b.Fatal(err)
	}
	flaws, err := os.ReadFile("testdata/flaws.js")
	if err != nil {
		b.Fatal(err)
	}
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()))
	evaluate[bool](b, string(flaws)+`
		window.errors = []; addEventListener("error", (event) => errors.push(event.message));
		window.shown = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.getClientRects().length > 0);
		true`)
}

// find returns the middle and the width of the first visible text that reads so.
func (b browser) find(text string) (x, y, width float64) {
	b.Helper()
	at := evaluate[[3]float64](b, fmt.Sprintf(`{
		const box = shown("text, button, label").find((e) => e.textContent.trim() === %q).getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2, box.width] }`, text))
	return at[0], at[1], at[2]
}

func (b browser) click(text string) {
	b.Helper()
	x, y, _ := b.find(text)
	b.do(chromedp.MouseClickXY(x, y))
}

func (b browser) count(selector string) int {
	b.Helper()
	return evaluate[int](b, fmt.Sprintf("shown(%q).length", selector))
}

func (b browser) expectTidy(when string) {
	b.Helper()
	if found := evaluate[[]string](b, "[...errors, ...flaws()]"); len(found) > 0 {
		b.Errorf("%s: %q", when, found)
	}
}

func TestPage(t *testing.T) {
	ctx := startBrowser(t)
	for _, step := range []struct {
		name string
		test func(browser)
	}{
		{"pan and zoom", testPanAndZoom}, {"folding", testFolding}, {"details", testDetails},
		{"views", testViews}, {"markup", testMarkup}, {"odd graphs", testOddGraphs}, {"search", testSearch}, {"branches", testBranches},
	} {
		t.Run(step.name, func(t *testing.T) { step.test(browser{t, ctx}) })
	}
}

func testPanAndZoom(b browser) {
	b.open(autoencoder(b, true, 8, 4), Options{})
	x, y, width := b.find("layer1.bias")
	b.do(chromedp.DragAndDropXY(x, y, x+60, y+40))
	if newX, newY, _ := b.find("layer1.bias"); math.Hypot(newX-x-60, newY-y-40) > 1.5 || b.count("#details") > 0 {
		b.Errorf("a drag by (60, 40) moved the picture by (%g, %g), or selected a node", newX-x, newY-y)
	}
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseWheel, x+60, y+40, func(p *input.DispatchMouseEventParams) { p.DeltaX, p.DeltaY = 1, -400 }))
	if _, err := chromedp.Run(b.ctx, chromedp.Poll[bool](fmt.Sprintf(
		`shown("text").find((e) => e.textContent === "layer1.bias").getBoundingClientRect().width > %g`, 1.5*width))); err != nil {
		b.Fatalf("the wheel did not zoom: %v", err)
	}
	newX, newY, zoomed := b.find("layer1.bias")
	if math.Hypot(newX-x-60, newY-y-40) > 3 {
		b.Errorf("zooming moved the point under the mouse by (%g, %g)", newX-x-60, newY-y-40)
	}
	b.click("−")
	if _, _, smaller := b.find("layer1.bias"); smaller > 0.9*zoomed {
		b.Errorf("the button took a width from %g to %g", zoomed, smaller)
	}
	b.click("Fit")
	if newX, newY, _ := b.find("layer1.bias"); math.Hypot(newX-x, newY-y) > 1 {
		b.Errorf("Fit is off the first view by (%g, %g)", newX-x, newY-y)
	}
}

func testFolding(b browser) {
	nodes := autoencoder(b, true, 8, 6, 4)
	b.open(nodes, Options{})
	b.click("Fit")
	b.expectTidy("unfolded")
	_, before, _ := b.find("cost")
	b.click("layer2")
	// Weights, bias, product, its gradient, the sum over rows and two updates.
	if _, after, _ := b.find("cost"); b.count(".node") != len(nodes)-7 || after > before-30 {
		b.Errorf("a fold leaves %d of %d nodes, and lifts the cost by %g", b.count(".node"), len(nodes), before-after)
	}
	b.expectTidy("one group folded")
	b.click("Fold all")
	if n := b.count(".node"); n != 1 {
		b.Errorf("%d nodes are left; expected only the input", n)
	}
	b.expectTidy("all folded")
	b.click("Unfold all")
	if n := b.count(".node"); n != len(nodes) {
		b.Errorf("%d of %d nodes came back", n, len(nodes))
	}
	b.expectTidy("unfolded again")
}

func testDetails(b browser) {
	b.open(timed(secondRBM(b, "layer2")), Options{})
	b.click("CD-1")
	details := func() []string { return []string{evaluate[string](b, `shown("#details")[0].innerText`)} }
	expectTexts(b.T, details(), "compound op", "1×5151", "v₁ = E[v | h₀]", "of the measured time", "layer2.visible_bias")
	evaluate[bool](b, `shown("#details button").find((e) => e.textContent === "layer2.weights, 100×50").click(), true`)
	if title := evaluate[string](b, `shown("#details h2")[0].textContent`); title != "layer2.weights" {
		b.Errorf("a link led to %q", title)
	}
	if b.click("×"); b.count("#details") > 0 {
		b.Error("the details stay open")
	}
	b.expectTidy("with times")
}

func testViews(b browser) {
	b.open(autoencoder(b, true, 784, 1000, 500, 250, 30), Options{Level: Architecture, NoGradients: true})
	legible := `shown("text").every((e) => { const box = e.getBoundingClientRect(); return box.height >= 11 && box.top > 0 && box.bottom < innerHeight; })`
	if n := b.count(".node"); n != 10 || !evaluate[bool](b, legible) {
		b.Errorf("the architecture has %d boxes, or is not legible on one screen", n)
	}
	b.expectTidy("architecture")
	if b.click("Ops"); b.count(".node.op") != 10 || b.count(".node.update") != 0 {
		b.Errorf("the forward pass has %d ops and %d updates", b.count(".node.op"), b.count(".node.update"))
	}
	b.expectTidy("forward pass")
	if b.click("Gradient"); b.count(".node.update") != 12 {
		b.Errorf("%d updates are shown; expected 4 for weights and 8 for biases", b.count(".node.update"))
	}
}

func testMarkup(b browser) {
	b.open(secondRBM(b, markup), Options{Title: markup})
	b.click(markup + ".weights")
	for _, script := range []string{"document.title", `shown("h1")[0].innerText`, `shown("#details dd")[0].innerText`, `shown(".group text")[2].textContent`} {
		expectTexts(b.T, []string{evaluate[string](b, script)}, markup)
	}
	if n := b.count("b"); n > 0 {
		b.Errorf("the name made %d elements", n)
	}
}

func testSearch(b browser) {
	b.open(convolutional(b), Options{NoGradients: true})
	expect := func(keys, count, selected string) {
		b.Helper()
		b.do(chromedp.KeyEvent(keys))
		got := evaluate[[2]string](b, `[document.getElementById("found").value, shown("#details dd")[0]?.textContent ?? ""]`)
		if got != [2]string{count, selected} {
			b.Errorf("after %q the page says %q; expected %q and %q", keys, got, count, selected)
		}
	}
	b.click("Fold all")
	expect("/"+kb.Backspace+"WEIGHTS conv", "3 found", "") // The driver types the slash even where a page prevents that.
	if n := b.count(".group.found"); n != 3 {
		b.Errorf("%d folded layers are marked", n)
	}
	expect(kb.Enter+kb.Enter, "2 of 3", "conv2.weights")
	if _, y, _ := b.find("conv2.weights"); y < 50 || y > 768 || b.count(".node.found") != 2 {
		b.Errorf("the match is at the height %g, and %d are unfolded", y, b.count(".node.found"))
	}
	expect(kb.Enter+kb.Enter, "1 of 3", "conv1.weights")
	_, _, width := b.find("conv1.weights")
	expect(strings.Repeat(kb.Backspace, 12)+"-0", "0 found", "") // which would zoom, were they not typed into the search
	if _, _, after := b.find("conv1.weights"); after != width {
		b.Errorf("typing took a width from %g to %g", width, after)
	}
	expect(kb.Backspace+kb.Backspace+"7x7x32"+kb.Enter, "1 of 1", "rectify(conv 3×3)")
	if expect(strings.Repeat(kb.Backspace, 6), "", ""); b.count(".found, .searching") > 0 {
		b.Error("an empty search marks something")
	}
}

func testBranches(b browser) {
	for _, nodes := range []graph.Description{variational(b), twoInputs(b, "tower", "tower")} {
		b.open(nodes, Options{Level: Architecture})
		b.expectTidy("architecture")
		b.click("Ops")
		b.click("Fit")
		b.expectTidy("ops")
	}
	if b.click("tower1"); b.count(".group.folded") != 2 {
		b.Errorf("%d of two frames side by side are folded", b.count(".group.folded"))
	}
	b.expectTidy("folded")
}

func testOddGraphs(b browser) {
	for seed := range uint64(3) {
		b.open(randomDescription(seed, 14), Options{Level: Architecture})
		b.expectTidy(fmt.Sprint("architecture of seed ", seed))
		b.click("Ops")
		b.click("Fit")
		b.expectTidy(fmt.Sprint("ops of seed ", seed))
		b.click("a")
		b.expectTidy(fmt.Sprint("folded ops of seed ", seed))
	}
}

func TestPageNeedsNoOtherFile(t *testing.T) {
	page := draw(t, secondRBM(t, "layer2"), HTML, Options{})
	if reference := regexp.MustCompile(`https?:|src=|href="[^d]|url\(|@import|fetch\(`).FindString(page); reference != "" {
		t.Errorf("the page holds %q", reference)
	}
}
