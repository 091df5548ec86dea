package known

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/files"
	"github.com/strata/strata/dataset/prep"
)

const rcv1Seed = 2006

var rcv1 = local{"rcv1", "the online appendices of Lewis, Yang, Rose and Li (JMLR 5, 2004)"}

// loadRCV1 splits the stories at random into halves, as Hinton and Salakhutdinov do.
func loadRCV1(ctx context.Context, o Options) (train, test *dataset.Table, err error) {
	var stories tokenFiles
	for _, part := range []string{"train", "test_pt0", "test_pt1", "test_pt2", "test_pt3"} {
		stories.open = false
		if err := eachLine(ctx, o, "lyrl2004_tokens_"+part+".dat", stories.add); err != nil {
			return nil, nil, err
		}
	}
	labels, err := rarestTopics(ctx, o, stories.ids)
	if err != nil {
		return nil, nil, err
	}
	all := &dataset.Table{Origin: rcv1.folder, Target: "label", Columns: []dataset.Column{
		{Name: "text", Text: stories.texts, Documents: true}, {Name: "label", Text: labels},
	}}
	keep, held, err := prep.Split(all, 0.5, rcv1Seed, prep.SplitBy{})
	return all.Select(keep), all.Select(held), err
}

// tokenFiles gathers stories, each a line ".I id", a line ".W", and lines of words.
type tokenFiles struct {
	ids, texts []string
	open       bool // a story has begun in this file
}

func (t *tokenFiles) add(line string) error {
	id, starts := strings.CutPrefix(line, ".I ")
	switch {
	case starts:
		t.ids, t.texts = append(t.ids, strings.TrimSpace(id)), append(t.texts, "")
		t.open = true
	case !t.open:
		return errors.New(`expected ".I" and a story's number; RCV1's token files are needed, not its vectors`)
	case line != ".W":
		t.texts[len(t.texts)-1] += line + "\n"
	}
	return nil
}

// rarestTopics labels each story with the rarest of its topics, which is the most specific.
func rarestTopics(ctx context.Context, o Options, ids []string) ([]string, error) {
	const file = "rcv1-v2.topics.qrels"
	topics, uses := map[string][]string{}, map[string]int{}
	err := eachLine(ctx, o, file, func(line string) error {
		fields := strings.Fields(line)
		if len(fields) != 3 {
			return errors.New(`expected a topic, a story's number and 1, as in "E11 2286 1"`)
		}
		topics[fields[1]] = append(topics[fields[1]], fields[0])
		uses[fields[0]]++
		return nil
	})
	if err != nil {
		return nil, err
	}
	labels := make([]string, len(ids))
	for i, id := range ids {
		if topics[id] == nil {
			return nil, fmt.Errorf("%s has no topic for story %s; get it again from %s", file, id, rcv1.from)
		}
		labels[i] = slices.MinFunc(topics[id], func(a, b string) int { return cmp.Or(uses[a]-uses[b], strings.Compare(a, b)) })
	}
	return labels, nil
}

// eachLine visits the lines that are not blank in one of RCV1's files, gzipped or not.
func eachLine(ctx context.Context, o Options, name string, visit func(line string) error) error {
	path, err := rcv1.find(o, name+".gz", name)
	if err != nil {
		return err
	}
	t, err := files.Read(ctx, path, files.Options{Format: "text", Labelled: new(false)})
	for i := 0; err == nil && i < t.Len(); i++ {
		if err = visit(t.Columns[0].Text[i]); err != nil {
			return fmt.Errorf("%s:%d: %w", path, t.Lines[i], err)
		}
	}
	return err
}
