package prep

import (
	"maps"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/selection"
	"github.com/strata/strata/internal/kernel"
)

const (
	// Longer runs of letters are encoded data and not words.
	longestWord = 40
	// documentGrain is the fewest documents that are worth a thread.
	documentGrain = 64
	// mostRemembered words keep the memory for a long file constant.
	mostRemembered = 1 << 18
)

// eachWord calls visit with every run of two or more letters, in lower case.
// Chinese and Japanese put no spaces between words, so each ideograph is one.
func eachWord(document string, visit func(word []byte)) {
	word, letters := make([]byte, 0, 64), 0
	end := func() {
		if 2 <= letters && letters <= longestWord {
			visit(word)
		}
		word, letters = word[:0], 0
	}
	for _, r := range norm.NFC.String(document) { // an accent may be stored apart from its letter
		switch {
		case 'a' <= r|0x20 && r|0x20 <= 'z':
			word, letters = append(word, byte(r|0x20)), letters+1
		case r < utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsMark(r):
			end()
		case unicode.Is(unicode.Han, r):
			end()
			visit(utf8.AppendRune(word, r))
		default:
			word, letters = utf8.AppendRune(word, unicode.ToLower(r)), letters+1
		}
	}
	end()
}

// stem returns a word's stem, or "" for a stop word.
func stem(word string) string {
	switch word {
	// What an apostrophe leaves of "doesn't" or "we'll".
	case "aren", "couldn", "didn", "doesn", "hadn", "hasn", "haven", "isn", "mustn", "shouldn", "wasn", "weren", "wouldn", "ll", "re", "ve":
		return ""
	}
	if english.IsStopWord(word) {
		return ""
	}
	return english.Stem(word, true)
}

// wordCounter counts the documents that hold each stem. By total counts, one
// encoded file in a message could make a word.
type wordCounter struct {
	byWord, byStem map[string]*usage
	documents      int
}

type usage struct{ documents, lastSeen int }

func newWordCounter() *wordCounter {
	return &wordCounter{byWord: map[string]*usage{}, byStem: map[string]*usage{}}
}

func (w *wordCounter) add(c cells) {
	for i := range c.len() {
		w.documents++
		eachWord(c.text(i), func(word []byte) {
			u := w.byWord[string(word)]
			if u == nil {
				s := stem(string(word))
				if u = w.byStem[s]; u == nil {
					u = &usage{}
					w.byStem[s] = u
				}
				w.byWord[string(word)] = u
			}
			if u.lastSeen != w.documents {
				u.documents, u.lastSeen = u.documents+1, w.documents
			}
		})
	}
}

// frequent returns the stems that the most documents hold, the commonest first,
// and none that fewer than fewest do.
func (w *wordCounter) frequent(n, fewest int) []string {
	maps.DeleteFunc(w.byStem, func(stem string, u *usage) bool { return stem == "" || u.documents < fewest })
	stems := slices.Sorted(maps.Keys(w.byStem))
	counts := make([]int, len(stems))
	for k, s := range stems {
		counts[k] = w.byStem[s].documents
	}
	return selection.Pick(stems, mostFrequent(counts, n))
}

// vocabulary counts the stems that the training rows held most often.
type vocabulary struct {
	Words []string `json:"words"`

	once  sync.Once
	index map[string]int32
	known sync.Pool // of maps from words to their stems' indices, for a file that comes in runs
}

// count returns a row of counts for each document.
func (v *vocabulary) count(c cells) dataset.Sparse {
	v.once.Do(func() {
		v.index = make(map[string]int32, len(v.Words))
		for j, word := range v.Words {
			v.index[word] = int32(j)
		}
	})
	found := make([][]int32, c.len())
	kernel.Parallel(len(found), max(documentGrain, len(found)/4), func(first, end int) {
		// Stemming costs far more than remembering its results.
		known, _ := v.known.Get().(map[string]int32)
		if known == nil || len(known) > mostRemembered {
			known = make(map[string]int32)
		}
		defer v.known.Put(known)
		for i := first; i < end; i++ {
			eachWord(c.text(i), func(word []byte) {
				j, ok := known[string(word)]
				if !ok {
					if j, ok = v.index[stem(string(word))]; !ok {
						j = unseen
					}
					known[string(word)] = j
				}
				if j != unseen {
					found[i] = append(found[i], j)
				}
			})
			slices.Sort(found[i])
		}
	})
	counts := dataset.Sparse{Cols: len(v.Words), Start: make([]int, 1, len(found)+1)}
	for _, words := range found {
		for k, j := range words {
			if k == 0 || j != words[k-1] {
				counts.Columns, counts.Values = append(counts.Columns, j), append(counts.Values, 0)
			}
			counts.Values[len(counts.Values)-1]++
		}
		counts.Start = append(counts.Start, len(counts.Values))
	}
	return counts
}
