package known

import (
	"context"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/files"
)

var (
	newsgroups = local{"20newsgroups", "Jason Rennie's 20 Newsgroups page"}
	reuters    = local{"reuters-r8", "Ana Cardoso-Cachopo's data sets for single-label text categorization"}
)

func labelledText() files.Options { return files.Options{Format: "text", Labelled: new(true)} }

func loadNewsgroups(ctx context.Context, o Options) (train, test *dataset.Table, err error) {
	const archive = "20news-bydate.tar.gz"
	if train, err = newsgroups.read(ctx, o, archive, ":20news-bydate-train", labelledText()); err != nil {
		return nil, nil, err
	}
	if test, err = newsgroups.read(ctx, o, archive, ":20news-bydate-test", labelledText()); err != nil {
		return nil, nil, err
	}
	return named(newsgroups.folder, train, test)
}

func loadReuters(ctx context.Context, o Options) (train, test *dataset.Table, err error) {
	if train, err = reuters.read(ctx, o, "r8-train-all-terms.txt", "", labelledText()); err != nil {
		return nil, nil, err
	}
	if test, err = reuters.read(ctx, o, "r8-test-all-terms.txt", "", labelledText()); err != nil {
		return nil, nil, err
	}
	return named(reuters.folder, train, test)
}
