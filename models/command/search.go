package command

import (
	"context"
	"flag"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/internal/apply"
	"github.com/strata/strata/models/search"
)

var searchCommand = subcommand{
	name: "search", summary: "List the documents or rows whose codes are nearest to each query's, by cosine",
	example: "train-graph search -run runs/news-1 -in news/ -query post.txt\ntrain-graph search -run runs/table-1 -in table.csv -query new.csv -n 3 -keep id",
	define: func(f *flag.FlagSet) action {
		in, keep := defineInputFlags(f), new(apply.Columns)
		query := f.String("query", "", "the queries: a `FILE` or folder like the one that -in names. Where that has a document in each file, a text file is one query")
		n := f.Int("n", 10, "list `N` rows for each query, in place of 10")
		out := f.String("out", "", "write to this .csv or .tsv `FILE`, in place of CSV to standard output")
		f.Var(keep, "keep", "copy these `COLUMNS` of the rows found, separated by commas; by default their file, label and first words")
		return func(ctx context.Context, c *console, _ []string) error {
			switch {
			case *query == "":
				return usagef("there is nothing to search for; name a file with -query")
			case *n < 1:
				return usagef("-n is %d; expected 1 or more", *n)
			case *query == "-" && in.in == "-":
				return usagef("only one of -in and -query can be standard input")
			}
			m, err := loadModel(c, in.run)
			if err != nil {
				return err
			}
			writer, err := openOutput(c, *out, in.run, in.in, *query)
			if err != nil {
				return err
			}
			defer writer.Discard()
			index := search.NewIndex(m, *keep...)
			if err := in.each(ctx, c, m.Model, func(t *dataset.Table) error { return badInput(index.Add(t)) }); err != nil {
				return err
			}
			answered := 0.0
			answer := func(queries *dataset.Table) error {
				found, err := index.Search(ctx, queries, *n)
				if err != nil {
					return badInput(err)
				}
				for i := range found.Columns[0].Numbers { // queries are numbered through the whole file
					found.Columns[0].Numbers[i] += answered
				}
				answered += float64(queries.Len())
				return writer.Write(found)
			}
			queries := inputFlags{run: in.run, in: *query, sets: in.sets, oneDocument: index.DocumentPerFile()}
			if err := queries.each(ctx, c, m.Model, answer); err != nil {
				return err
			}
			return writer.Close()
		}
	},
}
