package experiment_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/strata/strata/models/experiment"
)

func ExampleNamed() {
	e, ok := experiment.Named("s5")
	fmt.Println(e.Summary, ok)
	// Output: Retrieval on 20 Newsgroups, against LSA and LLE true
}

func ExampleExperiment_Reproduce() {
	e, _ := experiment.Named("curves")
	result, err := e.Reproduce(context.Background(), experiment.Options{Dir: os.TempDir(), Quick: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result.Markdown())
}
