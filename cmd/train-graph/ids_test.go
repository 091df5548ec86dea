package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// putRatings writes stars of 100 users for 60 items: a bias of each, a product of one factor of each, and rounding.
func putRatings(t *testing.T, path, header string, row func(user, item, stars int) string) {
	t.Helper()
	random, text := rand.New(rand.NewPCG(1, 2)), header
	var biases, factors [160]float64
	for k := range biases {
		biases[k], factors[k] = random.Float64()-0.5, float64(2*random.IntN(2)-1)
	}
	for _, k := range random.Perm(6000)[:4000] {
		user, item := k%100, 100+k/100
		text += row(3*user+1, item, int(math.Round(3+biases[user]+biases[item]+factors[user]*factors[item]))) + "\n"
	}
	put(t, path, text)
}

func TestRatingsGetEmbeddingsWithNoSpec(t *testing.T) {
	t.Chdir(t.TempDir())
	putRatings(t, "ratings.csv", "userId,movieId,rating\n", func(user, item, stars int) string { return fmt.Sprintf("%d,%d,%d", user, item, stars) })
	s := summaryOf(t, "-data ratings.csv -target rating -set data.test_fraction=0.1 -set finetune.epochs=30 -out stars")
	// Rounding leaves 1/12, and biases alone 1 more.
	if got := s.Test.Overall["mse"]; got > 0.2 || len(s.Baselines) == 0 || math.Abs(s.Baselines[0].Value-1.15) > 0.15 {
		t.Errorf("the mean squared error is %g, and the baselines are %v", got, s.Baselines)
	}

	// A key that only dense layers take still works.
	_, log := runLine(t, exitDone, "check -data ratings.csv -target rating -set finetune.input_noise=0.1")
	mentions(t, log, "dense layers")

	put(t, "more.csv", strings.Join(strings.Split(content(t, "ratings.csv"), "\n")[:60], "\n"))
	if further := summaryOf(t, "-data more.csv -target rating -test ratings.csv -set network.from=stars -out further"); further.Test.Overall["mse"] > 0.2 {
		t.Errorf("after 59 further rows the figures are %v", further.Test.Overall)
	}

	put(t, "new.csv", "movieId,userId\n100,4\n100,2\n100,stranger\n100,\n")
	out, log := runLine(t, exitDone, "predict -run stars -in new.csv")
	mentions(t, log, "fallback")
	predicted := byColumn(t, out)["prediction"]
	if allNear(t, "the unseen users", predicted[1:], 0.6, 3, 3, 3); len(slices.Compact(slices.Clone(predicted))) != 2 {
		t.Errorf("a user and three unseen ones get %v", predicted)
	}
	exported := exportGives(t, runExports, "-run stars", []string{"1", "0"}, []string{"-1", "0"}, []string{"nan", "0"})
	mentions(t, exported.Metadata["ids.userId"], `["1","4","7",`)
	allNear(t, "the export", slices.Concat(exported.Rows...), 1e-4, number(t, predicted[0]), number(t, predicted[1]), number(t, predicted[1]))
}

func TestIDsAreToldFromAmounts(t *testing.T) {
	t.Chdir(t.TempDir())
	clock := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct {
		header string
		row    func(user, item, stars int) string
		want   string
	}{
		{"", func(user, item, stars int) string { // nothing but the target's jumps shows the ids
			return fmt.Sprintf("%d\t%d\t%d\t%d", user, item, stars+user*user%7+item*item%5, 880_000_000+clock.IntN(1e7))
		}, "name: others"},
		{"user,item,liked\n", func(user, item, stars int) string { return fmt.Sprintf("u%d,B%x,%v", user, item, stars > 3) }, "kind: sum"},
		{"user,item,grade\n", func(user, item, stars int) string { return fmt.Sprintf("u%d,B%x,%c", user, item, 'A'+stars) }, "kind: pairs"},
		{"height,weight,size\n", func(height, weight, _ int) string { return fmt.Sprintf("%d,%d,%d", height, weight, height*weight/100) }, ""},
	} {
		putRatings(t, "rows.txt", c.header, c.row)
		out, _ := runLine(t, exitDone, "init -data rows.txt -target 3")
		if strings.Contains(out, "embedding") != (c.want != "") || !strings.Contains(out, c.want) {
			t.Errorf("%q gets:\n%s", c.header, out)
		}
		put(t, "chosen.yaml", out)
		runLine(t, exitDone, "check -model chosen.yaml")
	}
}
