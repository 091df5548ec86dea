package prep

import (
	"fmt"
	"maps"
	"slices"

	"github.com/strata/strata/dataset/internal/keys"
)

// Options override what [Fit] would decide. The zero value decides everything.
type Options struct {
	Scale      string                   `yaml:"scale,omitempty" json:"scale,omitempty" enum:"auto,none,standard,robust,minmax,maxabs,log,global" doc:"How numbers are scaled; auto suits the data and the visible units, and global uses one shift and one scale for all columns."`
	Columns    map[string]ColumnOptions `yaml:"columns,omitempty" json:"columns,omitempty" doc:"Settings for single columns, by name or by number from 1."`
	Ignore     []string                 `yaml:"ignore,omitempty" json:"ignore,omitempty" doc:"Columns that are not inputs, by name or by number from 1."`
	Vocabulary int                      `yaml:"vocabulary,omitempty" json:"vocabulary,omitempty" doc:"The number of most frequent words that documents are counted by; the default is 2000."`
	Permute    bool                     `yaml:"permute,omitempty" json:"permute,omitempty" doc:"Shuffle the inputs by one fixed permutation, drawn from the seed."`
	Shape      []int                    `yaml:"shape,omitempty" json:"shape,omitempty" range:"[1,)" otherwise:"what the file says, or the values suggest" doc:"The height, width and channels that a row's inputs are arranged in, with the channels of a pixel together; a sequence is [1, steps, channels]."`
}

// ColumnOptions override the decisions on one column.
type ColumnOptions struct {
	Kind  string `yaml:"kind,omitempty" json:"kind,omitempty" enum:"auto,number,category,id,date,text,ignore" doc:"What the column holds; an id becomes its index, for an embedding, a date becomes a number of days, and text becomes word counts."`
	Scale string `yaml:"scale,omitempty" json:"scale,omitempty" enum:"auto,none,standard,robust,minmax,maxabs,log" doc:"How this column's numbers are scaled."`
}

// The values of ColumnOptions.Kind and of the two Scale options.
const (
	auto = "auto"

	kindNumber   = "number"
	kindCategory = "category"
	kindID       = "id"
	kindDate     = "date"
	kindText     = "text"
	kindIgnore   = "ignore"

	scaleNone     = "none"
	scaleStandard = "standard"
	scaleRobust   = "robust"
	scaleMinMax   = "minmax"
	scaleMaxAbs   = "maxabs"
	scaleLog      = "log"
	scaleGlobal   = "global"
)

const defaultVocabulary = 2000

func (o Options) check() error {
	if err := keys.CheckEnums("data.", o); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(o.Columns)) {
		if err := keys.CheckEnums("data.columns."+name+".", o.Columns[name]); err != nil {
			return err
		}
	}
	if o.Vocabulary < 0 {
		return fmt.Errorf("data.vocabulary is %d; expected 1 or more", o.Vocabulary)
	}
	return nil
}

// chosen returns an option's value, or "" where it leaves the choice to us.
func chosen(option string) string {
	if option == auto {
		return ""
	}
	return option
}
